//! What a pass computes, and what it leaves alone.

use bevy_ecs::change_detection::{CHECK_TICK_THRESHOLD, MAX_CHANGE_AGE};
use bevy_ecs::prelude::*;
use bevy_orrery_propagate::propagate;
use bevy_orrery_propagate::testing::stats;
use orrery_testkit::warnings_of;

use crate::route::{Boss, Route, Routing, Stop, chain, pass, route, set};

#[test]
fn only_changed_nodes_and_those_below_are_computed() {
    let mut world = World::new();
    let [_, middle, _, leaf] = chain(&mut world, [1, 2, 3, 4]);
    let [other, _] = chain(&mut world, [5, 6]);
    assert_eq!(pass(&mut world), 6);
    assert_eq!(pass(&mut world), 0);
    set(&mut world, leaf, 9);
    assert_eq!(pass(&mut world), 1);
    set(&mut world, middle, 7);
    assert_eq!(pass(&mut world), 3);
    world.entity_mut(leaf).insert(Boss(other));
    assert_eq!((pass(&mut world), route(&world, leaf)), (1, 59));
    world.entity_mut(middle).insert(Name::new("in another table"));
    world.spawn((Stop(1), Boss(other)));
    assert_eq!(pass(&mut world), 1);
}

#[test]
fn a_pass_probes_while_most_nodes_change_and_computes_no_more_for_it() {
    let mut world = World::new();
    let chains: Vec<_> = (0..40).map(|_| chain(&mut world, [1; 50])).collect();
    pass(&mut world);
    let mut change = |chains: &[[Entity; 50]]| {
        chains.iter().flat_map(|chain| &chain[2..]).for_each(|&node| set(&mut world, node, 2));
        (pass(&mut world), stats::<Routing>(&world).probed)
    };
    assert_eq!(change(&chains), (40 * 48, true));
    assert_eq!(change(&chains[..1]), (48, false));
    assert_eq!(change(&[]), (0, false));
}

#[test]
fn a_foreign_write_stands_and_children_build_on_it() {
    let mut world = World::new();
    let [top, middle, leaf] = chain(&mut world, [1, 2, 3]);
    pass(&mut world);
    world.get_mut::<Route>(middle).unwrap().0 = 77;
    pass(&mut world);
    assert_eq!([route(&world, middle), route(&world, leaf)], [77, 123]);
    set(&mut world, leaf, 4);
    let newcomer = world.spawn((Stop(5), Boss(middle))).id();
    pass(&mut world);
    assert_eq!([middle, leaf, newcomer].map(|node| route(&world, node)), [77, 774, 775]);
    set(&mut world, top, 9);
    pass(&mut world);
    assert_eq!([route(&world, middle), route(&world, leaf)], [92, 924]);
}

#[test]
fn all_schedules_share_one_record_of_what_is_done() {
    let mut world = World::new();
    let [top, leaf] = chain(&mut world, [1, 2]);
    let mut schedules = [(); 2].map(|()| Schedule::default());
    for schedule in &mut schedules {
        schedule.add_systems(propagate::<Routing>).run(&mut world);
    }
    set(&mut world, top, 3);
    schedules[0].run(&mut world);
    assert_eq!(route(&world, leaf), 32);
    // If either of the others did the work again, this would not stand.
    world.get_mut::<Route>(leaf).unwrap().0 = 0;
    schedules[1].run(&mut world);
    assert_eq!((pass(&mut world), route(&world, leaf)), (0, 0));
}

#[test]
fn a_cycle_is_named_once_and_mends_when_broken() {
    let mut world = World::new();
    let [a, b, below] = chain(&mut world, [1, 2, 3]);
    let [free, leaf] = chain(&mut world, [4, 5]);
    pass(&mut world);
    world.entity_mut(a).insert((Boss(b), Name::new("a\n\u{1b}[2J")));
    let warnings = warnings_of(|| {
        for stop in 6..9 {
            set(&mut world, a, stop);
            set(&mut world, free, stop);
            pass(&mut world);
        }
    });
    let [warning] = &warnings[..] else { panic!("{warnings:?}") };
    assert!([a, b, below].iter().all(|node| warning.contains(&format!("{node}"))), "{warning}");
    assert!(warning.contains(r#""a\n\u{1b}[2J""#), "{warning}");
    assert_eq!([a, b, below, leaf].map(|node| route(&world, node)), [1, 12, 123, 85]);
    world.entity_mut(a).remove::<Boss>();
    pass(&mut world);
    assert_eq!(route(&world, below), 823);
}

#[test]
fn childless_folders_take_no_place_in_the_plan() {
    let mut world = World::new();
    let [top, _] = chain(&mut world, [1, 2]);
    world.spawn_batch((0..10_000).map(|_| Boss(top)));
    pass(&mut world);
    set(&mut world, top, 3);
    assert_eq!((pass(&mut world), stats::<Routing>(&world).blocks), (2, 1));
}

#[test]
fn the_journal_stays_bounded_while_no_pass_runs() {
    let mut world = World::new();
    let [a, b, leaf] = chain(&mut world, [1, 2, 3]);
    pass(&mut world);
    for boss in [a, b].into_iter().cycle().take(10_001) {
        world.entity_mut(leaf).insert(Boss(boss));
    }
    assert_eq!(stats::<Routing>(&world).journal, 1);
    pass(&mut world);
    assert_eq!(route(&world, leaf), 13);
}

/// Lets `ticks` pass, with the checks that an app makes meanwhile.
fn wait(world: &mut World, ticks: u32) {
    for tick in 0..ticks {
        world.increment_change_tick();
        if tick % (CHECK_TICK_THRESHOLD / 8) == 0 {
            world.check_change_ticks();
        }
    }
}

#[test]
#[ignore = "slow: counts through 2^33 ticks"]
fn ticks_may_wrap_around_with_and_without_passes() {
    let mut world = World::new();
    let [top, middle, leaf] = chain(&mut world, [1, 2, 3]);
    pass(&mut world);
    for stop in 0..9 {
        wait(&mut world, u32::MAX / 8);
        set(&mut world, middle, stop);
        assert_eq!((pass(&mut world), route(&world, leaf)), (2, 103 + stop * 10));
    }
    set(&mut world, top, 5);
    wait(&mut world, MAX_CHANGE_AGE + (u32::MAX - MAX_CHANGE_AGE) / 2);
    pass(&mut world);
    assert_eq!(route(&world, leaf), 583);
}
