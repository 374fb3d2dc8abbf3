//! A `Writer` stays sound, and writes only the right rows, whatever its lists of targets claim.

#[cfg(target_family = "wasm")]
#[macro_use]
extern crate orrery_testkit as wasm_bindgen_test;

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemState;
use bevy_orrery_ecs::{Owners, Targets, Writer};

#[derive(Component, Debug, PartialEq)]
struct Count(u32);

#[derive(Component)]
struct Marker;

fn claim(owners: &mut Owners, entities: &[Entity]) -> Targets {
    let mut targets = Targets::default();
    entities.iter().for_each(|&entity| owners.claim(&mut targets, entity));
    targets
}

/// Adds 1 to the count of each target. Returns whether all were still owned.
fn count_up(world: &mut World, owners: &Owners, targets: &mut Targets) -> bool {
    let mut state = SystemState::<Writer<Count>>::new(world);
    let mut writer = state.get_mut(world).unwrap();
    let shared = writer.share(owners);
    shared.prefetch(targets);
    shared.write(targets, |_, count| {
        count.0 += 1;
        true
    })
}

fn counts<const N: usize>(world: &World, entities: [Entity; N]) -> [Option<u32>; N] {
    entities.map(|entity| world.get::<Count>(entity).map(|count| count.0))
}

#[test]
fn only_the_last_list_to_claim_an_entity_writes_it() {
    let (mut world, mut owners) = (World::new(), Owners::default());
    let all = [(); 3].map(|()| world.spawn(Count(0)).id());
    let (mut first, mut second) = (claim(&mut owners, &all[..2]), claim(&mut owners, &all[1..]));
    assert!(!count_up(&mut world, &owners, &mut first));
    assert!(count_up(&mut world, &owners, &mut second));
    assert!(!count_up(&mut world, &Owners::default(), &mut second));
    assert_eq!(counts(&world, all), [Some(1); 3]);
}

#[test]
fn a_target_is_followed_to_its_new_row_and_no_stranger_is_written_in_its_old_one() {
    let (mut world, mut owners) = (World::new(), Owners::default());
    let all @ [gone, moved, bare, disabled, _] = [(); 5].map(|()| world.spawn(Count(0)).id());
    let mut targets = claim(&mut owners, &all);
    count_up(&mut world, &owners, &mut targets);

    world.despawn(gone);
    world.entity_mut(moved).insert(Marker);
    world.entity_mut(bare).remove::<Count>();
    world.entity_mut(disabled).insert(Disabled);
    let strangers = [(); 2].map(|()| world.spawn(Count(0)).id());
    count_up(&mut world, &owners, &mut targets);
    assert_eq!(counts(&world, all), [None, Some(2), None, Some(2), Some(2)]);
    assert_eq!(counts(&world, strangers), [Some(0); 2]);
}

#[test]
fn the_rows_of_a_larger_world_are_not_followed_in_a_smaller_one() {
    let (mut large, mut small, mut owners) = (World::new(), World::new(), Owners::default());
    let all: Vec<_> = large.spawn_batch((0..1000).map(|_| Count(0))).collect();
    let mut targets = claim(&mut owners, &all[500..]);
    count_up(&mut large, &owners, &mut targets);
    let lone = small.spawn(Count(0)).id();
    count_up(&mut small, &owners, &mut targets);
    assert_eq!(counts(&small, [lone]), [Some(0)]);
}

#[test]
#[should_panic = "conflicts"]
#[cfg_attr(target_family = "wasm", ignore = "needs unwinding")]
fn a_system_cannot_read_what_its_writer_writes() {
    SystemState::<(Query<&Count, With<Marker>>, Writer<Count>)>::new(&mut World::new());
}

#[test]
#[should_panic = "assertion failed"]
#[cfg_attr(target_family = "wasm", ignore = "needs unwinding")]
fn one_component_is_not_borrowed_twice() {
    let (mut world, mut owners) = (World::new(), Owners::default());
    let mut targets = claim(&mut owners, &[world.spawn(Count(0)).id()]);
    let mut state = SystemState::<Writer<Count>>::new(&mut world);
    let mut writer = state.get_mut(&mut world).unwrap();
    let shared = writer.share(&owners);
    shared.write_with(&shared, &mut targets, |_, _, _| true);
}
