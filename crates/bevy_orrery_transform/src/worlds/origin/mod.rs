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
        let systems = || {
            let pass = PassOf(TypeId::of::<Transform>());
            follow_focus.pipe(carry_riders).in_set(OrrerySystems::Propagate).before(pass)
        };
        app.add_plugins(PropagatePlugin::<Transform64>::default())
            .add_plugins(PropagatePlugin::<Transform>::default())
            .init_resource::<Settled<Self>>()
            .init_resource::<Origin>()
            .add_message::<OriginShifted>()
            .add_systems(PostStartup, systems())
            .add_systems(PostUpdate, systems());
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
