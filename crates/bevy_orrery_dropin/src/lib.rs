//! A faster replacement for Bevy's `TransformPlugin`, with the same results.
//!
//! In a Bevy game, add `DefaultPlugins.with_orrery()`.
//! The game keeps Bevy's own `Transform`, `GlobalTransform` and `TransformSystems`.
//! The features `animation` and `interpolation` each add the module of that name.
//!
//! ```
//! use bevy_app::App;
//! use bevy_ecs::prelude::*;
//! use bevy_orrery_dropin::prelude::*;
//! use bevy_transform::prelude::*;
//!
//! let mut app = App::new();
//! app.add_plugins(OrreryTransformPlugin::default());
//! let ship = app.world_mut().spawn(Transform::from_xyz(10.0, 0.0, 0.0)).id();
//! let mast = app.world_mut().spawn((Transform::from_xyz(0.0, 2.0, 0.0), ChildOf(ship))).id();
//! app.update();
//! let pose = app.world().get::<GlobalTransform>(mast).unwrap();
//! assert_eq!(pose.translation().to_array(), [10.0, 2.0, 0.0]);
//! ```

#[cfg(feature = "animation")]
pub mod animation;
mod group;
#[cfg(feature = "interpolation")]
pub mod interpolation;
mod plugin;
mod rule;
mod spaces;
mod stand_ins;

pub use bevy_orrery_propagate::{Kernel, propagate, propagate_world};
pub use bevy_orrery_transform::{
    Conversion, Hierarchy, HierarchyCommands, NodeError, NodeKind, NodeKind3d, NodeMut, Ray,
    ReadPoses, Space, Walk, Walks, WorldPoses,
};
pub use group::WithOrrery;
pub use plugin::OrreryTransformPlugin;
pub use rule::BevyTransform;
pub use spaces::{NodeCommands, NodeEdits, Poses, PosesMut, RestPose, WorldNodes};

/// What a game needs. It fits beside `bevy::prelude`.
pub mod prelude {
    #[cfg(feature = "animation")]
    pub use crate::animation::{AnimationReport, OrreryAnimationPlugin};
    #[cfg(feature = "interpolation")]
    pub use crate::interpolation::prelude::*;
    pub use crate::{
        BevyTransform, Hierarchy, HierarchyCommands, NodeCommands, NodeEdits, NodeError,
        OrreryTransformPlugin, Poses, PosesMut, Ray, ReadPoses, RestPose, Space, Walks, WithOrrery,
        WorldNodes, propagate, propagate_world,
    };
}
