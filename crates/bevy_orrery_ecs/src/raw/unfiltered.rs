//! A query filter that lets disabled entities through, as a pass does.

use bevy_ecs::archetype::Archetype;
use bevy_ecs::change_detection::Tick;
use bevy_ecs::component::{ComponentId, Components};
use bevy_ecs::entity::Entity;
use bevy_ecs::entity_disabling::DefaultQueryFilters;
use bevy_ecs::query::{
    ArchetypeFilter, FilteredAccess, FilteredAccessSet, QueryFilter, WorldQuery,
};
use bevy_ecs::storage::{Table, TableRow};
use bevy_ecs::world::World;
use bevy_ecs::world::unsafe_world_cell::UnsafeWorldCell;

/// `Allow<C>` for each disabling component `C` of the world, the user's own included.
pub struct Unfiltered;

// SAFETY: it fetches nothing and matches every archetype. Naming the disabling components keeps
// the default filters out of the query, and so out of the access that the scheduler is told of.
unsafe impl WorldQuery for Unfiltered {
    type Fetch<'w> = ();
    type State = Vec<ComponentId>;

    const IS_DENSE: bool = true;

    fn init_state(world: &mut World) -> Self::State {
        let filters = world.get_resource::<DefaultQueryFilters>();
        filters.into_iter().flat_map(DefaultQueryFilters::disabling_ids).collect()
    }

    fn update_component_access(disabling: &Self::State, access: &mut FilteredAccess) {
        disabling.iter().for_each(|&id| access.access_mut().add_archetypal(id));
    }

    fn get_state(_: &Components) -> Option<Self::State> {
        None
    }

    fn matches_component_set(_: &Self::State, _: &impl Fn(ComponentId) -> bool) -> bool {
        true
    }

    fn shrink_fetch<'long: 'short, 'short>((): Self::Fetch<'long>) -> Self::Fetch<'short> {}
    fn init_nested_access(
        _: &Self::State,
        _: Option<&str>,
        _: &mut FilteredAccessSet,
        _: UnsafeWorldCell,
    ) {
    }
    fn update_archetypes(_: &mut Self::State, _: UnsafeWorldCell) {}
    unsafe fn init_fetch(_: UnsafeWorldCell, _: &Self::State, _: Tick, _: Tick) {}
    unsafe fn set_archetype((): &mut (), _: &Self::State, _: &Archetype, _: &Table) {}
    unsafe fn set_table((): &mut (), _: &Self::State, _: &Table) {}
}

impl ArchetypeFilter for Unfiltered {}

// SAFETY: it reads nothing.
unsafe impl QueryFilter for Unfiltered {
    const IS_ARCHETYPAL: bool = true;

    unsafe fn filter_fetch(_: &Self::State, (): &mut (), _: Entity, _: TableRow) -> bool {
        true
    }
}
