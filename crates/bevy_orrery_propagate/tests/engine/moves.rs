//! A pass hands on which nodes it moved.

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_orrery_ecs::{Watched, changed};
use bevy_orrery_propagate::internals::Moves;
use proptest::prelude::*;

use crate::route::{Boss, Route, Routing, Stop, chain, pass, set};

/// Holds what is handed on against a scan. Returns whether it came from the pass's list.
fn compare(moves: Moves<Routing>, routes: Watched<Route>) -> bool {
    let [found, wanted] = [moves.up_to(&routes, usize::MAX), changed(&routes)]
        .map(|rows| EntityHashSet::from_iter(rows.into_iter().map(|it| it.0)));
    assert_eq!(found, wanted);
    moves.listed().is_some()
}

#[test]
fn the_list_is_what_a_scan_finds_whoever_else_writes_and_however_often_a_pass_runs() {
    let listed = std::cell::Cell::new(0);
    orrery_testkit::for_all(20, prop::collection::vec((0..12_u8, 0..1200_usize), 80), |script| {
        let mut world = World::new();
        let mut nodes: Vec<_> = (0..300).flat_map(|_| chain(&mut world, [1, 2, 3])).collect();
        nodes.extend((0..300).map(|_| world.spawn(Stop(4)).id()));
        let compare = world.register_system(compare);
        for (edit, at) in script {
            match edit {
                0 => world.get_mut::<Route>(nodes[at]).unwrap().0 += 1,
                1 => _ = world.spawn((Stop(5), Boss(nodes[at]))),
                2 => nodes[at..].iter().for_each(|&node| set(&mut world, node, 6)),
                3 => _ = pass(&mut world),
                4 => _ = world.run_system(compare).unwrap(),
                _ => {
                    set(&mut world, nodes[at], edit.into());
                    pass(&mut world);
                    listed.set(listed.get() + usize::from(world.run_system(compare).unwrap()));
                }
            }
        }
    });
    assert!(listed.get() > 300, "only {} lists were used", listed.get());
}
