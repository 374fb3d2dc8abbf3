//! Scenes with many shared subtrees.

use bevy_ecs::prelude::*;
use bevy_orrery::prelude::*;
use fastrand::Rng;

use crate::field::{SIDE, anywhere, spawn_boxes};
use orrery_bench::duel::timed;

fn share_new(world: &mut World, bundle: impl Bundle) -> Shared {
    let root = world.spawn(bundle).id();
    world.share(root).expect("it was just spawned")
}

/// This many lamps, each a shared subtree with one use.
pub fn lamps(count: usize) -> World {
    let (mut world, mut rng) = (World::new(), Rng::with_seed(1));
    for _ in 0..count {
        let bulb = children![Light::new(LightKind::Point, 1.0)];
        let lamp = share_new(&mut world, (Shape::cuboid(1.0, 1.0, 1.0), bulb));
        world.spawn((
            Use::new(&lamp),
            Transform::from_translation(anywhere(&mut rng, Vec3::splat(SIDE))),
        ));
    }
    update_scene(&mut world);
    world
}

/// A shared building uses `parts` shared parts, and a tenth as many shared sites each use the
/// building. Times the calls of `set_use`, and the first update.
pub fn town(
    parts: usize,
    linking: &mut Vec<std::time::Duration>,
    updating: &mut Vec<std::time::Duration>,
) {
    let mut world = World::new();
    let building = share_new(&mut world, Transform::IDENTITY);
    let mut links = Vec::new();
    for _ in 0..parts {
        let part = share_new(&mut world, Shape::cuboid(1.0, 1.0, 1.0));
        links.push((world.spawn(Parent(building.root())).id(), part));
    }
    for _ in 0..parts / 10 {
        let site = share_new(&mut world, Transform::IDENTITY);
        world.spawn(Use::new(&site));
        links.push((site.root(), building.clone()));
    }
    let link = || links.iter().try_for_each(|(node, shared)| world.set_use(*node, shared));
    timed(linking, link).expect("there is no cycle");
    assert_eq!(timed(updating, || update_scene(&mut world).use_count(&building)), parts / 10);
}

/// The bytes of a world with a subtree of 1,000 nodes, and 10,000 of what `more` spawns.
pub fn bytes(more: impl Fn(&mut World, &Shared, Transform)) -> f64 {
    let (mut world, mut rng, mut kept) = (World::new(), Rng::with_seed(1), None);
    let usage = allocation_counter::measure(|| {
        let root = world.spawn(Transform::IDENTITY).id();
        spawn_boxes(&mut world, &mut rng, root, 999);
        let shared = kept.insert(world.share(root).expect("it was just spawned"));
        for _ in 0..10_000 {
            more(
                &mut world,
                shared,
                Transform::from_translation(anywhere(&mut rng, Vec3::splat(SIDE))),
            );
        }
        update_scene(&mut world);
    });
    usage.bytes_current as f64
}
