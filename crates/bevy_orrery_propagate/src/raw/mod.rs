//! All of the engine's access to the world's memory, and all of its `unsafe`.
//!
//! A pass works on table columns through raw pointers, because a checked look-up for each node is
//! most of what Bevy's own propagation costs. Soundness rests on three things, and never on the
//! journal being complete or on the plan agreeing with the world:
//!
//! 1. [`Access`] proves that the components may be touched, in every table.
//! 2. A [`row::Row`] is in bounds and holds the entity that it was found for.
//! 3. The invariants of [`crate::plan`], and the barriers of the crew, keep threads off each
//!    other's entities.
#![expect(unsafe_code, reason = "measured: see docs/performance.md")]

mod access;
mod agenda;
mod columns;

mod dirty;
mod frame;
mod link;

mod lookahead;
mod modifiers;
mod row;
mod scan;
mod stages;
mod stream;
mod sweep;

pub(crate) use access::Access;
pub use access::Pass;
pub(crate) use columns::Tables;
pub(crate) use frame::Frame;
pub(crate) use link::OverridingLink;

pub use modifiers::Modifiers;
pub(crate) use stages::{History, Lists};
