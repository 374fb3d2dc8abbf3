//! [`Transform`], [`GlobalTransform`], and the pass that computes the one from the other.
//!
//! Most programs use this through `bevy_orrery`.

mod global;
mod kernels;
mod local;
mod parts;
mod plugin;
mod single;

pub use bevy_ecs::hierarchy::{ChildOf as Parent, Children};
pub use plugin::OrrerySystems;
pub use single::{GlobalTransform, Transform};

/// Hooks for our own crates. No part of the public API.
#[doc(hidden)]
pub mod internals {
    pub use crate::kernels::{AffineRule, accelerate, same_affine};
    pub use crate::plugin::add_pass;
}
