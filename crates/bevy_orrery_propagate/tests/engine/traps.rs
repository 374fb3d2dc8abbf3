//! The ways in which bevy_ecs can surprise code that works on its tables.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::relationship::RelationshipHookMode;
use bevy_ecs::resource::IsResource;
use bevy_ecs::schedule::{LogLevel, ScheduleBuildSettings};
use bevy_ecs::system::ScheduleSystem;
use bevy_orrery_propagate::propagate;
use bevy_orrery_propagate::testing::check;
use orrery_testkit::Hidden;

use crate::route::{Boss, Detour, Route, Routing, Stop, chain, pass, route, set};

fn may_run_beside_a_pass<M>(system: impl IntoScheduleConfigs<ScheduleSystem, M>) -> bool {
    let mut schedule = Schedule::default();
    let ambiguity_detection = LogLevel::Error;
    schedule
        .set_build_settings(ScheduleBuildSettings { ambiguity_detection, ..Default::default() });
    schedule.add_systems((propagate::<Routing>, system)).initialize(&mut World::new()).is_ok()
}

#[test]
fn the_scheduler_knows_that_a_pass_touches_disabled_entities() {
    assert!(!may_run_beside_a_pass(|_: Query<&mut Stop, With<Disabled>>| {}));
    assert!(!may_run_beside_a_pass(|_: Query<&Route, With<Disabled>>| {}));
    assert!(!may_run_beside_a_pass(|_: Query<&mut Detour, Without<Stop>>| {}));
}

#[test]
fn unrelated_systems_may_run_beside_a_pass() {
    assert!(may_run_beside_a_pass(|_: Query<(&Stop, &Boss, &mut Name)>| {}));
}

#[test]
fn a_sparse_disabling_component_hides_nothing() {
    let mut world = World::new();
    world.register_disabling_component::<Hidden>();
    let [top, middle, leaf] = chain(&mut world, [1, 2, 3]);
    world.entity_mut(middle).insert(Hidden);
    pass(&mut world);
    set(&mut world, top, 4);
    set(&mut world, middle, 5);
    pass(&mut world);
    assert_eq!(route(&world, leaf), 453);
}

#[test]
fn a_node_that_changed_while_it_was_disabled_is_flagged_when_it_is_enabled() {
    fn check<Off: Component + Clone>(off: Off, register: fn(&mut World)) {
        let mut world = World::new();
        let ([top, moved], [still]) = (chain(&mut world, [1, 2]), chain(&mut world, [3]));
        pass(&mut world);
        register(&mut world);
        let changed =
            |routes: Query<&Route, Changed<Route>>| routes.iter().map(|r| r.0).collect::<Vec<_>>();
        let changed = world.register_system(changed);
        let frame = |world: &mut World| {
            pass(world);
            world.run_system(changed).unwrap()
        };
        frame(&mut world);
        [moved, still].into_iter().for_each(|node| _ = world.entity_mut(node).insert(off.clone()));
        set(&mut world, top, 4);
        assert_eq!([frame(&mut world), frame(&mut world)], [vec![4], vec![]]);
        [moved, still].into_iter().for_each(|node| _ = world.entity_mut(node).remove::<Off>());
        assert_eq!([frame(&mut world), frame(&mut world)], [vec![42], vec![]]);
    }
    check(Disabled, |_| {});
    check(Hidden, World::register_disabling_component::<Hidden>);
}

#[test]
fn the_pass_of_a_users_rule_is_tied_to_no_thread() {
    let mut system = IntoSystem::into_system(propagate::<Routing>);
    system.initialize(&mut World::new());
    assert!(system.is_send());
}

#[test]
fn the_link_is_the_only_truth() {
    let mut world = World::new();
    let [first, child] = chain(&mut world, [1, 2]);
    let [second] = chain(&mut world, [3]);
    pass(&mut world);
    // Both lists of reports are now wrong.
    world
        .entity_mut(child)
        .insert_with_relationship_hook_mode(Boss(second), RelationshipHookMode::Skip);
    set(&mut world, first, 5);
    pass(&mut world);
    assert_eq!(route(&world, child), 32);
    // No event tells the child of this, and another entity takes the index.
    world.despawn(second);
    world.spawn_batch((0..1000).map(|_| Stop(7)));
    pass(&mut world);
    assert_eq!(route(&world, child), 2);
    check::<Routing>(&world).unwrap();
}

#[test]
fn despawning_everything_is_survived() {
    let mut world = World::new();
    let mut schedule = Schedule::default();
    schedule.add_systems(propagate::<Routing>);
    for round in 1..4 {
        let [top, middle, leaf] = chain(&mut world, [round, 2, 3]);
        schedule.run(&mut world);
        assert_eq!(route(&world, leaf), round * 100 + 23);
        world.entity_mut(leaf).insert(Boss(top));
        world.despawn(middle);
        schedule.run(&mut world);
        assert_eq!(route(&world, leaf), round * 10 + 3);
        if round == 2 {
            world.clear_resources();
        }
        let all = world.iter_entities().filter(|entity| !entity.contains::<IsResource>());
        let all: Vec<_> = all.map(|entity| entity.id()).collect();
        all.into_iter().for_each(|entity| _ = world.try_despawn(entity));
    }
}

#[test]
fn rows_may_move_without_notice() {
    let mut world = World::new();
    let [top] = chain(&mut world, [1]);
    let leaves: Vec<_> = (0..9).map(|stop| world.spawn((Stop(stop), Boss(top))).id()).collect();
    pass(&mut world);
    // The last row of the table takes the place of the first.
    world.entity_mut(leaves[0]).insert(Name::new("moved"));
    set(&mut world, top, 2);
    pass(&mut world);
    assert!(leaves.iter().map(|&leaf| route(&world, leaf)).eq(20..29));
}

#[test]
fn a_write_keeps_the_summary_tick_and_the_caller() {
    let mut world = World::new();
    let [top, leaf] = chain(&mut world, [1, 2]);
    let mut count = IntoSystem::into_system(|changed: Query<(), Changed<Route>>| changed.count());
    count.initialize(&mut world);
    pass(&mut world);
    assert_eq!(count.run((), &mut world).unwrap(), 2);
    assert_eq!(count.run((), &mut world).unwrap(), 0);
    set(&mut world, top, 3);
    pass(&mut world);
    assert_eq!(count.run((), &mut world).unwrap(), 2);
    let written = world.entity(leaf).get_ref::<Route>().unwrap();
    let table = &world.storages().tables[world.entity(leaf).location().table_id];
    let summary = table.get_summary_tick(world.component_id::<Route>().unwrap()).unwrap();
    assert_eq!(summary.get(), written.last_changed());
    written.changed_by().map(|caller| assert!(caller.file().contains("src/raw"), "{caller}"));
}

#[test]
fn two_worlds_do_not_mix() {
    let [mut first, mut second] = [World::new(), World::new()];
    second.spawn((Name::new("shifts every id"), Hidden));
    let [top, leaf] = chain(&mut first, [1, 2]);
    let [_, _, other] = chain(&mut second, [3, 4, 5]);
    assert_eq!([pass(&mut first), pass(&mut second)], [2, 3]);
    set(&mut first, top, 6);
    assert_eq!([pass(&mut second), pass(&mut first)], [0, 2]);
    assert_eq!([route(&first, leaf), route(&second, other)], [62, 345]);
}
