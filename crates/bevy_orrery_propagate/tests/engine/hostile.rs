//! Rules that are safe Rust, but awkward for raw pointers.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use bevy_ecs::change_detection::CheckChangeTicks;
use bevy_ecs::prelude::*;
use bevy_orrery_propagate::testing::{Tuning, check, stats, tune};
use bevy_orrery_propagate::{Propagate, propagate_world};
use orrery_testkit::start_threads;

use crate::route::{chain, pass, route};

macro_rules! rule {
    ($local:ty => $global:ty, $root:expr, $compose:expr) => {
        impl Propagate for $local {
            type Link = ChildOf;
            type Local = $local;
            type Global = $global;

            fn root(local: &$local) -> $global {
                $root(local)
            }

            fn compose(parent: &$global, local: &$local) -> $global {
                $compose(parent, local)
            }

            fn same(a: &$global, b: &$global) -> bool {
                a == b
            }
        }
    };
}

/// A world in which small passes run on several threads.
fn threaded<P: Propagate>() -> World {
    start_threads();
    let mut world = World::new();
    tune::<P>(&mut world, Tuning::tiny(4));
    world
}

/// A word that holds a token, so that leaks and double drops show in the token's count.
#[derive(Component)]
#[require(Sentence)]
struct Word(&'static str, Arc<()>);

#[derive(Component, Default, PartialEq)]
struct Sentence(String, Option<Arc<()>>);

fn append(before: &str, Word(word, token): &Word) -> Sentence {
    assert!(*word != "boom", "a compose function that panics");
    Sentence(format!("{before}{word}"), Some(token.clone()))
}

rule!(Word => Sentence, |word| append("", word), |so_far: &Sentence, word| append(&so_far.0, word));

fn sentences(world: &mut World, token: &Arc<()>) -> (Entity, Vec<Entity>) {
    let top = world.spawn(Word("a", token.clone())).id();
    (top, (0..200).map(|_| world.spawn((Word("b", token.clone()), ChildOf(top))).id()).collect())
}

#[test]
fn values_that_own_memory_are_dropped_once() {
    let (mut world, token) = (threaded::<Word>(), Arc::new(()));
    let (top, leaves) = sentences(&mut world, &token);
    for word in ["x", "x", "y"] {
        world.get_mut::<Word>(top).unwrap().0 = word;
        propagate_world::<Word>(&mut world);
        assert_eq!(world.get::<Sentence>(leaves[199]).unwrap().0, format!("{word}b"));
        assert_eq!(Arc::strong_count(&token), 1 + 2 * 201);
    }
    drop(world);
    assert_eq!(Arc::strong_count(&token), 1);
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs unwinding")]
fn the_pass_after_a_panic_is_right() {
    let (mut world, token) = (threaded::<Word>(), Arc::new(()));
    let (top, leaves) = sentences(&mut world, &token);
    propagate_world::<Word>(&mut world);
    world.get_mut::<Word>(top).unwrap().0 = "c";
    world.get_mut::<Word>(leaves[100]).unwrap().0 = "boom";
    assert!(catch_unwind(AssertUnwindSafe(|| propagate_world::<Word>(&mut world))).is_err());
    world.get_mut::<Word>(leaves[100]).unwrap().0 = "b";
    propagate_world::<Word>(&mut world);
    assert!(leaves.iter().all(|&leaf| world.get::<Sentence>(leaf).unwrap().0 == "cb"));
    assert_eq!(Arc::strong_count(&token), 1 + 2 * 201);
    check::<Word>(&world).unwrap();
}

#[derive(Component)]
#[require(Depth)]
struct Step;

#[derive(Component, Default, PartialEq)]
#[repr(align(256))]
struct Depth(u32);

rule!(Step => Depth, |_| Depth(0), |above: &Depth, _| Depth(above.0 + 1));

#[derive(Component)]
#[require(Nothing)]
struct Void;

#[derive(Component, Default, PartialEq)]
struct Nothing;

rule!(Void => Nothing, |_| Nothing, |_, _| Nothing);

#[test]
fn values_may_have_no_size_or_a_large_alignment() {
    let mut world = threaded::<Step>();
    let top = world.spawn((Step, Void)).id();
    let leaf = (0..50).fold(top, |parent, _| world.spawn((Step, Void, ChildOf(parent))).id());
    propagate_world::<Step>(&mut world);
    propagate_world::<Void>(&mut world);
    assert_eq!(world.get::<Depth>(leaf).unwrap().0, 50);
    check::<Void>(&world).unwrap();
}

/// Its rule waits for a task, and so runs any other task of the pool meanwhile.
#[derive(Component)]
#[require(Depth)]
struct Delegating;

fn in_a_task(depth: u32) -> Depth {
    let pool = bevy_tasks::ComputeTaskPool::get();
    Depth(pool.scope(|scope| scope.spawn(async move { depth }))[0])
}

rule!(Delegating => Depth, |_| in_a_task(0), |above: &Depth, _| in_a_task(above.0 + 1));

#[test]
fn a_rule_may_use_the_compute_pool_itself() {
    let mut world = threaded::<Delegating>();
    let mut level: Vec<_> = (0..40).map(|_| world.spawn(Delegating).id()).collect();
    for _ in 0..20 {
        level.iter_mut().for_each(|node| *node = world.spawn((Delegating, ChildOf(*node))).id());
    }
    propagate_world::<Delegating>(&mut world);
    assert!(level.iter().all(|&leaf| world.get::<Depth>(leaf).unwrap().0 == 20));
}

#[derive(Component, PartialEq)]
struct Twin;

rule!(Twin => Twin, |_| Twin, |_, _| Twin);

#[test]
#[should_panic = "the global component cannot also be the local"]
fn one_component_cannot_be_both_local_and_global() {
    propagate_world::<Twin>(&mut World::new());
}

#[derive(Component)]
struct SelfModifying;

impl Propagate for SelfModifying {
    type Link = ChildOf;
    type Local = Self;
    type Global = Nothing;

    fn root(_: &Self) -> Nothing {
        Nothing
    }

    fn compose(_: &Nothing, _: &Self) -> Nothing {
        Nothing
    }

    fn same(_: &Nothing, _: &Nothing) -> bool {
        true
    }

    fn modifiers(set: &mut bevy_orrery_propagate::ModifierSet) {
        set.add::<Self>();
    }
}

#[test]
#[should_panic = "the local component cannot also be a modifier"]
fn the_local_cannot_be_a_modifier() {
    propagate_world::<SelfModifying>(&mut World::new());
}

#[test]
fn the_observers_are_harmless_after_the_world_is_cleared() {
    let mut world = threaded::<Step>();
    world.clear_entities();
    let top = world.spawn(Step).id();
    world.spawn((Step, ChildOf(top)));
    assert!(world.despawn(top));
}

#[test]
fn a_new_engine_takes_over_from_the_observers_of_the_old() {
    let mut world = World::new();
    world.spawn(Step);
    let counts = [(); 3].map(|()| {
        propagate_world::<Step>(&mut world);
        world.clear_resources();
        world.query::<&Observer>().iter(&world).count()
    });
    assert_eq!(counts, [5; 3]);
}

/// Read as a `CheckChangeTicks`, it says that the last pass is too long ago to be trusted.
#[derive(Event)]
#[repr(transparent)]
struct Score(u32);

#[test]
fn an_observer_that_is_carried_to_another_world_ignores_its_events() {
    let (mut home, mut abroad) = (World::new(), World::new());
    let key = home.register_event_key::<CheckChangeTicks>();
    assert_eq!(abroad.register_event_key::<Score>(), key);
    let ([node], _) = (chain(&mut abroad, [1]), chain(&mut home, [1]));
    assert_eq!([pass(&mut home), pass(&mut abroad)], [1, 1]);

    let mut observers = home.query::<&mut Observer>();
    let ours = observers.iter_mut(&mut home).find(|one| one.descriptor().event_keys() == [key]);
    abroad.spawn(std::mem::replace(&mut *ours.unwrap(), Observer::new(|_: On<Score>| {})));
    abroad.flush();
    abroad.trigger(Score(u32::MAX));
    assert_eq!((pass(&mut abroad), route(&abroad, node)), (0, 1));
}

#[test]
fn a_link_to_an_entity_that_was_never_spawned_waits_for_it() {
    let mut world = threaded::<Step>();
    let top = world.spawn(Step).id();
    let node = world.spawn((Step, ChildOf(top))).id();
    let later = (0..100_000).map(|_| world.entity_allocator().alloc()).last().unwrap();
    for parent in [Entity::PLACEHOLDER, later] {
        propagate_world::<Step>(&mut world);
        let skip = bevy_ecs::relationship::RelationshipHookMode::Skip;
        world.entity_mut(node).insert_with_relationship_hook_mode(ChildOf(parent), skip);
        propagate_world::<Step>(&mut world);
        assert_eq!(world.get::<Depth>(node).unwrap().0, 0);
        assert!(stats::<Step>(&world).bytes < 100_000);
    }
    world.spawn_at(later, (Step, ChildOf(top))).unwrap();
    propagate_world::<Step>(&mut world);
    assert_eq!(world.get::<Depth>(node).unwrap().0, 2);
    check::<Step>(&world).unwrap();
}
