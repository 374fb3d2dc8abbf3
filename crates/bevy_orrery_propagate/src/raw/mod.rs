//! All of the engine's access to the world's memory, and all of its `unsafe` but one prefetch.
//!
//! A pass works on table columns through raw pointers, because a checked look-up for each node is
//! most of what Bevy's own propagation costs. Soundness rests on three things, and never on the
//! journal being complete or on the plan agreeing with the world:
//!
//! 1. [`Access`] proves that the components may be touched, in every table.
//! 2. A [`step::Row`] is in bounds and holds the entity that it was found for.
//! 3. The invariants of [`crate::plan`] keep threads off each other's entities.
#![expect(unsafe_code, reason = "measured: see docs/performance.md")]

mod access;
mod frame;
mod listen;
mod queue;
mod rare;
mod scan;
mod step;
mod sweep;

pub(crate) use access::Access;
pub use access::Pass;
pub(crate) use frame::{Frame, Tables, entity_at};
pub(crate) use listen::{Listener, listen};
pub use rare::Modifiers;
pub(crate) use scan::Span;
pub(crate) use step::update_portable;
pub use step::{Group, LANES};
