//! Writes the nodes of many rigs at once, straight into their tables.
//!
//! Each rig has its [`Targets`]. [`Owners`] gives an entity to one of them at most, so no two
//! threads ever write one row, whatever the rigs claim.

mod owners;
mod parallel;
#[expect(unsafe_code, reason = "a query cannot write to listed entities from many threads")]
mod writer;

pub use owners::{Owners, Targets};
pub use parallel::in_parallel;
pub use writer::{SharedWriter, Writer};
