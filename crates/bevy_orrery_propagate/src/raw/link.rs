//! A second relationship, which takes the place of a rule's link on the entities that have it.

use bevy_ecs::component::{ComponentId, Immutable};
use bevy_ecs::entity::Entity;
use bevy_ecs::ptr::Ptr;
use bevy_ecs::relationship::Relationship;
use bevy_ecs::world::World;

use super::Frame;
use crate::rule::Propagate;

/// `read` takes a pointer to the component `id`.
#[derive(Clone, Copy)]
pub(crate) struct OverridingLink {
    id: ComponentId,
    read: unsafe fn(Ptr) -> Entity,
}

impl OverridingLink {
    pub fn register<R: Relationship<Mutability = Immutable>>(world: &mut World) -> Self {
        // SAFETY: `read` is only given the component `id`, which is an `R`.
        Self { id: world.register_component::<R>(), read: |it| unsafe { it.deref::<R>() }.get() }
    }

    pub fn id(&self) -> ComponentId {
        self.id
    }
}

impl<P: Propagate> Frame<'_, P> {
    /// The entity that the overriding link of `entity` names.
    #[cold]
    pub(super) fn overriding_parent(&self, entity: Entity) -> Option<Entity> {
        let link = self.access.ids.overriding_link?;
        let cell = self.access.world.get_entity(entity).ok()?;
        // SAFETY: the links may be read, and the ids are those of this world.
        unsafe { cell.get_by_id(link.id).map(|component| (link.read)(component)) }
    }
}
