//! Draws nodes between their last two fixed steps.
//!
//! There is no second pass. The local transform itself holds the true pose while steps run, and the
//! pose to draw at all other times.

mod blend;
mod columns;
mod steps;
mod teleport;
mod turn;

use bevy_app::{App, FixedMain, Plugin, RunFixedMainLoop, RunFixedMainLoopSystems};
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::system::ScheduleSystem;
use bevy_ecs::world::DeferredWorld;
#[cfg(feature = "bevy_reflect")]
use bevy_reflect::std_traits::ReflectDefault;

pub use blend::{Field, Interpolate};
pub(super) use steps::{Moment, Steps, rebase, steps_of};
pub use teleport::{TeleportCommands, TeleportEdits};

use super::reminder::{Settled, is_due, remind};
use crate::{Transform, Transform2d, Transform64};

/// Makes a node that moves in fixed steps be drawn between its last two, with all below it.
///
/// In the fixed schedules its local transform is the true pose. In the others it is the one that is
/// drawn, which lags by a step. A rotation or an axis that is written there shows at once,
/// and becomes the true one. To jump from within a step, [teleport](TeleportEdits).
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

fn check_plugin(mut world: DeferredWorld, _: HookContext) {
    if is_due::<OrreryInterpolationPlugin>(&world) {
        let remind = |world: &mut World| remind::<OrreryInterpolationPlugin>(world, "Interpolated");
        world.commands().queue(remind);
    }
}

/// Smooths the [`Interpolated`] nodes in f32, f64 and 2D. The steps are those of bevy_time's
/// `TimePlugin`, which the app needs too.
///
/// The pose to draw is there from `RunFixedMainLoopSystems::AfterFixedMainLoop` on.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct OrreryInterpolationPlugin {}

impl Plugin for OrreryInterpolationPlugin {
    fn build(&self, app: &mut App) {
        add_interpolation::<Transform, Transform>(app);
        add_interpolation::<Transform64, Transform64>(app);
        add_interpolation::<Transform2d, Transform2d>(app);
    }
}

/// The systems that change a local transform from the true pose to the drawn one, or back.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Turns;

/// Interpolates the local transform `L` of the kind `K`.
pub fn add_interpolation<K: 'static, L: Interpolate<K>>(app: &mut App) {
    let begin_step = turn::begin_step::<K, L>.in_set(Turns).ambiguous_with(Turns);
    let show = turn::show::<K, L>.in_set(Turns).ambiguous_with(Turns);
    app.init_resource::<Settled<OrreryInterpolationPlugin>>()
        .add_systems(FixedMain, before_step(begin_step))
        .add_systems(RunFixedMainLoop, after_steps(show));
    #[cfg(feature = "bevy_reflect")]
    app.register_type::<Interpolated>();
}

/// Runs a system before each fixed step, and after the last, when the locals are ready.
pub(super) fn add_after_each_turn<M, S: IntoScheduleConfigs<ScheduleSystem, M>>(
    app: &mut App,
    system: impl Fn() -> S,
) {
    app.add_systems(FixedMain, before_step(system().after(Turns)))
        .add_systems(RunFixedMainLoop, after_steps(system().after(Turns)));
}

type Systems = bevy_ecs::schedule::ScheduleConfigs<ScheduleSystem>;

fn before_step(systems: Systems) -> Systems {
    systems.before(FixedMain::run_fixed_main)
}

fn after_steps(systems: Systems) -> Systems {
    use RunFixedMainLoopSystems::{AfterFixedMainLoop, FixedMainLoop};
    systems.after(FixedMainLoop).before(AfterFixedMainLoop)
}
