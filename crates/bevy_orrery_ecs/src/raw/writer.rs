//! Writes listed entities from many threads at once, which a query cannot do.

use std::any::TypeId;
use std::marker::PhantomData;

use bevy_ecs::change_detection::Tick;
use bevy_ecs::component::{Component, ComponentId, Mutable, StorageType};
use bevy_ecs::entity::Entities;
use bevy_ecs::query::FilteredAccess;
use bevy_ecs::storage::TableId;
use bevy_ecs::system::{SystemAccess, SystemMeta, SystemParam, SystemParamValidationError};
use bevy_ecs::world::World;
use bevy_ecs::world::unsafe_world_cell::UnsafeWorldCell;

use super::Column;
use super::prefetch::prefetch;
use crate::owners::{Owners, Target, Targets};

/// What a [`Writer`] keeps from run to run.
pub struct State<C> {
    id: ComponentId,
    /// By table id.
    columns: Vec<Column<C>>,
    /// The tables that have the component.
    tables: Vec<TableId>,
}

/// A system parameter that may write `C`, a component in tables, on disabled entities too.
pub struct Writer<'w, 's, C> {
    world: UnsafeWorldCell<'w>,
    state: &'s mut State<C>,
    now: Tick,
}

/// A [`Writer`] that many threads can use. Its columns are current.
pub struct SharedWriter<'a, C: Component> {
    columns: &'a [Column<C>],
    tables: &'a [TableId],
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
            columns.push(Column::default());
            tables.extend(all[table].has_column(*id).then_some(table));
        }
        for &table in &*tables {
            // SAFETY: `init_state` got the id for `C`, from this world.
            columns[table.as_usize()] = unsafe { Column::of(&all[table], *id) }.unwrap_or_default();
        }
        let (entities, now) = (self.world.entities(), self.now);
        SharedWriter { columns, tables, entities, owners, now, writer: PhantomData }
    }
}

impl<C: Component> Drop for SharedWriter<'_, C> {
    fn drop(&mut self) {
        // SAFETY: its columns are current.
        self.tables
            .iter()
            .for_each(|table| unsafe { self.columns[table.as_usize()].summarize(self.now) });
    }
}

impl<C: Component> SharedWriter<'_, C> {
    /// Calls `edit` with the position and the component of each target that has one and is still
    /// owned. If it returns true, the component is flagged as changed.
    ///
    /// Returns whether all are still owned.
    #[inline]
    pub fn write(
        &self,
        targets: &mut Targets,
        mut edit: impl FnMut(usize, &mut C) -> bool,
    ) -> bool {
        self.for_each_row(targets, |index, _, value| edit(index, value))
    }

    /// Like [`write`](Self::write), for the targets that have a `D` too. That is never flagged.
    ///
    /// Panics unless `other` writes another component of the same world, for the same owners.
    #[inline]
    pub fn write_with<D: Component>(
        &self,
        other: &SharedWriter<D>,
        targets: &mut Targets,
        mut edit: impl FnMut(usize, &mut C, &mut D) -> bool,
    ) -> bool {
        assert!(
            TypeId::of::<C>() != TypeId::of::<D>()
                && std::ptr::eq(self.entities, other.entities)
                && std::ptr::eq(self.owners, other.owners)
        );
        self.for_each_row(targets, |index, target, value| {
            let (column, row) = (other.columns.get(target.table as usize), target.row as usize);
            column.filter(|column| row < column.rows()).is_some_and(|column| {
                // SAFETY: it is the same row of the same table, which is ours as it is for `C`.
                edit(index, value, unsafe { &mut *column.value(row) })
            })
        })
    }

    #[inline(always)]
    fn for_each_row(
        &self,
        targets: &mut Targets,
        mut edit: impl FnMut(usize, &Target, &mut C) -> bool,
    ) -> bool {
        let (ticket, mut owns_all) = (targets.ticket(), true);
        for (index, target) in targets.list.iter_mut().enumerate() {
            if !self.owners.has(target.entity, ticket) {
                owns_all = false;
                continue;
            }
            let Some(column) = self.column(target).or_else(|| self.find_again(target)) else {
                continue;
            };
            // SAFETY: the row is in bounds, and is the entity's. The `Writer` is borrowed, so the
            // component is only written here, under these `Owners`. They give the entity to one
            // ticket, whose one holder is borrowed mutably.
            unsafe { column.edit(target.row as usize, self.now, |it| edit(index, target, it)) };
        }
        owns_all
    }

    /// Asks for the memory that [`write`](Self::write) will touch.
    #[inline]
    pub fn prefetch(&self, targets: &Targets) {
        self.prefetch_rows(targets, |_| {});
    }

    /// Asks for the memory that [`write_with`](Self::write_with) will touch, if that is no more than
    /// the first cache line of each `D`.
    #[inline]
    pub fn prefetch_with<D: Component>(&self, other: &SharedWriter<D>, targets: &Targets) {
        self.prefetch_rows(targets, |target| {
            if let Some(column) = other.columns.get(target.table as usize) {
                prefetch(column.value(target.row as usize));
            }
        });
    }

    #[inline(always)]
    fn prefetch_rows(&self, targets: &Targets, also: impl Fn(&Target)) {
        for target in &targets.list {
            self.owners.prefetch(target.entity);
            if let Some(column) = self.columns.get(target.table as usize) {
                let row = target.row as usize;
                prefetch(column.value(row));
                prefetch(column.entity(row));
                prefetch(column.tick(row));
                also(target);
            }
        }
    }

    /// The target's column, if the entity is where it was last seen.
    #[inline(always)]
    fn column(&self, target: &Target) -> Option<&Column<C>> {
        let (column, row) = (self.columns.get(target.table as usize)?, target.row as usize);
        // SAFETY: the row is in bounds, and no row moves while a system runs.
        (row < column.rows() && unsafe { *column.entity(row) } == target.entity).then_some(column)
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
