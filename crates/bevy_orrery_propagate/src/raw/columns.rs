//! Where the columns of each table are during one pass.

use std::cell::UnsafeCell;
use std::ptr::null;

use bevy_ecs::change_detection::Tick;
use bevy_ecs::storage::{Table, TableId};
use bevy_ecs::world::WorldId;

use super::Access;
use crate::lists::bytes_of;
use crate::plan::Kind;
use crate::rule::{Ids, Propagate};
use bevy_orrery_ecs::Column;
use bevy_orrery_ecs::prefetch::{prefetch, prefetch_start, prefetch_value};

/// The columns of one table. What a sweep reads is in the first cache line. Unless its nodes
/// [are written](Kind::is_written), it has no rows and the pointers are null.
#[repr(C, align(64))]
pub(super) struct Columns<P: Propagate> {
    pub globals: Column<P::Global>,
    pub locals: *const P::Local,
    pub local_ticks: *const Tick,
    /// Null if the table has no links, or they are in a sparse set.
    pub links: *const P::Link,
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
            globals: Column::default(),
            locals: null(),
            local_ticks: null(),
            links: null(),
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
                Column::of(table, ids.global)?,
            )
        };
        Some(Self {
            globals,
            links: links.map_or(null(), |links| start(links)),
            locals: start(locals),
            local_ticks: start(table.get_changed_ticks_slice_for(ids.local)?),

            kind: self.kind,
            has_overriding_link: self.has_overriding_link,
        })
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.globals.rows()
    }

    /// Asks for all that recomputing the node in `row` touches.
    #[inline(always)]
    pub fn prefetch_node(&self, row: usize) {
        self.prefetch_parent(row);
        prefetch_value(self.locals.wrapping_add(row));
        prefetch(self.globals.tick(row));
    }

    /// Like [`prefetch_node`](Self::prefetch_node) for the row that is `ahead` of `row`, if the same is done for
    /// the rows around it.
    #[inline(always)]
    pub fn prefetch_in_run(&self, row: usize, ahead: usize) {
        prefetch(self.globals.entity(row).wrapping_add(ahead));
        prefetch_start(self.locals.wrapping_add(row).wrapping_add(ahead));
        prefetch_start(self.globals.value(row).wrapping_add(ahead));
        prefetch(self.globals.tick(row).wrapping_add(ahead));
    }

    /// Asks for what it takes to build on the node in `row`.
    #[inline(always)]
    pub fn prefetch_parent(&self, row: usize) {
        prefetch(self.globals.entity(row));
        prefetch_value(self.globals.value(row));
    }

    /// Asks for what it takes to tell whether the node in `row` changed.
    #[inline(always)]
    pub fn prefetch_tick(&self, row: usize) {
        prefetch(self.globals.entity(row));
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
