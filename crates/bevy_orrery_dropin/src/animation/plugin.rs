//! Puts our system in the place of Bevy's.

use bevy_animation::animate_targets;
use bevy_animation::graph::ThreadedAnimationGraphs;
use bevy_app::{AnimationSystems, App, Last, Plugin, PostUpdate};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::graph::Direction;
use bevy_ecs::schedule::{InternedSystemSet, NodeId, ScheduleCleanupPolicy};
use bevy_transform::TransformSystems;

use super::frame::{Animator, play_targets};
use super::graphs::threaded_graphs;
use super::handover::hand_over;

/// Does what Bevy's `animate_targets` does, faster. Add it beside Bevy's `AnimationPlugin`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct OrreryAnimationPlugin {}

impl Plugin for OrreryAnimationPlugin {
    fn build(&self, app: &mut App) {
        // To remove a system initialises all of its schedule, which may need what start-up makes.
        // So Bevy plays the first update.
        app.add_systems(Last, take_over.run_if(run_once).ambiguous_with_all());
    }
}

fn take_over(world: &mut World) {
    let outcome = world.try_schedule_scope(PostUpdate, replace_system);
    if outcome.ok().flatten().is_none() {
        log::warn!(
            "OrreryAnimationPlugin does nothing: it needs Bevy's AnimationPlugin, with its systems \
             as that adds them"
        );
    }
}

fn replace_system(world: &mut World, schedule: &mut Schedule) -> Option<()> {
    threaded_graphs(world.get_resource::<ThreadedAnimationGraphs>()?)?;
    schedule.initialize(world).ok()?;
    let bevys = only_system(schedule, animate_targets.into_system_set().intern())?;
    let earlier = chained(schedule, bevys, Direction::Incoming)?;
    let later = chained(schedule, bevys, Direction::Outgoing)?;
    if !is_as_bevy_adds_it(schedule, bevys) || earlier.is_empty() || later.is_empty() {
        return None;
    }
    schedule
        .remove_systems_in_set(animate_targets, world, ScheduleCleanupPolicy::RemoveSystemsOnly)
        .ok()?;

    world.init_resource::<Animator>();
    // A pipe answers to the names of all its systems, so orders against Bevy's still hold.
    let ours = play_targets.pipe(hand_over(world)).in_set(AnimationSystems);
    let ours = ours.before(TransformSystems::Propagate).ambiguous_with_all();
    let ours = earlier.into_iter().fold(ours, |ours, system| ours.after(system));
    schedule.add_systems(later.into_iter().fold(ours, |ours, system| ours.before(system)));
    Some(())
}

fn only_system(schedule: &Schedule, function: InternedSystemSet) -> Option<NodeId> {
    let systems = schedule.graph().systems_in_set(function).ok()?;
    systems.first().filter(|_| systems.len() == 1).map(|&system| system.into())
}

/// A game that has put the function back in its own way has conditions or orders that we would lose.
fn is_as_bevy_adds_it(schedule: &Schedule, system: NodeId) -> bool {
    let graph = schedule.graph();
    let known = [
        animate_targets.into_system_set().intern(),
        AnimationSystems.intern(),
        TransformSystems::Propagate.intern(),
    ];
    let known = known.map(|set| graph.system_sets.get_key(set));
    let mut related = (graph.hierarchy().neighbors_directed(system, Direction::Incoming))
        .chain(graph.dependency().neighbors_directed(system, Direction::Incoming))
        .chain(graph.dependency().neighbors_directed(system, Direction::Outgoing));
    graph.ambiguous_with_all.contains(&system)
        && related.all(|node| node.as_set().is_none_or(|set| known.contains(&Some(set))))
}

/// Names the systems that Bevy chains to its own, not all of which are public. `None` if such a name
/// is ambiguous.
fn chained(schedule: &Schedule, system: NodeId, side: Direction) -> Option<Vec<InternedSystemSet>> {
    let nodes: Vec<_> = schedule.graph().dependency().neighbors_directed(system, side).collect();
    let systems = schedule.systems().ok()?.filter(|&(key, _)| nodes.contains(&key.into()));
    let names = systems.flat_map(|(_, system)| system.default_system_sets());
    names.map(|name| only_system(schedule, name).map(|_| name)).collect()
}
