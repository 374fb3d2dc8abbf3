//! The slow path: nodes with a modifier, or with a ghost between them and their parent node.

use std::any::TypeId;

use bevy_ecs::component::Component;
use bevy_ecs::entity::Entity;
use bevy_ecs::world::unsafe_world_cell::UnsafeEntityCell;

use super::step::Step;
use super::{Frame, entity_at};
use crate::forest::{Forest, NONE};
use crate::rule::{Ids, Propagate, compose_plain, store};

/// The modifiers of one node, for [`Propagate::compose_modified`].
#[derive(Clone, Copy)]
pub struct Modifiers<'a> {
    entity: UnsafeEntityCell<'a>,
    ids: &'a Ids,
}

impl<'a> Modifiers<'a> {
    /// The node.
    pub fn entity(&self) -> Entity {
        self.entity.id()
    }

    /// The node's `M`, if it has one and [`Propagate::modifiers`] named it.
    pub fn get<M: Component>(&self) -> Option<&'a M> {
        let &(_, id) = self.ids.modifiers.iter().find(|(ty, _)| *ty == TypeId::of::<M>())?;
        // SAFETY: this value lives within a pass, which may read the modifiers. The id is `M`'s.
        unsafe { self.entity.get_by_id(id).map(|modifier| modifier.deref()) }
    }
}

impl<P: Propagate> Frame<'_, P> {
    /// Recomputes the entity with the index `node`.
    ///
    /// # Safety
    ///
    /// Its [`Step`] below `parent` must be ours.
    #[cold]
    #[inline(never)]
    pub(super) unsafe fn update_rare(&self, forest: &Forest, node: u32, parent: *const P::Global) {
        let Some(step) = self.look_up(node).map(|row| Step::<P> { row, parent }) else { return };
        let above = |index: &u32| Some(forest[*index].parent).filter(|&up| up != NONE);
        let between =
            std::iter::successors(above(&node), above).take_while(|&up| forest[up].haunted);
        let between: smallvec::SmallVec<[u32; 16]> = between.collect();
        let update = |parent: Option<&P::Global>, _: &P::Local, global: &mut P::Global| {
            let mut value = None;
            for &index in between.iter().rev().chain([&node]) {
                value = self.compose_at(index, value.as_ref().or(parent)).or(value);
            }
            value.is_some_and(|value| store::<P>(global, value))
        };
        // SAFETY: the caller's promise.
        unsafe { step.update(self.access.this_run(), update) };
    }

    /// The value of the entity with this index, if it has a local.
    fn compose_at(&self, index: u32, parent: Option<&P::Global>) -> Option<P::Global> {
        let ids = self.access.ids;
        let entity = self.access.world.get_entity(entity_at(self.access.entities(), index)).ok()?;
        // SAFETY: the local may be read, and the id is that of its type.
        let local = unsafe { entity.get_by_id(ids.local)?.deref::<P::Local>() };
        Some(if ids.modifiers().any(|id| entity.contains_id(id)) {
            P::compose_modified(parent, local, Modifiers { entity, ids })
        } else {
            compose_plain::<P>(parent, local)
        })
    }
}
