//! Pushes a value down a `bevy_ecs` hierarchy: wave by wave, in parallel, over what changed.
//!
//! This is the engine below `bevy_orrery`. It knows nothing of matrices. Implement [`Propagate`]
//! to say what flows down which relationship, then add the [`propagate`] system to a schedule, or
//! call [`propagate_world`].
//!
//! ```
//! use bevy_ecs::prelude::*;
//! use bevy_orrery_propagate::{Propagate, propagate_world};
//!
//! #[derive(Component)]
//! #[require(Paid)]
//! struct Toll(u32);
//!
//! #[derive(Component, Default, PartialEq)]
//! struct Paid(u32);
//!
//! impl Propagate for Toll {
//!     type Link = ChildOf;
//!     type Local = Toll;
//!     type Global = Paid;
//!
//!     fn root(toll: &Toll) -> Paid {
//!         Paid(toll.0)
//!     }
//!     fn compose(so_far: &Paid, toll: &Toll) -> Paid {
//!         Paid(so_far.0 + toll.0)
//!     }
//!     fn same(a: &Paid, b: &Paid) -> bool {
//!         a == b
//!     }
//! }
//!
//! let mut world = World::new();
//! let bridge = world.spawn(Toll(2)).id();
//! let tunnel = world.spawn((Toll(5), ChildOf(bridge))).id();
//! propagate_world::<Toll>(&mut world);
//! assert_eq!(world.get::<Paid>(tunnel).unwrap().0, 7);
//! ```

#[cfg(all(test, target_family = "wasm"))]
#[macro_use]
extern crate orrery_testkit as wasm_bindgen_test;

mod check;
mod enable;
mod engine;
mod hearing;
mod journal;
mod kernel;
mod lists;
mod moves;
mod patch;
mod plan;

mod raw;
mod rule;
mod tuning;
mod watch;

pub use engine::{propagate, propagate_world};
pub use kernel::Kernel;
pub use raw::Modifiers;
pub use rule::{Folders, ModifierSet, Propagate};

/// What the crates of `bevy_orrery` need to give a rule SIMD kernels, to place its passes and to follow them. It is
/// no part of the public API.
#[doc(hidden)]
pub mod internals {
    pub use crate::engine::has_run;
    pub use crate::kernel::{Job, Update};
    pub use crate::moves::Moves;
    pub use crate::raw::Pass;
}

/// Hooks for tests and benchmarks. They are no part of the public API.
#[doc(hidden)]
pub mod testing {
    pub use crate::check::{Stats, check, stats};
    pub use crate::tuning::{Tuning, tune};
}
