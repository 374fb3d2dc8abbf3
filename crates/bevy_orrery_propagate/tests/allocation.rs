//! A pass with no structural edit allocates nothing.

#[cfg(target_family = "wasm")]
#[macro_use]
extern crate orrery_testkit as wasm_bindgen_test;

#[path = "engine/route.rs"]
mod route;

use bevy_ecs::prelude::*;
use bevy_orrery_propagate::propagate;
use bevy_orrery_propagate::testing::{Tuning, tune};
use route::{Detour, Routing, chain, pass, route, set};

#[test]
fn moving_nodes_allocates_nothing() {
    let mut world = World::new();
    // Bevy's task pool allocates for each task.
    tune::<Routing>(&mut world, Tuning { threads: 1, ..Tuning::default() });
    let chains: Vec<_> = (0..100).map(|_| chain(&mut world, [0; 300])).collect();
    world.entity_mut(chains[0][5]).insert(Detour(0));
    let mut system = IntoSystem::into_system(propagate::<Routing>);
    system.initialize(&mut world);
    pass(&mut world);
    let allocations = allocation_counter::measure(|| {
        for (stop, step) in [(1, 50), (2, 7), (3, 1)] {
            chains.iter().step_by(step).for_each(|chain| set(&mut world, chain[0], stop));
            system.run((), &mut world).unwrap();
        }
    });
    assert_eq!((allocations.count_total, route(&world, chains[99][2])), (0, 300));
}
