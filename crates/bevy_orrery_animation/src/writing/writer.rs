//! The right to write one component on every entity.

use std::cell::UnsafeCell;
use std::marker::PhantomData;
use std::panic::Location;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bevy_ecs::change_detection::{AtomicTick, MaybeLocation, Tick};
use bevy_ecs::component::{Component, ComponentId, Mutable, StorageType};
use bevy_ecs::entity::{Entities, Entity};
use bevy_ecs::query::FilteredAccess;
use bevy_ecs::storage::{Table, TableId};
use bevy_ecs::system::{SystemAccess, SystemMeta, SystemParam, SystemParamValidationError};
use bevy_ecs::world::World;
use bevy_ecs::world::unsafe_world_cell::UnsafeWorldCell;
use bevy_orrery_propagate::internals::prefetch;

use super::owners::{Owners, Target, Targets};

/// Where one table keeps the component.
struct Column<C> {
    len: usize,
    entities: *const Entity,
    values: *mut C,
    ticks: *mut Tick,
    changed_by: MaybeLocation<*mut &'static Location<'static>>,
    summary: Option<*const AtomicTick>,
    /// Whether that tick has been set. To set it for each row would make the threads contend.
    is_summarized: AtomicBool,
}

// SAFETY: the pointers are only followed through a `SharedWriter`, for which they were just renewed.
// They lead to components, which are `Send`, and it gives each to one thread.
unsafe impl<C: Component> Send for Column<C> {}
// SAFETY: as above.
unsafe impl<C: Component> Sync for Column<C> {}

impl<C> Column<C> {
    /// # Safety
    ///
    /// `id` must be that of `C`.
    unsafe fn of(table: &Table, id: ComponentId) -> Option<Self> {
        fn start<T>(cells: &[UnsafeCell<T>]) -> *mut T {
            UnsafeCell::raw_get(cells.as_ptr())
        }
        Some(Self {
            len: table.entity_count() as usize,
            entities: table.entities().as_ptr(),
            // SAFETY: the caller promises the type. No value is read.
            values: start(unsafe { table.get_data_slice_for::<C>(id) }?),
            ticks: start(table.get_changed_ticks_slice_for(id)?),
            changed_by: table.get_changed_by_slice_for(id).transpose()?.map(start),
            summary: table.get_summary_tick(id).map(std::ptr::from_ref),
            is_summarized: false.into(),
        })
    }
}

/// What a [`Writer`] keeps from run to run.
pub struct State<C> {
    id: ComponentId,
    /// By table id.
    columns: Vec<Option<Column<C>>>,
    /// The tables that have the component.
    tables: Vec<TableId>,
}

/// A system parameter that may write `C`, a component in tables, on disabled entities too.
pub struct Writer<'w, 's, C> {
    world: UnsafeWorldCell<'w>,
    state: &'s mut State<C>,
    now: Tick,
}

/// A [`Writer`] that many threads can use.
pub struct SharedWriter<'a, C> {
    columns: &'a [Option<Column<C>>],
    entities: &'a Entities,
    owners: &'a Owners,
    now: Tick,
    writer: PhantomData<&'a mut C>,
}

impl<C: Component<Mutability = Mutable>> Writer<'_, '_, C> {
    /// Lets each list of targets write what `owners` gives it.
    pub fn share<'a>(&'a mut self, owners: &'a Owners) -> SharedWriter<'a, C> {
        let State { id, columns, tables } = self.state;
        // SAFETY: only `C` is touched through this.
        let all = unsafe { &self.world.storages().tables };
        for table in (columns.len()..all.len()).map(TableId::from_usize) {
            columns.push(None);
            tables.extend(all[table].has_column(*id).then_some(table));
        }
        for &table in &*tables {
            // SAFETY: `init_state` got the id for `C`, from this world.
            columns[table.as_usize()] = unsafe { Column::of(&all[table], *id) };
        }
        let (entities, now) = (self.world.entities(), self.now);
        SharedWriter { columns, entities, owners, now, writer: PhantomData }
    }
}

