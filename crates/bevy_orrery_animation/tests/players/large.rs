//! A player on a large rig binds anew only for the edits that matter, and plays as if it did for all.

use bevy_ecs::prelude::*;
use bevy_orrery_animation::prelude::*;
use bevy_orrery_transform::prelude::*;
use fastrand::Rng;

const NAMES: [&str; 6] = ["door", "lamp", "hall", "rock", "tree", "bush"];

/// The translations of all nodes in each frame. With `always_binds`, the player is renamed in each.
fn play(seed: u64, always_binds: bool) -> Vec<Vec<Option<Vec3>>> {
    let (mut world, mut rng) = (World::new(), Rng::with_seed(seed));
    let track = |(path, x)| Track::new(path, [0.0], Values::Translation(vec![Vec3::X * x]));
    let tracks = [("door", 1.0), ("hall/lamp", 2.0), ("hall/rock/door", 3.0)].map(track);
    let mut player = ClipPlayer::new([Clip::new("level", tracks).unwrap()]);
    player.play(0).unwrap();
    let top = world.spawn((Transform::IDENTITY, Name::new("level"), player)).id();
    (0..100).for_each(|_| _ = world.spawn(Parent(top)));
    let mut nodes = vec![top, world.spawn(Transform::IDENTITY).id()];
    let frame = |_| {
        let name = Name::new(rng.choice(NAMES).unwrap());
        let (node, other) = (nodes[rng.usize(1..nodes.len())], nodes[rng.usize(..nodes.len()) / 2]);
        let other = if world.get_entity(other).is_ok() { other } else { top };
        match (rng.u8(..10), world.get_entity_mut(node)) {
            (0, Ok(node)) => node.despawn(),
            (1, Ok(mut node)) => _ = node.insert(name),
            (2, Ok(mut node)) => _ = node.remove::<Name>(),
            (3, Ok(mut node)) => _ = node.remove::<Parent>(),
            (4, Ok(mut node)) => _ = node.reparent_in_place(other),
            (5, Ok(mut node)) if node.contains::<ClipPlayer>() => _ = node.remove::<ClipPlayer>(),
            (5, Ok(mut node)) => _ = node.insert(ClipPlayer::new([])),
            _ => nodes.push(world.spawn((Transform::IDENTITY, name, Parent(other))).id()),
        }
        if always_binds {
            world.get_mut::<Name>(top).unwrap().set_changed();
        }
        animate(&mut world, 0.1);
        bevy_orrery_propagate::propagate_world::<Transform>(&mut world);
        nodes.iter().map(|&it| world.get::<Transform>(it).map(|it| it.translation)).collect()
    };
    (0..80).map(frame).collect()
}

#[test]
fn a_large_rig_misses_no_edit() {
    let moved = std::cell::Cell::new(0);
    orrery_testkit::for_all(100, 0..u64::MAX, |seed| {
        let frames = play(seed, false);
        assert!(frames == play(seed, true));
        moved.set(moved.get() + usize::from(frames[79].iter().flatten().any(|it| it.x > 0.0)));
    });
    assert!(moved.get() > 30, "only {} rigs were played", moved.get());
}
