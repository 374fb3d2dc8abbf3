//! A burst of edits is found by a survey, and not by observers.

use bevy_ecs::prelude::*;
use bevy_orrery_propagate::propagate;
use bevy_orrery_propagate::testing::{check, stats};

use crate::route::{Boss, Route, Routing, Stop, chain, pass, route};

fn load_level(world: &mut World) -> Vec<Entity> {
    (0..5000).flat_map(|_| chain(world, [1, 2])).collect()
}

#[test]
fn the_edits_after_a_burst_are_found_and_no_other_node_is_computed() {
    let mut world = World::new();
    let ([_, written], [_, moved], [_, freed], [emptied, below]) = (
        chain(&mut world, [1, 2]),
        chain(&mut world, [3, 4]),
        chain(&mut world, [5, 6]),
        chain(&mut world, [7, 8]),
    );
    pass(&mut world);
    world.get_mut::<Route>(written).unwrap().0 = 99;
    let level = load_level(&mut world);
    let noted = stats::<Routing>(&world).journal;
    assert!(noted < 5000 && stats::<Routing>(&world).surveys);

    world.entity_mut(moved).insert(Boss(level[0]));
    world.entity_mut(freed).remove::<Boss>();
    world.entity_mut(emptied).remove::<Stop>();
    assert_eq!(pass(&mut world), 10_003);
    assert_eq!([written, moved, freed, below].map(|it| route(&world, it)), [99, 14, 6, 8]);
    check::<Routing>(&world).unwrap();
    assert!(!stats::<Routing>(&world).surveys);
}

#[test]
fn an_edit_between_a_pass_and_the_return_of_the_observers_is_found() {
    let mut world = World::new();
    let ([top], [_, leaf]) = (chain(&mut world, [1]), chain(&mut world, [2, 3]));
    let mut system = IntoSystem::into_system(propagate::<Routing>);
    system.initialize(&mut world);
    system.run((), &mut world).unwrap();
    load_level(&mut world);
    system.run_without_applying_deferred((), &mut world).unwrap();
    world.entity_mut(leaf).insert(Boss(top));
    system.apply_deferred(&mut world);
    system.run((), &mut world).unwrap();
    assert_eq!(route(&world, leaf), 13);
    assert!(!stats::<Routing>(&world).surveys);
}

#[test]
fn the_observers_stay_away_while_each_frame_has_a_burst() {
    let mut world = World::new();
    pass(&mut world);
    for _ in 0..3 {
        let level = load_level(&mut world);
        assert_eq!(pass(&mut world), 10_000);
        level.into_iter().for_each(|node| _ = world.despawn(node));
    }
    pass(&mut world);
    assert!(stats::<Routing>(&world).surveys);
    pass(&mut world);
    assert!(!stats::<Routing>(&world).surveys);
    check::<Routing>(&world).unwrap();
}

#[test]
fn edits_are_still_heard_after_batches_that_leave_their_commands_waiting() {
    let mut world = World::new();
    let nodes: Vec<_> = world.spawn_batch((0..5000).map(|_| ())).collect();
    pass(&mut world);
    world.insert_batch([(nodes[0], Stop(1))]);
    pass(&mut world);
    world.entity_mut(nodes[0]).remove::<Stop>();
    pass(&mut world);
    world.entity_mut(nodes[0]).insert(Stop(2));
    pass(&mut world);
    world.insert_batch(nodes[1..].iter().map(|&node| (node, (Stop(3), Boss(nodes[0])))));
    pass(&mut world);
    let late = world.spawn((Stop(4), Boss(nodes[1]))).id();
    pass(&mut world);
    assert_eq!(route(&world, late), 234);
    check::<Routing>(&world).unwrap();
}
