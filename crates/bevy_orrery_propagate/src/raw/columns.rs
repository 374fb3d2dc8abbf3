//! Where the columns of each table are during one pass.

use std::cell::UnsafeCell;
use std::panic::Location;
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bevy_ecs::change_detection::{AtomicTick, MaybeLocation, Tick};
use bevy_ecs::entity::Entity;
use bevy_ecs::storage::{Table, TableId};
use bevy_ecs::world::WorldId;

use super::Access;
use crate::lists::bytes_of;
use crate::plan::Kind;
use crate::prefetch::{prefetch, prefetch_start, prefetch_value};
use crate::rule::{Ids, Propagate};

/// The columns of one table, in one cache line. Unless its nodes [are written](Kind::is_written),
/// `len` is 0 and the pointers are null.
#[repr(align(64))]
pub(super) struct Columns<P: Propagate> {
    len: u32,
    pub entities: *const Entity,
    /// Null if the table has no links, or they are in a sparse set.
    pub links: *const P::Link,
    pub locals: *const P::Local,
    pub local_ticks: *const Tick,
    pub globals: *mut P::Global,
    pub ticks: *mut Tick,
    /// Null if the table keeps no summary tick of the globals.
    summary: *const AtomicTick,
    /// Whether this pass has set that tick. Bevy's way to set one is a call that is never inlined.
    is_summarized: AtomicBool,
    pub changed_by: MaybeLocation<*mut &'static Location<'static>>,
    pub kind: Kind,
    pub has_overriding_link: bool,
}

// SAFETY: the pointers are only followed through a `Frame`, which has just renewed them, and they
// lead to components, which are `Send` and `Sync`.
unsafe impl<P: Propagate> Send for Columns<P> {}
// SAFETY: as above.
unsafe impl<P: Propagate> Sync for Columns<P> {}

impl<P: Propagate> Columns<P> {
    fn without_rows(kind: Kind, has_overriding_link: bool) -> Self {
        Self {
            len: 0,
            entities: null(),
            links: null(),
            locals: null(),
            local_ticks: null(),
            globals: null_mut(),
            ticks: null_mut(),
            summary: null(),
            is_summarized: false.into(),
            changed_by: MaybeLocation::new(null_mut()),
            kind,
            has_overriding_link,
        }
    }

    fn renewed(&self, table: &Table, ids: &Ids) -> Option<Self> {
        fn start<T>(cells: &[UnsafeCell<T>]) -> *mut T {
            UnsafeCell::raw_get(cells.as_ptr())
        }
        // SAFETY: the ids are those of these types. No value is read.
        let (links, locals, globals) = unsafe {
            (
                table.get_data_slice_for::<P::Link>(ids.link),
                table.get_data_slice_for::<P::Local>(ids.local)?,
                table.get_data_slice_for::<P::Global>(ids.global)?,
            )
        };
        Some(Self {
            len: table.entity_count(),
            entities: table.entities().as_ptr(),
            links: links.map_or(null(), |links| start(links)),
            locals: start(locals),
            local_ticks: start(table.get_changed_ticks_slice_for(ids.local)?),
            globals: start(globals),
            ticks: start(table.get_changed_ticks_slice_for(ids.global)?),
            summary: table.get_summary_tick(ids.global).map_or(null(), std::ptr::from_ref),
            is_summarized: false.into(),
            changed_by: table.get_changed_by_slice_for(ids.global).transpose()?.map(start),
            kind: self.kind,
            has_overriding_link: self.has_overriding_link,
        })
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len as usize
    }

    /// Says in the summary tick of the globals that one has changed.
    #[inline(always)]
    pub fn summarize(&self, now: Tick) {
        if !self.is_summarized.load(Relaxed) {
            std::hint::cold_path();
            // SAFETY: the tick belongs to the globals, and is atomic.
            unsafe { self.summary.as_ref() }.inspect(|summary| summary.set(now));
            self.is_summarized.store(true, Relaxed);
        }
    }

    /// Asks for all that recomputing the node in `row` touches.
    #[inline(always)]
    pub fn prefetch_node(&self, row: usize) {
        self.prefetch_parent(row);
        prefetch_value(self.locals.wrapping_add(row));
        prefetch(self.ticks.wrapping_add(row));
    }

    /// Like [`prefetch_node`](Self::prefetch_node), if the same is done for the rows around it.
    #[inline(always)]
    pub fn prefetch_in_run(&self, row: usize) {
        prefetch(self.entities.wrapping_add(row));
        prefetch_start(self.locals.wrapping_add(row));
        prefetch_start(self.globals.wrapping_add(row));
        prefetch(self.ticks.wrapping_add(row));
    }

    /// Asks for what it takes to build on the node in `row`.
    #[inline(always)]
    pub fn prefetch_parent(&self, row: usize) {
        prefetch(self.entities.wrapping_add(row));
        prefetch_value(self.globals.wrapping_add(row));
    }

    /// Asks for what it takes to tell whether the node in `row` changed.
    #[inline(always)]
    pub fn prefetch_tick(&self, row: usize) {
        prefetch(self.entities.wrapping_add(row));
        prefetch(self.local_ticks.wrapping_add(row));
    }
}

/// Storage for [`Columns`] that is kept from pass to pass.
pub(crate) struct Tables<P: Propagate> {
    world: Option<WorldId>,
    /// By table id.
    pub(super) columns: Vec<Columns<P>>,
    /// The tables that have the local component.
    pub(super) with_local: Vec<TableId>,
}

impl<P: Propagate> Default for Tables<P> {
    fn default() -> Self {
        Self { world: None, columns: Vec::new(), with_local: Vec::new() }
    }
}

impl<P: Propagate> Tables<P> {
    pub(super) fn renew(&mut self, access: &Access<P>) {
        if self.world != Some(access.world.id()) {
            *self = Self { world: Some(access.world.id()), ..Self::default() };
        }
        // SAFETY: only the components that `access` covers are touched through this.
        let (tables, ids) = (unsafe { &access.world.storages().tables }, access.ids);
        for id in (self.columns.len()..tables.len()).map(TableId::from_usize) {
            let has = |component| tables[id].has_column(component);
            let kind = match (has(ids.local), has(ids.global)) {
                (false, _) => Kind::Folder,
                (true, false) => Kind::Ghost,
                _ if ids.modifiers().any(has) => Kind::Modified,
                _ if ids.links().any(has) => Kind::Linked,
                _ => Kind::Unlinked,
            };
            let has_overriding_link = ids.overriding_link.is_some_and(|link| has(link.id()));
            self.columns.push(Columns::without_rows(kind, has_overriding_link));
            self.with_local.extend((kind != Kind::Folder).then_some(id));
        }
        for &id in &self.with_local {
            let columns = &mut self.columns[id.as_usize()];
            *columns = columns
                .renewed(&tables[id], ids)
                .unwrap_or(Columns::without_rows(columns.kind, columns.has_overriding_link));
        }
    }

    pub fn bytes(&self) -> usize {
        bytes_of(&self.columns) + bytes_of(&self.with_local)
    }
}
