//! Nodes that no kernel computes: those with a modifier, and those below a ghost.

use std::any::TypeId;

use bevy_ecs::component::Component;
use bevy_ecs::entity::{Entity, EntityIndex};
use bevy_ecs::storage::{Table, TableId};

use super::Frame;
use crate::plan::{Forest, Recipe, Slot};
use crate::rule::{Ids, Propagate, compose_plain, store};

/// The modifiers of one node, for [`Propagate::compose_modified`].
#[derive(Clone, Copy)]
pub struct Modifiers<'a> {
    table: &'a Table,
    row: usize,
    ids: &'a Ids,
}

// SAFETY: it only reads the table's entities and its modifiers, which are components and so `Sync`.
// Nothing writes those during a pass.
unsafe impl Send for Modifiers<'_> {}
// SAFETY: as above.
unsafe impl Sync for Modifiers<'_> {}

impl<'a> Modifiers<'a> {
    /// The node.
    pub fn entity(&self) -> Entity {
        self.table.entities()[self.row]
    }

    /// The node's `M`, if it has one and [`Propagate::modifiers`] named it.
    #[inline]
    pub fn get<M: Component>(&self) -> Option<&'a M> {
        let &(_, id) = self.ids.modifiers.iter().find(|(ty, _)| *ty == TypeId::of::<M>())?;
        // SAFETY: this value lives within a pass, which may read the modifiers. The id is `M`'s.
        unsafe { Some(&*self.table.get_data_slice_for::<M>(id)?.get(self.row)?.get()) }
    }
}

impl<P: Propagate> Frame<'_, P> {
    /// Recomputes the node in `slot`, whose recipe is not the plain one.
    ///
    /// # Safety
    ///
    /// As for [`Row::update`](super::row::Row::update) of its row.
    #[inline(never)]
    pub(super) unsafe fn update_special(
        &self,
        forest: &Forest,
        slot: &Slot,
        parent: *const P::Global,
    ) {
        let Some(node) = self.find(self.columns, slot) else { return };
        let (columns, row) = node.position();
        let Some(table) = self.columns.element_offset(columns) else { return };
        let update = |parent: Option<&P::Global>, local: &P::Local, global: &mut P::Global| {
            let value = match slot.recipe() {
                Recipe::BelowGhost => self.compose_through_ghosts(forest, slot.entity(), parent),
                _ => Some(P::compose_modified(parent, local, self.modifiers(table, row))),
            };
            value.is_some_and(|value| store::<P>(global, value))
        };
        // SAFETY: the caller's promise.
        unsafe { node.update(parent, self.access.this_run(), update) };
    }

    #[inline(always)]
    fn modifiers(&self, table: usize, row: usize) -> Modifiers<'_> {
        Modifiers { table: self.table(TableId::from_usize(table)), row, ids: self.access.ids }
    }

    /// The value of `node`, from that of its anchor.
    #[cold]
    fn compose_through_ghosts(
        &self,
        forest: &Forest,
        node: EntityIndex,
        anchor: Option<&P::Global>,
    ) -> Option<P::Global> {
        let above = std::iter::successors(forest[node].parent, |&up| forest[up].parent);
        let between: smallvec::SmallVec<[_; 16]> =
            above.take_while(|&up| forest[up].has_ghost).collect();
        between.iter().rev().chain([&node]).fold(None, |value, &entity| {
            self.compose_at(entity, value.as_ref().or(anchor)).or(value)
        })
    }

    /// The value of the entity with this index, if it has a local.
    fn compose_at(&self, entity: EntityIndex, parent: Option<&P::Global>) -> Option<P::Global> {
        let (table, row) = self.position(entity)?;
        let modifiers @ Modifiers { table, ids, .. } = self.modifiers(table, row);
        // SAFETY: the local may be read, and the id is that of its type.
        let local = unsafe { &*table.get_data_slice_for::<P::Local>(ids.local)?.get(row)?.get() };
        Some(if ids.modifiers().any(|id| table.has_column(id)) {
            P::compose_modified(parent, local, modifiers)
        } else {
            compose_plain::<P>(parent, local)
        })
    }
}
