//! Keeps the points of goals in their place when the origin shifts.

use bevy_ecs::change_detection::Tick;
use bevy_ecs::prelude::*;
use bevy_orrery_ecs::Unfiltered;
use bevy_orrery_transform::worlds::{Origin, OriginShifted};
use glam::DVec3;

use super::{Aim, Goal, Reach};

pub(super) fn shift_goals(shift: On<OriginShifted>, mut commands: Commands) {
    let (by, first_focus) = (shift.from - shift.to, shift.first_focus);
    commands.queue(move |world: &mut World| {
        type IsConstrained = (Or<(With<Aim>, With<Reach>)>, Unfiltered);
        // A point that came with the first focus, as in a saved game, counts from where that puts the origin.
        let now = world.read_change_tick();
        let is_older =
            |added: Tick| first_focus.is_none_or(|focus| focus.is_newer_than(added, now));
        for node in Vec::from_iter(world.query_filtered::<Entity, IsConstrained>().iter(world)) {
            move_goals(world, node, by, is_older);
        }
    });
}

/// Moves the points that the constraints of `node` have, if `is_due` says so of the tick at which they were added.
pub fn move_goals(world: &mut World, node: Entity, by: DVec3, is_due: impl Fn(Tick) -> bool) {
    let is_constrained = world.get::<Aim>(node).is_some() || world.get::<Reach>(node).is_some();
    // A node that goes along with the origin takes its goals along.
    if !is_constrained || !Origin::leaves_in_place(world, node) {
        return;
    }
    let shift = |goal: &mut Goal| {
        if let Goal::Point(point) = goal {
            *point = (point.as_dvec3() + by).as_vec3();
        }
    };
    if let Some(mut aim) = world.get_mut::<Aim>(node).filter(|it| is_due(it.added())) {
        shift(&mut aim.goal);
    }
    if let Some(mut reach) = world.get_mut::<Reach>(node).filter(|it| is_due(it.added())) {
        shift(&mut reach.goal);
        reach.pole.iter_mut().for_each(shift);
    }
}
