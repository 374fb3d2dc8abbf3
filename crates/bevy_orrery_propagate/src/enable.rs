//! Flags the global of a node that is enabled again, if a pass changed it meanwhile.
//!
//! Queries leave a disabled entity out, so a system that waits for changes has not seen that one.

use std::marker::PhantomData;

use bevy_ecs::component::ComponentId;
use bevy_ecs::entity_disabling::DefaultQueryFilters;
use bevy_ecs::lifecycle::RemoveEvent;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;

use bevy_orrery_ecs::Listener;

use crate::rule::Propagate;

/// `Disabled`, and the components of the program's own that disable an entity.
pub(crate) fn disabling_ids(world: &World) -> impl Iterator<Item = ComponentId> {
    world.get_resource::<DefaultQueryFilters>().into_iter().flat_map(|all| all.disabling_ids())
}

/// Listens for the removal of the [`disabling_ids`].
#[derive(Component)]
pub(crate) struct Enabling<P: Propagate>(PhantomData<fn() -> P>);

impl<P: Propagate> Default for Enabling<P> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<P: Propagate> Listener<RemoveEvent> for Enabling<P> {
    fn hear(mut world: DeferredWorld, event: &RemoveEvent) {
        let Ok(node) = world.get_entity(event.entity) else { return };
        let Some(global) = node.get_change_ticks::<P::Global>() else { return };
        let now = world.read_change_tick();
        let was_unseen = disabling_ids(&world)
            .filter_map(|id| node.get_change_ticks_by_id(id))
            .any(|disabled| !disabled.added.is_newer_than(global.changed, now));
        if was_unseen && let Some(mut global) = world.get_mut::<P::Global>(event.entity) {
            global.set_changed();
        }
    }
}
