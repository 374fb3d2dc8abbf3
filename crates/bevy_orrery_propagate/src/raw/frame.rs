//! One pass's view of the world, and checked ways to its rows.

use bevy_ecs::change_detection::Tick;
use bevy_ecs::component::{Component, StorageType};
use bevy_ecs::entity::{Entity, EntityIndex};
use bevy_ecs::relationship::Relationship;
use bevy_ecs::storage::{Table, TableId};

use super::columns::Columns;
use super::row::Row;
use super::{Access, Tables};
use crate::moves::MoveLog;
use crate::patch::Facts;
use crate::plan::{Kind, Slot};
use crate::rule::Propagate;
use bevy_orrery_ecs::Window;

pub(crate) struct Frame<'w, P: Propagate> {
    pub(super) access: Access<'w, P>,
    pub(super) columns: &'w [Columns<P>],
    pub(super) with_local: &'w [TableId],
    pub(super) window: Window,
    pub(super) moves: &'w MoveLog,
}

impl<P: Propagate> Drop for Frame<'_, P> {
    fn drop(&mut self) {
        for table in self.with_local {
            // SAFETY: the columns were renewed for this frame, and no row moves while it has its access.
            unsafe { self.columns[table.as_usize()].globals.summarize(self.access.this_run()) };
        }
    }
}

impl<'w, P: Propagate> Frame<'w, P> {
    pub fn new(
        access: Access<'w, P>,
        (tables, moves): (&'w mut Tables<P>, &'w mut MoveLog),
        last_run: Option<Tick>,
    ) -> Self {
        tables.renew(&access);
        let (window, Tables { columns, with_local, .. }) =
            (Window::new(last_run, access.this_run()), &*tables);
        // SAFETY: only the summary ticks of the globals are read through this.
        let all = unsafe { &access.world.storages().tables };
        let rows = || with_local.iter().map(|id| columns[id.as_usize()].len()).sum();
        let is_clean = |table: &Table| {
            !table.has_column(access.ids.global)
                || table
                    .get_summary_tick(access.ids.global)
                    .is_some_and(|it| !window.holds(it.get()))
        };
        moves.start(rows, || last_run.filter(|_| all.iter().all(is_clean)));
        Self { access, columns, with_local, window, moves }
    }

    /// How many entity indices the world has used.
    pub fn entity_count(&self) -> u32 {
        self.access.entities().len()
    }

    /// Whether the entity with this index has got its global since the last pass.
    pub fn has_new_global(&self, index: EntityIndex) -> bool {
        let tick = self.position(index).and_then(|(table, row)| {
            self.table(TableId::from_usize(table))
                .get_added_ticks_slice_for(self.access.ids.global)?
                .get(row)
        });
        // SAFETY: a pass has the globals, and writes no such tick.
        tick.is_some_and(|tick| self.window.holds(unsafe { *tick.get() }))
    }

    pub(super) fn table(&self, id: TableId) -> &'w Table {
        // SAFETY: only the components that `access` covers are touched through this.
        unsafe { &self.access.world.storages().tables[id] }
    }

    /// What the world says of the entity with this index.
    #[inline(always)]
    pub fn facts(&self, index: EntityIndex) -> Facts {
        let entities = self.access.entities();
        let entity = entities.resolve_from_index(index);
        let Some((table, row)) = self.position(index) else { return Facts::gone(entity) };
        let columns = &self.columns[table];
        let row = columns.row(row);
        let link = match &row {
            Some(row) if P::Link::STORAGE_TYPE == StorageType::Table => row.link(),
            _ => self.link_of(entity),
        };
        let parent = match columns.has_overriding_link {
            true => self.overriding_parent(entity),
            false => link.map(Relationship::get),
        };
        let parent = parent.filter(|&parent| entities.contains(parent));
        let awaits_parent = parent.is_some_and(|parent| parent.index_u32() >= entities.len());
        Facts {
            entity,
            awaits_parent,
            kind: columns.kind,
            parent: parent.filter(|_| !awaits_parent),
            needs_update: columns.kind == Kind::Unlinked
                && row.is_some_and(|row| !self.window.holds(row.local_tick())),
        }
    }

    fn link_of(&self, entity: Entity) -> Option<&P::Link> {
        let cell = self.access.world.get_entity(entity).ok()?;
        // SAFETY: the link may be read, and the id is that of its type.
        unsafe { cell.get_by_id(self.access.ids.link).map(|link| link.deref()) }
    }

    /// The table and row of the entity with this index.
    #[inline(always)]
    pub(super) fn position(&self, index: EntityIndex) -> Option<(usize, usize)> {
        let entities = self.access.entities();
        let at = entities.get_spawned(entities.resolve_from_index(index)).ok()?;
        Some((at.table_id.as_usize(), at.table_row.index()))
    }

    /// The columns and the row, which is in bounds, of the node in `slot`. Rows move without
    /// notice, so the slot's hint is checked.
    ///
    /// `columns` is `self.columns`, which a caller can keep in registers.
    #[inline(always)]
    pub(super) fn find<'c>(&self, columns: &'c [Columns<P>], slot: &Slot) -> Option<Row<'c, P>> {
        at_hint(columns, slot).or_else(
            #[inline(always)]
            || {
                std::hint::cold_path();
                let (table, row) = self.look_up(slot)?;
                columns.get(table)?.row(row)
            },
        )
    }

    /// Whether the local of the node in `slot` changed since the last pass.
    #[inline(always)]
    pub(super) fn has_changed(&self, slot: &Slot) -> bool {
        self.find(self.columns, slot).is_some_and(|row| self.window.holds(row.local_tick()))
    }

    /// Finds the rows of the slots at the end of `slots` that have no hint yet. Their look-ups overlap
    /// here, as they would not behind the mispredicted branch of [`find`](Self::find).
    #[inline(always)]
    pub(super) fn find_newcomers(&self, slots: &[Slot]) {
        for slot in slots.iter().rev().take_while(|slot| !slot.has_hint()) {
            self.look_up(slot);
        }
    }

    #[inline(always)]
    fn look_up(&self, slot: &Slot) -> Option<(usize, usize)> {
        self.position(slot.entity()).inspect(|&position| slot.set_hint(position))
    }
}

/// Where the node in `slot` was last seen.
#[inline(always)]
pub(super) fn hinted<'c, P: Propagate>(
    columns: &'c [Columns<P>],
    slot: &Slot,
) -> Option<(&'c Columns<P>, usize)> {
    let (table, row) = slot.hint();
    Some((columns.get(table)?, row))
}

/// The row of the node in `slot`, if it is where it was last seen.
#[inline(always)]
pub(super) fn at_hint<'c, P: Propagate>(
    columns: &'c [Columns<P>],
    slot: &Slot,
) -> Option<Row<'c, P>> {
    let (table, row) = hinted(columns, slot)?;
    let row = table.row(row)?;
    if row.entity() != slot.entity() {
        std::hint::cold_path();
        return None;
    }
    Some(row)
}
