//! Reads one component of an entity and of each of its ancestors, straight from the tables.
//!
//! A query sets itself up anew for each entity that it is asked for, which takes longer than the read.

use std::marker::PhantomData;

use bevy_ecs::change_detection::Tick;
use bevy_ecs::component::ComponentId;
use bevy_ecs::entity::Entities;
use bevy_ecs::prelude::*;
use bevy_ecs::query::{FilteredAccess, QueryData, QueryEntityError, ReadOnlyQueryData};
use bevy_ecs::storage::{TableId, Tables};
use bevy_ecs::system::{
    ReadOnlySystemParam, SystemAccess, SystemMeta, SystemParam, SystemParamValidationError,
};
use bevy_ecs::world::unsafe_world_cell::UnsafeWorldCell;

use crate::Unfiltered;

/// Which entities a climb takes, by their components in tables.
#[derive(Clone, Copy)]
pub struct ClimbFilter {
    /// One that each must have.
    pub with: Option<ComponentId>,
    /// Those that none may have.
    pub without: [Option<ComponentId>; 5],
}

/// The right to read each `C` and each `ChildOf` of a world.
pub struct Climb<'w, C> {
    entities: &'w Entities,
    tables: &'w Tables,
    ids: [ComponentId; 2],
    component: PhantomData<&'w C>,
}

impl<'w, C: Component> Climb<'w, C> {
    /// `None` if the world has never had both components.
    #[inline]
    pub fn of(world: &'w World) -> Option<Self> {
        let ids = [world.component_id::<C>()?, world.component_id::<ChildOf>()?];
        Some(Self {
            entities: world.entities(),
            tables: &world.storages().tables,
            ids,
            component: PhantomData,
        })
    }

    /// Calls `each` with `entity` and then each ancestor, and its `C`. Returns whether it came to a root. It stops
    /// if `each` returns false, and at an entity that is gone, lacks a `C` or fails the `filter`.
    #[inline]
    pub fn run(
        &self,
        mut entity: Entity,
        filter: &ClimbFilter,
        mut each: impl FnMut(Entity, &'w C) -> bool,
    ) -> bool {
        let (mut table_id, mut values, mut links) = (None::<TableId>, &[][..], &[][..]);
        loop {
            let Ok(at) = self.entities.get_spawned(entity) else { return false };
            if table_id.replace(at.table_id) != Some(at.table_id) {
                let table = &self.tables[at.table_id];
                let has = |id| table.has_column(id);
                if !filter.with.is_none_or(has)
                    || filter.without.iter().any(|id| id.is_some_and(has))
                {
                    return false;
                }
                // SAFETY: the ids are those of these types in this world.
                unsafe {
                    values = table.get_data_slice_for::<C>(self.ids[0]).unwrap_or_default();
                    links = table.get_data_slice_for::<ChildOf>(self.ids[1]).unwrap_or_default();
                }
            }
            let row = at.table_row.index();
            // SAFETY: nothing writes either component while this is borrowed.
            let (value, link) = unsafe {
                (values.get(row).map(|it| &*it.get()), links.get(row).map(|it| &*it.get()))
            };
            match (value.is_some_and(|value| each(entity, value)), link) {
                (true, Some(link)) => entity = link.parent(),
                (is_taken, _) => return is_taken,
            }
        }
    }
}

/// A system parameter: a query of all entities for `D`, which may write `C`, and a [`Climb`] beside it.
pub struct ClimbingQuery<'w, 's, C, D: QueryData> {
    query: Query<'w, 's, D, Unfiltered>,
    climb: Climb<'w, C>,
}

impl<'w, 's, C, D: QueryData> ClimbingQuery<'w, 's, C, D> {
    /// The query, to read.
    pub fn query(&self) -> &Query<'w, 's, D, Unfiltered> {
        &self.query
    }

    /// The query's item for `entity`, to write.
    pub fn get_mut(&mut self, entity: Entity) -> Result<D::Item<'_, 's>, QueryEntityError> {
        self.query.get_mut(entity)
    }

    /// The climb, which ends before the query can write again.
    pub fn climb(&self) -> &Climb<'_, C> {
        &self.climb
    }
}

// SAFETY: `init_access` declares the query's access and the climb's reads, and panics if either conflicts with
// another parameter. The query writes only through `&mut self`, and the climb reads only through `&self`.
unsafe impl<C: Component, D: QueryData + 'static> SystemParam for ClimbingQuery<'_, '_, C, D> {
    type State = (QueryState<D, Unfiltered>, [ComponentId; 2]);
    type Item<'w, 's> = ClimbingQuery<'w, 's, C, D>;

    fn init_state(world: &mut World) -> Self::State {
        let ids = [world.register_component::<C>(), world.register_component::<ChildOf>()];
        (Query::<D, Unfiltered>::init_state(world), ids)
    }

    fn init_access(
        (query, ids): &Self::State,
        meta: &mut SystemMeta,
        all: &mut SystemAccess,
        world: &mut World,
    ) {
        let (mut reads, mut climb) = (FilteredAccess::matches_everything(), SystemAccess::None);
        ids.iter().for_each(|&id| reads.access_mut().add_read(id));
        let is_alone = climb.try_add(reads).is_ok() && all.is_compatible(&climb);
        // A conflict of the query comes with Bevy's advice, so it goes first.
        Query::<D, Unfiltered>::init_access(query, meta, all, world);
        assert!(
            is_alone,
            "a read of ancestors conflicts with another parameter of {}",
            meta.name()
        );
        all.extend(climb);
    }

    unsafe fn get_param<'w, 's>(
        (query, ids): &'s mut Self::State,
        meta: &SystemMeta,
        world: UnsafeWorldCell<'w>,
        now: Tick,
    ) -> Result<Self::Item<'w, 's>, SystemParamValidationError> {
        // SAFETY: the caller's promises cover the query. Only the declared components are read from the tables.
        let (query, tables) = unsafe {
            (Query::<D, Unfiltered>::get_param(query, meta, world, now)?, &world.storages().tables)
        };
        Ok(ClimbingQuery {
            query,
            climb: Climb { entities: world.entities(), tables, ids: *ids, component: PhantomData },
        })
    }
}

// SAFETY: it only reads the tables' lists of columns, and components, which are `Sync`.
unsafe impl<C: Component> Send for Climb<'_, C> {}
// SAFETY: as above.
unsafe impl<C: Component> Sync for Climb<'_, C> {}

// SAFETY: neither the climb nor such a query writes.
unsafe impl<C: Component, D: ReadOnlyQueryData + 'static> ReadOnlySystemParam
    for ClimbingQuery<'_, '_, C, D>
{
}
