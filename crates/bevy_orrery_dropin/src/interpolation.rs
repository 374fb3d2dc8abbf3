//! Draws nodes that move in `FixedUpdate` between their last two steps.
//!
//! ```
//! use bevy_app::prelude::*;
//! use bevy_ecs::prelude::*;
//! use bevy_orrery_dropin::prelude::*;
//! use bevy_transform::prelude::*;
//!
//! fn fall(mut stones: Query<&mut Transform, With<Interpolated>>) {
//!     stones.iter_mut().for_each(|mut stone| stone.translation.y -= 0.1);
//! }
//!
//! let mut app = App::new();
//! app.add_plugins((bevy_time::TimePlugin, OrreryTransformPlugin::default()))
//!     .add_plugins(OrreryInterpolationPlugin::default())
//!     .add_systems(FixedUpdate, fall);
//! app.world_mut().spawn((Transform::IDENTITY, Interpolated));
//! app.update();
//! ```

use bevy_app::{App, Plugin};
use bevy_orrery_transform::internals::kinds::add_interpolation;
pub use bevy_orrery_transform::worlds::Interpolated;

use crate::BevyTransform;

/// What a game that interpolates needs. It fits beside `bevy::prelude`.
pub mod prelude {
    pub use super::{Interpolated, OrreryInterpolationPlugin};
    pub use crate::{NodeCommands, NodeEdits};
}

/// Smooths Bevy's `Transform` on the nodes that are [`Interpolated`].
///
/// The pose to draw is there from `RunFixedMainLoopSystems::AfterFixedMainLoop` on.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct OrreryInterpolationPlugin {}

impl Plugin for OrreryInterpolationPlugin {
    fn build(&self, app: &mut App) {
        add_interpolation::<BevyTransform>(app);
    }
}
