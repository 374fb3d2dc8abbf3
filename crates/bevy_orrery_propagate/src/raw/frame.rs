//! The table columns of one pass, and checked handles to their rows.

use std::cell::UnsafeCell;
use std::panic::Location;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::Relaxed;

use bevy_ecs::change_detection::{AtomicTick, MaybeLocation, Tick};
use bevy_ecs::component::Component;
use bevy_ecs::entity::{Entities, Entity, EntityIndex};
use bevy_ecs::relationship::Relationship;
use bevy_ecs::storage::{Table, TableId};

use super::Access;
use super::step::Row;
use crate::forest::Kind;
use crate::journal::bytes_of;
use crate::kernel::prefetch;
use crate::patch::Facts;
use crate::plan::Slot;
use crate::rule::{Ids, Propagate};

/// The columns of one table. Unless the table holds nodes, `len` is 0 and the pointers are null.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Columns {
    len: usize,
    entities: *const Entity,
    locals: *const u8,
    globals: *mut u8,
    ticks: *mut Tick,
    summary: *const AtomicTick,
    changed_by: MaybeLocation<*mut &'static Location<'static>>,
    pub kind: Kind,
}

// SAFETY: the pointers are only followed through a `Frame`, which has just renewed them, and they
// lead to components, which are `Send` and `Sync`.
unsafe impl Send for Columns {}
// SAFETY: as above.
unsafe impl Sync for Columns {}

impl Columns {
    fn without_rows(kind: Kind) -> Self {
        Self {
            len: 0,
            entities: null_mut(),
            locals: null_mut(),
            globals: null_mut(),
            ticks: null_mut(),
            summary: null_mut(),
            changed_by: MaybeLocation::new(null_mut()),
            kind,
        }
    }

    /// The row `row`, if it is in bounds.
    #[inline(always)]
    pub fn row<P: Propagate>(&self, row: usize) -> Option<Row<P>> {
        (row < self.len).then(|| Row {
            local: self.locals.cast::<P::Local>().wrapping_add(row),
            global: self.globals.cast::<P::Global>().wrapping_add(row),
            tick: self.ticks.wrapping_add(row),
            changed_by: self.changed_by.map(|callers| callers.wrapping_add(row)),
            summary: if P::Global::HAS_SUMMARY_TICK { self.summary } else { null_mut() },
        })
    }

    /// Whether the entity with this index is in `row`.
    #[inline(always)]
    fn holds(&self, row: usize, index: u32) -> bool {
        let entity = self.entities.wrapping_add(row);
        // SAFETY: the row is in bounds, and entity lists do not change during a pass.
        row < self.len && unsafe { (*entity).index_u32() } == index
    }

    fn of_nodes<P: Propagate>(table: &Table, ids: &Ids, kind: Kind) -> Option<Self> {
        fn start<T>(cells: &[UnsafeCell<T>]) -> *mut T {
            UnsafeCell::raw_get(cells.as_ptr())
        }
        // SAFETY: the ids are those of these types. No value is read.
        let (locals, globals) = unsafe {
            let locals = table.get_data_slice_for::<P::Local>(ids.local)?;
            (locals, table.get_data_slice_for::<P::Global>(ids.global)?)
        };
        Some(Self {
            len: table.entities().len(),
            entities: table.entities().as_ptr(),
            locals: start(locals).cast(),
            globals: start(globals).cast(),
            ticks: start(table.get_changed_ticks_slice_for(ids.global)?),
            summary: table.get_summary_tick(ids.global).map_or(null_mut(), std::ptr::from_ref),
            changed_by: table.get_changed_by_slice_for(ids.global).transpose()?.map(start),
            kind,
        })
    }
}

/// Storage for [`Columns`] that is kept from pass to pass.
#[derive(Default)]
pub(crate) struct Tables {
    /// By table id.
    columns: Vec<Columns>,
    /// The tables that have the local component.
    with_local: Vec<TableId>,
}

impl Tables {
    pub fn bytes(&self) -> usize {
        bytes_of(&self.columns) + bytes_of(&self.with_local)
    }
}

/// One pass's view of the world.
pub(crate) struct Frame<'w, P> {
    pub(super) access: Access<'w, P>,
    pub(super) columns: &'w [Columns],
    pub(super) with_local: &'w [TableId],
    pub(super) last_run: Tick,
}

