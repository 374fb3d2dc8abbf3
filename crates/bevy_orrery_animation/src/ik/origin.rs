//! Keeps the points of goals in their place when the origin shifts.

use bevy_ecs::change_detection::Tick;
use bevy_ecs::prelude::*;
use bevy_orrery_ecs::Unfiltered;
use bevy_orrery_transform::worlds::{Origin, OriginShifted};

use super::{Aim, Goal, Reach};

pub(super) fn shift_goals(shift: On<OriginShifted>, mut commands: Commands) {
    let (by, first_focus) = (shift.from - shift.to, shift.first_focus);
    commands.queue(move |world: &mut World| {
        type IsConstrained = (Or<(With<Aim>, With<Reach>)>, Unfiltered);
        let mut nodes = world.query_filtered::<Entity, IsConstrained>();
        // A node that goes along with the origin takes its goals along.
        let nodes = nodes.iter(world).filter(|&node| Origin::leaves_in_place(world, node));
        let shift = |goal: &mut Goal| {
            if let Goal::Point(point) = goal {
                *point = (point.as_dvec3() + by).as_vec3();
            }
        };
        // A point that came with the first focus, as in a saved game, counts from where that puts the origin.
        let now = world.read_change_tick();
        let is_older =
            |added: Tick| first_focus.is_none_or(|focus| focus.is_newer_than(added, now));
        for node in nodes.collect::<Vec<_>>() {
            if let Some(mut aim) = world.get_mut::<Aim>(node).filter(|it| is_older(it.added())) {
                shift(&mut aim.goal);
            }
            if let Some(mut reach) = world.get_mut::<Reach>(node).filter(|it| is_older(it.added()))
            {
                shift(&mut reach.goal);
                reach.pole.iter_mut().for_each(shift);
            }
        }
    });
}
