//! What needs `unsafe`.

#![expect(unsafe_code, reason = "measured: see docs/performance.md")]

mod column;
mod listen;
pub mod prefetch;
mod unfiltered;
mod writer;

pub use column::Column;
pub(crate) use listen::{Keyed, listen};
pub use listen::{Lifecycle, Listener};
pub use unfiltered::Unfiltered;
pub use writer::{SharedWriter, Writer};
