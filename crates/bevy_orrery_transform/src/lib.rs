//! [`Transform`], [`GlobalTransform`], the pass that computes the one from the other, and reads
//! and edits in any space.
//!
//! Most programs use this through `bevy_orrery`.

mod decomposed;
mod edits;
mod error;
mod kernels;
mod kinds;
mod modifiers;
#[cfg(not(feature = "worlds"))]
mod no_worlds;
mod plugin;
mod spaces;
mod tree;
#[cfg(feature = "worlds")]
pub mod worlds;

#[cfg(not(feature = "worlds"))]
use no_worlds as seam;
#[cfg(feature = "worlds")]
use worlds::seam;

pub use bevy_ecs::hierarchy::{ChildOf as Parent, Children};
pub use decomposed::{compose, decompose};
pub use edits::{NodeCommands, NodeEdits, NodeMut, RestPose, WorldNodes};
pub use error::NodeError;
pub use kinds::{
    GlobalTransform, GlobalTransform2d, GlobalTransform64, NodeKind, NodeKind3d, Transform,
    Transform2d, Transform64,
};
pub use modifiers::{Inherit, PoseModifiers, Shear};
pub use plugin::{OrrerySystems, PropagatePlugin};
pub use spaces::{Conversion, Poses, PosesMut, Ray, ReadPoses, Space, WorldPoses};
pub use tree::{Hierarchy, HierarchyCommands, HierarchyEdits, Walk, Walks};

/// What nearly every program needs. It fits beside the preludes of `bevy_ecs` and `bevy_app`.
pub mod prelude {
    pub use glam::{Affine3A, DQuat, DVec3, Mat4, Quat, Vec2, Vec3};

    pub use crate::{
        Children, GlobalTransform, GlobalTransform2d, GlobalTransform64, Hierarchy,
        HierarchyCommands, HierarchyEdits, Inherit, NodeCommands, NodeEdits, NodeError,
        OrrerySystems, Parent, Poses, PosesMut, Ray, ReadPoses, RestPose, Shear, Space, Transform,
        Transform2d, Transform64, Walks, WorldNodes, WorldPoses,
    };
}

/// Hooks for our own crates. No part of the public API.
#[doc(hidden)]
pub mod internals {
    use bevy_ecs::prelude::*;

    pub use crate::decomposed::{Decomposed, inverse};
    pub use crate::edits::OwnSpace;
    pub use crate::kernels::{AffineRule, accelerate, same_affine};
    pub use crate::kinds::Widening;
    #[cfg(feature = "bevy_reflect")]
    pub use crate::plugin::register_types;
    pub use crate::seam::attachment_across;
    pub use crate::spaces::{Lineage, Member, Source};
    pub use crate::tree::{
        ClonedLink, Links, Relations, Unfiltered, children_of, clone_and_map_late,
    };
    #[cfg(feature = "worlds")]
    pub use crate::worlds::interpolation::{Field, Interpolate, add_interpolation};

    /// Lets our extension traits gain methods.
    pub trait Sealed {}

    impl Sealed for World {}
    impl Sealed for Commands<'_, '_> {}
    impl Sealed for EntityWorldMut<'_> {}
    impl Sealed for EntityCommands<'_> {}
}
