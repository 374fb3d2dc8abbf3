//! Worlds that are very deep, or edited for very long.

use bevy_ecs::prelude::*;
use bevy_orrery_propagate::testing::{check, stats};
use bevy_tasks::ComputeTaskPool;
use orrery_testkit::start_threads;

use crate::route::{Boss, Routing, Stop, chain, pass, route, set};

#[test]
fn a_chain_a_million_deep_needs_no_stack() {
    let mut world = World::new();
    let top = world.spawn(Stop(0)).id();
    let leaf = (1..1_000_000).fold(top, |boss, _| world.spawn((Stop(0), Boss(boss))).id());
    let shifted = |stop| (1..1_000_000).fold(stop, |route: u64, _| route * 10 % 1_000_000_007);
    set(&mut world, top, 1);
    pass(&mut world);
    assert_eq!(route(&world, leaf), shifted(1));
    set(&mut world, top, 2);
    world.entity_mut(top).insert(Boss(leaf));
    pass(&mut world);
    assert_eq!(route(&world, leaf), shifted(1));
    world.entity_mut(top).remove::<Boss>();
    pass(&mut world);
    assert_eq!(route(&world, leaf), shifted(2));
}

#[test]
fn a_large_wave_has_jobs_for_every_thread_of_a_large_pool() {
    start_threads();
    let threads = ComputeTaskPool::get().thread_num();
    let mut world = World::new();
    let chains: Vec<_> = (0..1500).map(|_| chain(&mut world, [0; 68])).collect();
    for stop in 1..4 {
        chains.iter().for_each(|chain| set(&mut world, chain[0], stop));
        pass(&mut world);
        let jobs = stats::<Routing>(&world).jobs;
        assert!(jobs >= 4 * threads, "{jobs} jobs for {threads} threads");
        assert!(chains.iter().all(|chain| route(&world, chain[3]) == stop * 1000));
    }
}

#[test]
fn endless_relinking_does_not_grow_the_plan() {
    let mut world = World::new();
    let tops: Vec<_> = (0..200).map(|_| world.spawn(Stop(1)).id()).collect();
    let leaves: Vec<_> =
        (0..4000).map(|n| world.spawn((Stop(2), Boss(tops[n / 20]))).id()).collect();
    let mut churn = |frames: std::ops::Range<usize>| {
        for frame in frames {
            for edit in frame * 100..frame * 100 + 100 {
                let (leaf, top) = (leaves[edit * 7919 % 4000], tops[(edit % 199).pow(2) % 199]);
                world.entity_mut(leaf).insert(Boss(top));
            }
            pass(&mut world);
        }
        check::<Routing>(&world).unwrap();
        stats::<Routing>(&world)
    };
    let (early, late) = (churn(0..200), churn(200..1000));
    assert!(late.blocks <= 2 * 4200 / 256 + 4, "{late:?}");
    assert!(late.bytes < early.bytes * 5 / 4, "{early:?}, then {late:?}");
}
