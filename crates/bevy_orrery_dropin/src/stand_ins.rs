//! Keeps the order of systems that name one of Bevy's three propagation functions.

use bevy_app::{PostStartup, PostUpdate};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::graph::Direction;
use bevy_ecs::schedule::{InternedSystemSet, NodeId, ScheduleLabel};
use bevy_ecs::system::{Adapt, IntoAdapterSystem, RunSystemError};
use bevy_orrery_propagate::internals::Pass;
use bevy_orrery_propagate::propagate;
use bevy_transform::TransformSystems;
use bevy_transform::systems::{
    mark_dirty_trees, propagate_parent_transforms, sync_simple_transforms,
};

use crate::BevyTransform;

/// Holds the pass that the plugin always adds.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct MainPass;

/// Where a system is ordered against one of the functions, adds systems that answer to their names.
///
/// The two that write world transforms each run a pass, since a system may write just before one
/// and read just after it. A pass repeats no work of an earlier one.
pub(crate) fn add_stand_ins(mut schedules: ResMut<Schedules>) {
    let functions = [
        mark_dirty_trees.into_system_set().intern(),
        propagate_parent_transforms.into_system_set().intern(),
        sync_simple_transforms.into_system_set().intern(),
    ];
    for label in [PostStartup.intern(), PostUpdate.intern()] {
        let schedule = schedules.entry(label);
        let named = functions.map(|function| is_present(schedule, function));
        // Bevy refuses an order against a function that is there twice.
        if named.contains(&Some(false)) && !named.contains(&Some(true)) {
            // Not `propagate` itself, which would then be there twice.
            let pass = |pass: Pass<BevyTransform>| propagate(pass);
            let stand_ins = (
                IntoAdapterSystem::new(NameOnly, mark_dirty_trees),
                pass.pipe(IntoAdapterSystem::new(NameOnly, propagate_parent_transforms)),
                pass.pipe(IntoAdapterSystem::new(NameOnly, sync_simple_transforms)),
            );
            schedule.add_systems(
                stand_ins.chain().before(MainPass).in_set(TransformSystems::Propagate),
            );
        }
    }
}

/// Whether `schedule` runs `function`. `None` if nothing there even names it.
fn is_present(schedule: &Schedule, function: InternedSystemSet) -> Option<bool> {
    let set = NodeId::Set(schedule.graph().system_sets.get_key(function)?);
    Some(schedule.graph().hierarchy().neighbors_directed(set, Direction::Outgoing).next().is_some())
}

/// Makes a system that does nothing, but is ordered as the one that it wraps.
struct NameOnly;

impl<S: System<In = (), Out = ()>> Adapt<S> for NameOnly {
    type In = ();
    type Out = ();

    fn adapt(
        &mut self,
        (): (),
        _: impl FnOnce(()) -> Result<(), RunSystemError>,
    ) -> Result<(), RunSystemError> {
        Ok(())
    }
}
