//! Observers that are plain functions.
//!
//! Bevy's own runner takes it on trust that the observer's entity exists, which is not so after
//! `World::clear_entities`. This one never looks at it, and has no system to run either.

use bevy_ecs::change_detection::CheckChangeTicks;
use bevy_ecs::component::ComponentId;
use bevy_ecs::event::EventKey;
use bevy_ecs::lifecycle::{self, AddEvent, DespawnEvent, DiscardEvent, InsertEvent, RemoveEvent};
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;

/// What happens upon the event `E`.
pub trait Listener<E> {
    /// Hears one event.
    fn hear(world: DeferredWorld, event: &E);
}

/// An event that can be listened for. Nothing outside this crate can name it, to implement it.
pub trait Keyed: Event {
    /// The key of this event in `world`. Those of the life cycle are the same in all worlds.
    fn key(world: &World) -> Option<EventKey>;
}

/// An event in the life of a component.
pub trait Lifecycle: Keyed {
    /// Whether the entity has just gained the component.
    const IS_ADDITION: bool;

    /// Whether the entity is about to lose it.
    const IS_REMOVAL: bool;

    /// The entity that has the component.
    fn entity(&self) -> Entity;
}

macro_rules! constant_keys {
    ($($event:ty: $key:ident $adds:literal $removes:literal),*) => {$(
        impl Keyed for $event {
            fn key(_: &World) -> Option<EventKey> {
                Some(lifecycle::$key)
            }
        }

        impl Lifecycle for $event {
            const IS_ADDITION: bool = $adds;
            const IS_REMOVAL: bool = $removes;

            fn entity(&self) -> Entity {
                self.entity
            }
        }
    )*};
}

constant_keys!(AddEvent: ADD true false, InsertEvent: INSERT false false);
constant_keys!(DiscardEvent: DISCARD false false);
constant_keys!(RemoveEvent: REMOVE false true, DespawnEvent: DESPAWN false true);

impl Keyed for CheckChangeTicks {
    fn key(world: &World) -> Option<EventKey> {
        world.event_key::<Self>()
    }
}

/// An observer of `components`, or of all events `E` if there are none.
pub fn listen<E: Keyed, L: Listener<E>>(
    world: &mut World,
    components: impl IntoIterator<Item = ComponentId>,
) -> Observer {
    let observer = Observer::with_dynamic_runner(|world, _, context, event, _| {
        // Safe code can carry an observer to another world, where its key is another event's.
        if E::key(&world) == Some(context.event_key) {
            // SAFETY: the event has the key of `E` in this world.
            L::hear(world, unsafe { event.as_ref().deref() });
        }
    });
    // SAFETY: the runner accepts an event of any key.
    let observer = unsafe { observer.with_event_key(world.register_event_key::<E>()) };
    observer.with_components(components)
}
