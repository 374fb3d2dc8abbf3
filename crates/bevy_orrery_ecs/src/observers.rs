//! Observers that come back.
//!
//! An observer is an entity, which a program that despawns everything takes along. So its owner asks
//! whether its observers are alive before it trusts what they noted, and spawns them anew if not.

use std::marker::PhantomData;

use bevy_ecs::archetype::Archetypes;
use bevy_ecs::component::ComponentId;
use bevy_ecs::entity::Entities;
use bevy_ecs::prelude::*;

use crate::Listener;
use crate::raw::{Keyed, listen};

/// Some observers that were spawned together. The default is not alive.
#[derive(Default)]
pub struct Observers {
    entities: Vec<Entity>,
    observer_id: Option<ComponentId>,
}

/// Spawns the observers of the listener `L`.
pub struct Listening<'w, L> {
    world: &'w mut World,
    entities: Vec<Entity>,
    /// The entities of earlier observers. Freeing them would put the program's own out of order.
    spare: Vec<Entity>,
    listener: PhantomData<L>,
}

impl Observers {
    /// Ends all earlier observers of `L`, and starts to spawn new ones. Each has an `L`.
    pub fn of<L: Component + Default>(world: &mut World) -> Listening<'_, L> {
        // A command that waits may be about to do the same.
        world.flush();
        let spare: Vec<_> = world.query_filtered::<Entity, With<L>>().iter(world).collect();
        for &old in &spare {
            _ = world.get_entity_mut(old).map(|mut old| _ = old.remove::<Observer>());
        }
        world.flush();
        Listening { world, entities: Vec::new(), spare, listener: PhantomData }
    }

    /// Whether all still listen in `world`.
    pub fn are_alive(&self, world: &World) -> bool {
        self.are_among(world.entities(), world.archetypes())
    }

    /// Like [`are_alive`](Self::are_alive), for a system.
    pub fn are_among(&self, entities: &Entities, archetypes: &Archetypes) -> bool {
        self.observer_id.is_some_and(|id| {
            self.entities.iter().all(|&observer| {
                let location = entities.get_spawned(observer);
                location.is_ok_and(|at| archetypes[at.archetype_id].contains(id))
            })
        })
    }
}

impl<L: Component + Default> Listening<'_, L> {
    /// Listens for `E` on `components`, or for each `E` if there are none. The listener may hear one
    /// event once for each component.
    #[must_use]
    pub fn on<E: Keyed>(mut self, components: impl IntoIterator<Item = ComponentId>) -> Self
    where
        L: Listener<E>,
    {
        let observer = listen::<E, L>(self.world, components);
        self.entities.push(
            match self.spare.pop().and_then(|it| self.world.get_entity_mut(it).ok()) {
                Some(mut spare) => spare.insert(observer).id(),
                None => self.world.spawn((observer, L::default())).id(),
            },
        );
        self
    }

    /// The observers that were spawned.
    pub fn finish(self) -> Observers {
        let observer_id = Some(self.world.register_component::<Observer>());
        Observers { entities: self.entities, observer_id }
    }
}