impl<C: Component> SharedWriter<'_, C> {
    /// Calls `edit` with the place and the component of each target that has one and is still
    /// owned. If it returns true, the component is flagged as changed.
    ///
    /// Returns whether all are still owned.
    #[inline]
    pub fn write(
        &self,
        targets: &mut Targets,
        mut edit: impl FnMut(usize, &mut C) -> bool,
    ) -> bool {
        let (ticket, mut owns_all) = (targets.ticket(), true);
        for (index, target) in targets.list.iter_mut().enumerate() {
            if !self.owners.gives(target.entity, ticket) {
                owns_all = false;
                continue;
            }
            let Some(column) = self.column(target).or_else(|| self.find_again(target)) else {
                continue;
            };
            let row = target.row as usize;
            // SAFETY: the row is in bounds, and is the entity's. The `Writer` is borrowed, so the
            // component is only written here, under these `Owners`. They give the entity to one
            // ticket, whose one holder is borrowed mutably. The tick and the location belong to the
            // component, and the summary tick is atomic.
            unsafe {
                if edit(index, &mut *column.values.add(row)) {
                    *column.ticks.add(row) = self.now;
                    let by = column.changed_by.zip(MaybeLocation::caller());
                    by.map(|(by, us)| *by.add(row) = us);
                    if C::HAS_SUMMARY_TICK && !column.is_summarized.load(Relaxed) {
                        column.summary.inspect(|summary| (**summary).set(self.now));
                        column.is_summarized.store(true, Relaxed);
                    }
                }
            }
        }
        owns_all
    }

    /// Asks for the memory that [`write`](Self::write) will touch. Call it before sampling.
    #[inline]
    pub fn prefetch(&self, targets: &Targets) {
        for target in &targets.list {
            self.owners.prefetch(target.entity);
            if let Some(Some(column)) = self.columns.get(target.table as usize) {
                let row = target.row as usize;
                prefetch(column.values.wrapping_add(row));
                prefetch(column.entities.wrapping_add(row));
                prefetch(column.ticks.wrapping_add(row));
            }
        }
    }

    /// The target's column, if the entity is where it was last seen.
    #[inline(always)]
    fn column(&self, target: &Target) -> Option<&Column<C>> {
        let (column, row) =
            (self.columns.get(target.table as usize)?.as_ref()?, target.row as usize);
        // SAFETY: the row is in bounds, and no row moves while a system runs.
        (row < column.len && unsafe { *column.entities.add(row) } == target.entity)
            .then_some(column)
    }

    #[cold]
    fn find_again(&self, target: &mut Target) -> Option<&Column<C>> {
        let location = self.entities.get_spawned(target.entity).ok()?;
        (target.table, target.row) = (location.table_id.as_u32(), location.table_row.index_u32());
        self.column(target)
    }
}

// SAFETY: `init_access` declares the write of `C` with no filter, and panics on a conflict with
// another parameter of the same system.
unsafe impl<C: Component<Mutability = Mutable>> SystemParam for Writer<'_, '_, C> {
    type State = State<C>;
    type Item<'w, 's> = Writer<'w, 's, C>;

    fn init_state(world: &mut World) -> State<C> {
        const { assert!(matches!(C::STORAGE_TYPE, StorageType::Table)) };
        State { id: world.register_component::<C>(), columns: Vec::new(), tables: Vec::new() }
    }

    fn init_access(state: &State<C>, meta: &mut SystemMeta, all: &mut SystemAccess, _: &mut World) {
        let mut access = FilteredAccess::matches_everything();
        access.access_mut().add_write(state.id);
        let is_alone = all.try_add(access).is_ok();
        assert!(is_alone, "a writer conflicts with another parameter of {}", meta.name());
    }

    unsafe fn get_param<'w, 's>(
        state: &'s mut State<C>,
        _: &SystemMeta,
        world: UnsafeWorldCell<'w>,
        now: Tick,
    ) -> Result<Writer<'w, 's, C>, SystemParamValidationError> {
        Ok(Writer { world, state, now })
    }
}
