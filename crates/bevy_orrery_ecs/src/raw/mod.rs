//! What needs `unsafe`.

#![expect(unsafe_code, reason = "measured: see docs/performance.md")]

mod climb;
mod column;
mod listen;
pub mod prefetch;
mod summaries;
mod unfiltered;
mod writer;

pub use climb::{Climb, ClimbFilter, ClimbingQuery};
pub use column::Column;
pub(crate) use listen::{Keyed, listen};
pub use listen::{Lifecycle, Listener};
pub use summaries::Summaries;
pub use unfiltered::Unfiltered;
pub use writer::{SharedWriter, Writer};