impl<'w, P: Propagate> Frame<'w, P> {
    /// `cache` must have served no other world.
    pub fn new(access: Access<'w, P>, cache: &'w mut Tables, last_run: Tick) -> Self {
        // SAFETY: only the components that `access` covers are touched through this.
        let (tables, ids) = (unsafe { &access.world.storages().tables }, access.ids);
        for id in (cache.columns.len()..tables.len()).map(TableId::from_usize) {
            let has = |component| tables[id].has_column(component);
            let kind = match (has(ids.local), has(ids.global)) {
                (false, _) => Kind::Folder,
                (true, false) => Kind::Ghost,
                _ if ids.modifiers().any(has) => Kind::Modified,
                _ => Kind::Plain,
            };
            cache.columns.push(Columns::without_rows(kind));
            cache.with_local.extend((kind != Kind::Folder).then_some(id));
        }
        for &id in &cache.with_local {
            let columns = &mut cache.columns[id.as_usize()];
            *columns = Columns::of_nodes::<P>(&tables[id], ids, columns.kind)
                .unwrap_or(Columns::without_rows(columns.kind));
        }
        Self { access, columns: &cache.columns, with_local: &cache.with_local, last_run }
    }

    pub(super) fn table(&self, id: TableId) -> &'w Table {
        // SAFETY: as in `new`.
        unsafe { &self.access.world.storages().tables[id] }
    }

    /// What the world says of the entity with this index.
    #[inline]
    pub fn facts(&self, index: u32) -> Facts {
        let entities = self.access.entities();
        let entity = entity_at(entities, index);
        let Ok(cell) = self.access.world.get_entity(entity) else {
            return Facts { entity, kind: Kind::Folder, parent: None, awaits_parent: false };
        };
        // SAFETY: the link may be read, and the id is that of its type.
        let link =
            unsafe { cell.get_by_id(self.access.ids.link).map(|link| link.deref::<P::Link>()) };
        let parent = link.map(Relationship::get).filter(|&parent| entities.contains(parent));
        let awaits_parent = parent.is_some_and(|parent| parent.index_u32() >= entities.len());
        Facts {
            entity,
            awaits_parent,
            kind: self.columns[cell.location().table_id.as_usize()].kind,
            parent: parent.filter(|_| !awaits_parent),
        }
    }

    /// The row of the node with this index.
    #[inline(always)]
    pub(super) fn look_up(&self, index: u32) -> Option<Row<P>> {
        let (table, row) = self.position(index)?;
        self.columns.get(table)?.row(row)
    }

    /// The table and row of the entity with this index.
    #[inline(always)]
    pub(super) fn position(&self, index: u32) -> Option<(usize, usize)> {
        let entities = self.access.entities();
        let at = entities.get_spawned(entity_at(entities, index)).ok()?;
        Some((at.table_id.as_usize(), at.table_row.index()))
    }

    /// The row of the node in `slot`. Rows move without notice, so the slot's hint is checked.
    ///
    /// `columns` is `self.columns`, which a caller can keep in registers.
    #[inline(always)]
    pub(super) fn find(&self, columns: &[Columns], slot: &Slot) -> Option<Row<P>> {
        let hinted = |slot: &Slot| {
            let columns = columns.get(usize::from(slot.table.load(Relaxed)))?;
            Some((columns, slot.row.load(Relaxed) as usize))
        };
        let (columns, row) = match hinted(slot) {
            Some((columns, row)) if columns.holds(row, slot.entity) => (columns, row),
            _ => {
                std::hint::cold_path();
                self.look_up_again(slot)?
            }
        };
        columns.row(row)
    }

    /// Asks for what [`find`](Self::find) will read of the table.
    #[inline(always)]
    pub(super) fn prefetch_hint(columns: &[Columns], slot: &Slot) {
        if let Some(columns) = columns.get(usize::from(slot.table.load(Relaxed))) {
            prefetch(columns.entities.wrapping_add(slot.row.load(Relaxed) as usize));
        }
    }

    /// Finds the rows of the slots at the end of `slots` that have no hint yet. Their look-ups overlap
    /// here, as they would not behind the mispredicted branch of [`find`](Self::find).
    #[inline(always)]
    pub(super) fn find_newcomers(&self, slots: &[Slot]) {
        // Table 0 has no components.
        for slot in slots.iter().rev().take_while(|slot| slot.table.load(Relaxed) == 0) {
            self.look_up_again(slot);
        }
    }

    #[inline(always)]
    fn look_up_again(&self, slot: &Slot) -> Option<(&Columns, usize)> {
        let (table, row) = self.position(slot.entity)?;
        // A table id that does not fit makes a wrong hint, which only costs this look-up.
        slot.table.store(table as u16, Relaxed);
        slot.row.store(row as u32, Relaxed);
        Some((self.columns.get(table)?, row))
    }
}

/// The entity that has `index` now, spawned or not.
#[inline(always)]
pub(crate) fn entity_at(entities: &Entities, index: u32) -> Entity {
    EntityIndex::from_raw_u32(index).map_or(Entity::PLACEHOLDER, |i| entities.resolve_from_index(i))
}
