//! Draws nodes between their last two fixed steps.
//!
//! There is no second pass. The local transform itself holds the authored pose while steps run, and the
//! pose to draw at all other times.

mod blend;
#[cfg(feature = "worlds")]
mod columns;
#[cfg(feature = "worlds")]
mod phases;
#[cfg(feature = "worlds")]
mod plugin;
mod steps;

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;

use bevy_ecs::world::DeferredWorld;
#[cfg(feature = "bevy_reflect")]
use bevy_reflect::std_traits::ReflectDefault;

pub use blend::{Field, Interpolate};
#[cfg(feature = "worlds")]
pub use plugin::{OrreryInterpolationPlugin, add_interpolation};
pub(crate) use steps::{Clock, Rebased, Steps, is_stepping, set_steps, steps_of};
pub use steps::{previous_step, restore_authored};

use crate::reminder::{Reminder, remind};

/// Makes a node that moves in fixed steps be drawn between its last two, with all below it.
///
/// In the fixed schedules its local transform is the authored pose. In the others it is the one that is
/// shown, which lags by a step. A write there shows at once, and moves both ends of the step by the same
/// difference. To jump, [teleport](crate::NodeMut::teleport).
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[component(on_add = check_plugin)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery",
    reflect(Component, Default, Clone, Debug, PartialEq)
)]
pub struct Interpolated;

fn check_plugin(world: DeferredWorld, _: HookContext) {
    remind::<Interpolated>(world);
}

/// Says that a plugin interpolates.
#[derive(Resource, Default)]
struct HasPlugin;

impl Reminder for Interpolated {
    fn is_met(world: &World) -> bool {
        world.contains_resource::<HasPlugin>()
    }

    fn warning() -> String {
        "an entity has Interpolated, which has no effect until OrreryInterpolationPlugin is added"
            .into()
    }
}
