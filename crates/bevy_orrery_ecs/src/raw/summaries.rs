//! Tells whether anything has written a component, with no look at its rows.

use std::marker::PhantomData;

use bevy_ecs::change_detection::Tick;
use bevy_ecs::component::{Component, ComponentId};
use bevy_ecs::storage::{TableId, Tables};
use bevy_ecs::system::{SystemAccess, SystemMeta, SystemParam, SystemParamValidationError};
use bevy_ecs::world::World;
use bevy_ecs::world::unsafe_world_cell::UnsafeWorldCell;

use crate::Window;

/// What [`Summaries`] keeps from run to run.
pub struct State {
    id: ComponentId,
    /// The tables that have the component, among the first `seen`.
    tables: Vec<TableId>,
    seen: usize,
}

/// A system parameter for the summary ticks of `C`. They mean little unless the system also reads `C`.
pub struct Summaries<'w, 's, C> {
    tables: &'w Tables,
    state: &'s State,
    component: PhantomData<C>,
}

impl<C> Summaries<'_, '_, C> {
    /// False if no `C` changed within `window`.
    pub fn may_have_changed(&self, window: Window) -> bool {
        let mut ticks =
            self.state.tables.iter().map(|&it| self.tables[it].get_summary_tick(self.state.id));
        ticks.any(|tick| tick.is_none_or(|tick| window.holds(tick.get())))
    }
}

// SAFETY: it reads which columns the tables have, which no system can change, and atomics.
unsafe impl<C: Component> SystemParam for Summaries<'_, '_, C> {
    type State = State;
    type Item<'w, 's> = Summaries<'w, 's, C>;

    fn init_state(world: &mut World) -> State {
        State { id: world.register_component::<C>(), tables: Vec::new(), seen: 0 }
    }

    fn init_access(_: &State, meta: &mut SystemMeta, all: &mut SystemAccess, _: &mut World) {
        let is_alone = all.try_add(bevy_ecs::query::FilteredAccess::matches_everything()).is_ok();
        assert!(is_alone, "summary ticks conflict with another parameter of {}", meta.name());
    }

    unsafe fn get_param<'w, 's>(
        state: &'s mut State,
        _: &SystemMeta,
        world: UnsafeWorldCell<'w>,
        _: Tick,
    ) -> Result<Summaries<'w, 's, C>, SystemParamValidationError> {
        // SAFETY: no component is touched through this.
        let tables = unsafe { &world.storages().tables };
        let new = (std::mem::replace(&mut state.seen, tables.len())..tables.len())
            .map(TableId::from_usize);
        state.tables.extend(new.filter(|&table| tables[table].has_column(state.id)));
        Ok(Summaries { tables, state, component: PhantomData })
    }
}

// SAFETY: it only reads the tables' lists of columns, and atomics.
unsafe impl<C: Component> Sync for Summaries<'_, '_, C> {}
