//! [`Transform`], [`GlobalTransform`], the pass that computes the one from the other, and reads
//! and edits in any space.
//!
//! Most programs use this through `bevy_orrery`.

mod attach;
mod decomposed;
mod edits;
mod error;
mod far;
mod interpolation;
mod kernels;
mod kinds;
mod modifiers;
mod plugin;
mod pose;
mod reminder;
mod spaces;
mod tree;
pub mod worlds;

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
pub use pose::MorphWeights;
pub use spaces::{Conversion, Poses, PosesMut, Ray, ReadPoses, Space, WorldPoses};
pub use tree::{Hierarchy, HierarchyCommands, Walk, Walks};

/// What nearly every program needs. It fits beside the preludes of `bevy_ecs` and `bevy_app`.
pub mod prelude {
    pub use glam::{Affine3A, DQuat, DVec3, Mat4, Quat, Vec2, Vec3};

    pub use crate::worlds::prelude::*;
    pub use crate::{
        Children, GlobalTransform, GlobalTransform2d, GlobalTransform64, Hierarchy,
        HierarchyCommands, Inherit, MorphWeights, NodeCommands, NodeEdits, NodeError,
        OrrerySystems, Parent, Poses, PosesMut, Ray, ReadPoses, RestPose, Shear, Space, Transform,
        Transform2d, Transform64, Walks, WorldNodes, WorldPoses,
    };
}

/// The interface to the other crates of `bevy_orrery`, by purpose. It is no part of the public API.
#[doc(hidden)]
pub mod internals {
    /// To make another crate's transform a kind of node, as the drop-in does with Bevy's.
    pub mod kinds {
        pub use crate::decomposed::Decomposed;
        #[cfg(feature = "worlds")]
        pub use crate::interpolation::add_interpolation;
        pub use crate::interpolation::{Field, Interpolate};
        pub use crate::kernels::{AffineRule, accelerate, same_affine};
        pub use crate::kinds::{NoOtherPrecision, Precisions, Widening};
    }

    /// To read poses from a source of one's own, or in double precision.
    pub mod reads {
        pub use crate::decomposed::{inverse, orientation};
        pub use crate::spaces::{Limb, Lineage, Member, Memo, Source, leaders};
    }

    /// To walk, copy and share subtrees.
    pub mod tree {
        pub use crate::attach::attachment_across;
        pub use crate::edits::OwnSpace;
        pub use crate::tree::{
            ClonedLink, Links, Relations, children_of, clone_and_map_late, copy_subtree,
            despawn_subtree, unlink_all,
        };
    }

    /// To drive the shown pose, and to store the authored one.
    pub mod pose {
        pub use crate::far::{follow_early, shift_origin};
        pub use crate::interpolation::{previous_step, restore_authored};
        pub use crate::pose::{Driven, DrivenWeights, PoseFrame, Properties, SampledVisibility};
        pub use crate::spaces::AuthoredPoses;
    }

    /// To write a plugin.
    pub mod plugins {
        #[cfg(feature = "bevy_reflect")]
        pub use crate::plugin::register_types;
        pub use crate::reminder::{Reminder, remind};
    }

    use bevy_ecs::prelude::*;

    /// Lets our extension traits gain methods.
    pub trait Sealed {}
    impl Sealed for World {}
    impl Sealed for Commands<'_, '_> {}
    impl Sealed for EntityWorldMut<'_> {}
    impl Sealed for EntityCommands<'_> {}
}
