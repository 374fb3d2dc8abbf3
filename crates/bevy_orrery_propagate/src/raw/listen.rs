//! Observers that are plain functions.
//!
//! Bevy's own runner takes it on trust that the observer's entity exists, which is not so after
//! `World::clear_entities`. This one never looks at it, and has no system to run either.

use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;

/// What happens upon the event `E`.
pub(crate) trait Listener<E> {
    fn hear(world: DeferredWorld, event: &E);
}

/// Spawns an observer of `components`, or of all events `E` if there are none. It may hear one event
/// once for each component.
pub(crate) fn listen<E: Event, L: Listener<E> + Bundle>(
    world: &mut World,
    listener: L,
    components: impl IntoIterator<Item = ComponentId>,
) -> Entity {
    let observer = Observer::with_dynamic_runner(|world, _, _, event, _| {
        // SAFETY: the observer has one event key, which is that of `E`.
        L::hear(world, unsafe { event.as_ref().deref() });
    });
    // SAFETY: the runner expects an `E`, and this is its key in the world that the observer is for.
    let observer = unsafe { observer.with_event_key(world.register_event_key::<E>()) };
    world.spawn((observer.with_components(components), listener)).id()
}
