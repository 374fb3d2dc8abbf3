//! A faster replacement for Bevy's `TransformPlugin`, with the same results.
//!
//! In a Bevy game, add `DefaultPlugins.build().disable::<TransformPlugin>().add(OrreryTransformPlugin::default())`.
//! The game keeps Bevy's own `Transform`, `GlobalTransform` and `TransformSystems`.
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

mod plugin;
mod rule;

pub use bevy_orrery_propagate::{Kernel, propagate, propagate_world};
pub use plugin::OrreryTransformPlugin;
pub use rule::BevyTransform;

/// What a game needs. It fits beside `bevy::prelude`.
pub mod prelude {
    pub use crate::{BevyTransform, OrreryTransformPlugin, propagate, propagate_world};
}
