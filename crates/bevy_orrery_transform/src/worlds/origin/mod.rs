//! The floating origin: nodes in single precision ride on nodes in double precision.

mod absolute;
mod carry;
mod far_pose;
mod focus;
mod ladder;
mod rider;
mod riders;

use std::any::TypeId;

use bevy_app::{App, Plugin, PostStartup, PostUpdate};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleLabel;
use bevy_orrery_propagate::propagate;

pub use absolute::{AbsolutePoses, ReadAbsolute};
pub use carry::carry_riders;
pub use focus::{FloatingOrigin, Origin, OriginShifted};
pub(super) use ladder::{Ladder, Rung, Seats};
pub(crate) use rider::Bridge;
pub use rider::Rider;
pub(super) use rider::{Seat, set_rider};

use super::reminder::Settled;
use crate::plugin::PassOf;
use crate::{OrrerySystems, PropagatePlugin, Transform, Transform64};
use focus::follow_focus;

/// Carries each [`Rider`] with its f64 node, and keeps the [`Origin`] near the [`FloatingOrigin`].
///
/// Both happen in [`OrrerySystems::Propagate`]. It turns on the passes of [`Transform`] and
/// [`Transform64`]. On a bare world, `propagate_world::<Transform>` does both by itself.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct OrreryOriginPlugin {}

impl Plugin for OrreryOriginPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins(PropagatePlugin::<Transform>::default());
        let [single, double] = [TypeId::of::<Transform>(), TypeId::of::<Transform64>()].map(PassOf);
        for label in [PostStartup.intern(), PostUpdate.intern()] {
            app.edit_schedule(label, |schedule| {
                // Most of an idle frame is the executor's cost for each system, so these are one.
                let systems = follow_focus.pipe(carry_riders);
                let systems = match schedule.graph().system_sets.contains(double) {
                    true => systems.in_set(OrrerySystems::Propagate),
                    false => propagate::<Transform64>.pipe(systems).in_set(double),
                };
                schedule.add_systems(systems.before(single));
            });
        }
        app.add_plugins(PropagatePlugin::<Transform64>::default())
            .init_resource::<Settled<Self>>()
            .init_resource::<Origin>()
            .add_message::<OriginShifted>();
        super::interpolation::add_after_each_turn(app, || carry_riders);
    }
}

/// Does the plugin's work, if the world has ever had a rider or a focus.
pub(crate) fn before_unscheduled_pass(world: &mut World) {
    if world.contains_resource::<Origin>() {
        run(world, follow_focus);
        run(world, carry_riders);
    }
}

fn run<M>(world: &mut World, system: impl IntoSystem<(), (), M> + Copy + 'static) {
    if world.run_system_cached(system).is_err() {
        // A cached system is an entity, which a program that despawns everything takes along.
        let _ = world.unregister_system_cached(system);
        world.run_system_cached(system).expect("all its parameters are always there");
    }
}
