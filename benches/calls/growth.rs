//! Calls that could take quadratic time, beside the same call on a smaller input.

use std::cell::LazyCell;
use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_orrery::prelude::*;
use orrery_bench::duel::Ratio::Costs;
use orrery_bench::duel::{ROUNDS, row, timed};
use orrery_bench::shapes::uniform;

use crate::models::{clip, frame, skinned};
use crate::trees::{names, spawn};

fn tenfold(name: &str, run: impl Fn(usize, &mut Vec<Duration>)) {
    row(&format!("{name}: 5,000, and 500"), 11, Costs(" times", Some(15.0)), |times| {
        [5000, 500].into_iter().zip(times).for_each(|(size, times)| run(size, times));
    });
}

fn playing(clip: Clip) -> ClipPlayer {
    let mut player = ClipPlayer::new([clip]);
    player.play(0).unwrap();
    player
}

pub fn rows() {
    tenfold("duplicate_subtree of a skin's joints", |size, times| {
        let mut world = World::new();
        let nodes = spawn(&mut world, &uniform(2, size), &names(size + 1));
        world.entity_mut(nodes[0]).insert(skinned(&nodes[1..], 3));
        timed(times, || world.duplicate_subtree(nodes[0]).unwrap());
    });
    tenfold("A visit of a chain of attachments", |size, times| {
        let mut world = World::new();
        let first = world.spawn(Transform::IDENTITY).id();
        (1..size).fold(first, |last, _| world.spawn((Transform::IDENTITY, AttachedTo(last))).id());
        assert_eq!(timed(times, || world.visit().count()), size);
    });
    for (name, is_chain) in
        [("Binding a rig that is one chain", true), ("Binding by the ends of paths", false)]
    {
        tenfold(name, |size, times| {
            let shape = Vec::from_iter(
                (0..size).map(|it| Some(it.checked_sub(1)? / if is_chain { 1 } else { 4 })),
            );
            let (mut world, names) = (World::new(), names(size));
            let top = spawn(&mut world, &shape, &names)[0];
            world.entity_mut(top).insert(playing(clip(&names)));
            timed(times, || frame(&mut world));
        });
    }

    // Both worlds have the same nodes, as each frame scans the ticks of all.
    let mut levels = LazyCell::new(|| {
        [0, 1].map(|player| {
            let shape = Vec::from_iter(
                (0..100_000_usize)
                    .map(|it| Some(usize::from((2..101).contains(&it))).filter(|_| it > 0)),
            );
            let (mut world, names) = (World::new(), names(shape.len()));
            let nodes = spawn(&mut world, &shape, &names);
            world.entity_mut(nodes[player]).insert(playing(clip(&names[1..10])));
            frame(&mut world);
            (world, nodes[2])
        })
    });
    row(
        "A node comes and goes below a player of 100,000, and of 100",
        ROUNDS,
        Costs(" times", Some(2.0)),
        |times| {
            for ((world, parent), times) in levels.iter_mut().zip(times) {
                timed(times, || {
                    let node = world
                        .spawn((Transform::IDENTITY, Name::new("spark"), Parent(*parent)))
                        .id();
                    frame(world);
                    world.despawn(node);
                    frame(world);
                });
            }
        },
    );
}
