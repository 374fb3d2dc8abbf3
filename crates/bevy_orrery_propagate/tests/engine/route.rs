//! The rule under test: a hash of the stops on the way down a chain of command.

use std::cell::Cell;

use bevy_ecs::prelude::*;
use bevy_orrery_propagate::{Folders, ModifierSet, Modifiers, Propagate, propagate_world};
use orrery_testkit::Subject;

#[derive(Component, Clone)]
#[relationship(relationship_target = Reports)]
pub struct Boss(pub Entity);

/// Despawning a boss leaves the reports alive.
#[derive(Component)]
#[relationship_target(relationship = Boss)]
pub struct Reports(Vec<Entity>);

#[derive(Component, Clone)]
#[require(Route)]
pub struct Stop(pub u64);

/// The stops from the root down, as decimal digits.
#[derive(Component, Clone, Debug, Default, PartialEq)]
#[component(summary_tick)]
pub struct Route(pub u64);

/// A modifier: it is added to the route.
#[derive(Component, Clone)]
pub struct Detour(pub u64);

pub struct Routing<const OPAQUE: bool = false>;

thread_local! {
    /// How many nodes this thread has computed.
    static COMPUTED: Cell<usize> = const { Cell::new(0) };
}

fn extend(route: Option<&Route>, stop: &Stop, detour: Option<&Detour>) -> Route {
    let before = route.map_or(0, |route| route.0.wrapping_mul(10) % 1_000_000_007);
    Route(before + stop.0 + detour.map_or(0, |detour| detour.0))
}

impl<const OPAQUE: bool> Propagate for Routing<OPAQUE> {
    type Link = Boss;
    type Local = Stop;
    type Global = Route;

    const FOLDERS: Folders = if OPAQUE { Folders::Opaque } else { Folders::Transparent };

    fn root(stop: &Stop) -> Route {
        COMPUTED.set(COMPUTED.get() + 1);
        extend(None, stop, None)
    }

    fn compose(route: &Route, stop: &Stop) -> Route {
        COMPUTED.set(COMPUTED.get() + 1);
        extend(Some(route), stop, None)
    }

    fn same(a: &Route, b: &Route) -> bool {
        a == b
    }

    fn modifiers(set: &mut ModifierSet) {
        set.add::<Detour>();
    }

    fn compose_modified(route: Option<&Route>, stop: &Stop, modifiers: Modifiers) -> Route {
        extend(route, stop, modifiers.get())
    }
}

impl<const OPAQUE: bool> Subject for Routing<OPAQUE> {
    type Rule = Self;

    fn local(seed: u64) -> Stop {
        Stop(seed % 7)
    }

    fn expected(parent: Option<&Route>, node: EntityRef) -> Route {
        extend(parent, node.get().unwrap(), node.get())
    }

    fn modify(node: &mut EntityWorldMut, seed: u64) {
        match node.get_mut::<Detour>() {
            Some(mut detour) if !seed.is_multiple_of(3) => detour.0 += 1,
            Some(_) => _ = node.remove::<Detour>(),
            None => _ = node.insert(Detour(seed % 5)),
        }
    }
}

/// Runs a pass, and returns how many nodes it computed. Small passes stay on this thread.
pub fn pass(world: &mut World) -> usize {
    COMPUTED.set(0);
    propagate_world::<Routing>(world);
    COMPUTED.get()
}

pub fn route(world: &World, node: Entity) -> u64 {
    world.get::<Route>(node).unwrap().0
}

pub fn set(world: &mut World, node: Entity, stop: u64) {
    world.get_mut::<Stop>(node).unwrap().0 = stop;
}

/// Spawns each stop below the one before.
pub fn chain<const N: usize>(world: &mut World, stops: [u64; N]) -> [Entity; N] {
    let mut boss = None;
    stops.map(|stop| {
        let mut node = world.spawn(Stop(stop));
        if let Some(boss) = boss {
            node.insert(Boss(boss));
        }
        *boss.insert(node.id())
    })
}
