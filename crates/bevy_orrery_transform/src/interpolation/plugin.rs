//! When the phases change.

use bevy_app::{App, FixedMain, Plugin, RunFixedMainLoop, RunFixedMainLoopSystems};
use bevy_ecs::prelude::*;
use bevy_orrery_ecs::{Unfiltered, with_kept};
use bevy_time::{Fixed, Time};

use super::phases::Phases;
use super::steps::{Clock, Phase};
use super::{HasPlugin, Interpolated};
use crate::{NodeKind, Transform, Transform2d, Transform64};

/// Smooths the [`Interpolated`] nodes in f32, f64 and 2D. The steps are those of bevy_time's
/// `TimePlugin`, which the app needs too.
///
/// The pose to draw is there from `RunFixedMainLoopSystems::AfterFixedMainLoop` on.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct OrreryInterpolationPlugin {}

impl Plugin for OrreryInterpolationPlugin {
    fn build(&self, app: &mut App) {
        add_interpolation::<Transform>(app);
        add_interpolation::<Transform64>(app);
        add_interpolation::<Transform2d>(app);
    }
}

/// Interpolates the nodes of the kind `K`.
pub fn add_interpolation<K: NodeKind>(app: &mut App) {
    use RunFixedMainLoopSystems::{AfterFixedMainLoop, FixedMainLoop};
    let begin_step = begin_step::<K>.run_if(is_in_use::<K>).before(FixedMain::run_fixed_main);
    let show = show::<K>.run_if(is_in_use::<K>).after(FixedMainLoop).before(AfterFixedMainLoop);
    app.init_resource::<HasPlugin>()
        .add_systems(FixedMain, begin_step.ambiguous_with_all())
        .add_systems(RunFixedMainLoop, show.ambiguous_with_all());
    #[cfg(feature = "bevy_reflect")]
    app.register_type::<Interpolated>();
}

type IsInterpolated<L> = (With<Interpolated>, With<L>, Unfiltered);

fn is_in_use<K: NodeKind>(
    clock: Option<Res<Clock<K>>>,
    nodes: Query<(), IsInterpolated<K::Local>>,
) -> bool {
    clock.is_some() || !nodes.is_empty()
}

fn begin_step<K: NodeKind>(world: &mut World) {
    with_kept(world, |phases: &mut Phases<K>, world| phases.enter(world, Phase::Stepping));
}

fn show<K: NodeKind>(world: &mut World) {
    let fraction = world.get_resource().map_or(1.0, Time::<Fixed>::overstep_fraction_f64);
    let next = Phase::Showing(fraction.min(1.0));
    with_kept(world, |phases: &mut Phases<K>, world| phases.enter(world, next));
}
