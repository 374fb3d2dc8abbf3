//! The right to run a pass, from the scheduler or from `&mut World`.

use std::marker::PhantomData;

use bevy_ecs::archetype::Archetypes;
use bevy_ecs::change_detection::Tick;
use bevy_ecs::component::ComponentId;
use bevy_ecs::entity::Entities;
use bevy_ecs::query::FilteredAccess;
use bevy_ecs::system::{
    BoxedSystem, SystemAccess, SystemMeta, SystemParam, SystemParamValidationError,
};
use bevy_ecs::world::World;
use bevy_ecs::world::unsafe_world_cell::UnsafeWorldCell;

use crate::engine::Engine;
use crate::rule::{Ids, Propagate};
use crate::watch;

/// A subtype of `P` can be another rule, with other components, so none may stand in for it.
type Invariant<P> = PhantomData<fn(P) -> P>;

/// While it lives, nothing else touches a global of `P` or writes its links, local or modifiers, on
/// any entity of `world`, and no row moves. `ids` are the ids of those components in `world`.
pub(crate) struct Access<'w, P> {
    pub(super) world: UnsafeWorldCell<'w>,
    pub(super) ids: &'w Ids,
    this_run: Tick,
    rule: Invariant<P>,
}

impl<'w, P> Access<'w, P> {
    pub fn this_run(&self) -> Tick {
        self.this_run
    }

    pub fn entities(&self) -> &'w Entities {
        self.world.entities()
    }

    pub fn archetypes(&self) -> &'w Archetypes {
        self.world.archetypes()
    }
}

/// The parameter of [`propagate`](crate::propagate).
///
/// A `Query` would not do. It leaves out disabled entities, and tells the scheduler so.
///
/// The pass of one rule cannot be run as another's:
///
/// ```compile_fail,E0308
/// # use bevy_orrery_propagate::{Propagate, internals::Pass};
/// fn confuse<'w, 's>(pass: Pass<'w, 's, Rule<for<'a> fn(&'a ())>>) -> Pass<'w, 's, Rule<fn(&'static ())>> {
///     pass
/// }
/// # use bevy_ecs::prelude::*;
/// # struct Rule<T>(T);
/// # impl<T: 'static> Propagate for Rule<T> {
/// #     type Link = ChildOf;
/// #     type Local = Name;
/// #     type Global = Children;
/// #     fn root(_: &Name) -> Children { Children::default() }
/// #     fn compose(_: &Children, name: &Name) -> Children { Self::root(name) }
/// #     fn same(_: &Children, _: &Children) -> bool { true }
/// # }
/// ```
pub struct Pass<'w, 's, P: Propagate> {
    world: UnsafeWorldCell<'w>,
    ids: &'s Ids,
    preparations: &'s mut [BoxedSystem],
    rule: Invariant<P>,
}

/// What a [`Pass`] keeps from run to run.
pub struct State {
    ids: Ids,
    engine: ComponentId,
    preparations: Vec<BoxedSystem>,
    /// That of the preparations.
    access: SystemAccess,
}

impl<P: Propagate> Pass<'_, '_, P> {
    pub(crate) fn run(self) {
        let Self { world, ids, preparations, rule } = self;
        for system in preparations {
            // SAFETY: a `Pass` has the access of each, and is on the thread that they need.
            // One whose parameters are not there has nothing to do.
            let _ = unsafe { system.run_unsafe((), world) };
        }
        let access = Access { world, ids, this_run: world.increment_change_tick(), rule };
        // SAFETY: a `Pass` has write access to this resource.
        match unsafe { world.get_resource_mut::<Engine<P>>() } {
            Some(mut engine) if engine.world == world.id() => engine.run(access),
            // The resource was despawned. It is back once commands are applied.
            _ => Engine::<P>::new(ids.clone(), world.id()).run(access),
        }
    }

    pub(crate) fn run_exclusive(world: &mut World) {
        let Some(engine) = world.get_resource::<Engine<P>>().filter(|e| e.world == world.id())
        else {
            return;
        };
        let ids = &engine.ids.clone();
        let world = world.as_unsafe_world_cell();
        Pass::<P> { world, ids, preparations: &mut [], rule: PhantomData }.run();
    }
}

// SAFETY: `init_access` declares all that `Pass::run` touches, with no filter, and panics on a
// conflict with another parameter of the same system.
unsafe impl<P: Propagate> SystemParam for Pass<'_, '_, P> {
    type State = State;
    type Item<'w, 's> = Pass<'w, 's, P>;

    fn init_state(world: &mut World) -> Self::State {
        watch::install::<P>(world);
        let engine = world.register_component::<Engine<P>>();
        let (mut preparations, mut access) = (P::preparations(), SystemAccess::None);
        preparations.iter_mut().for_each(|system| access.extend(system.initialize(world)));
        State { ids: Ids::register::<P>(world), engine, preparations, access }
    }

    fn init_access(
        State { ids, engine, preparations, access: prepared }: &State,
        meta: &mut SystemMeta,
        system: &mut SystemAccess,
        _: &mut World,
    ) {
        if P::STARTS_IN_PLACE || preparations.iter().any(|system| !system.is_send()) {
            meta.set_non_send();
        }
        let mut access = FilteredAccess::matches_everything();
        ids.inputs().chain(ids.links()).for_each(|id| access.access_mut().add_read(id));
        access.access_mut().add_write(ids.global);
        access.access_mut().add_write(*engine);
        assert!(
            system.is_compatible(prepared) && system.try_add(access).is_ok(),
            "the pass conflicts with another parameter of {}",
            meta.name()
        );
        system.extend(prepared.clone());
    }

    // The system is not flagged as deferred, so this adds no sync point: it runs at the next one.
    fn apply(state: &mut State, _: &SystemMeta, world: &mut World) {
        state.preparations.iter_mut().for_each(|system| system.apply_deferred(world));
        watch::after_pass::<P>(world);
    }

    unsafe fn get_param<'w, 's>(
        State { ids, preparations, .. }: &'s mut State,
        _: &SystemMeta,
        world: UnsafeWorldCell<'w>,
        _: Tick,
    ) -> Result<Pass<'w, 's, P>, SystemParamValidationError> {
        Ok(Pass { world, ids, preparations, rule: PhantomData })
    }
}
