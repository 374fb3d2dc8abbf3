//! Each kernel, under random edits and on awkward numbers, against bevy_transform's product.

use bevy_ecs::prelude::*;
use bevy_orrery_propagate::Kernel;
use bevy_orrery_propagate::internals::{Tuning, tune};
use bevy_orrery_transform::prelude::*;
use bevy_transform::components as bevy;
use orrery_testkit::{
    Edit, Subject, can_run, checked_pass, for_all, play, script, tunings, wild_pose,
};

struct Wild;

impl Subject for Wild {
    type Rule = Transform;

    fn local(seed: u64) -> Transform {
        let (translation, rotation, scale) = wild_pose(seed);
        Transform { translation, rotation, scale }
    }

    fn expected(parent: Option<&GlobalTransform>, node: EntityRef) -> GlobalTransform {
        let &Transform { translation, rotation, scale } = node.get().unwrap();
        let local = bevy::Transform { translation, rotation, scale };
        let parent = parent.map(|parent| bevy::GlobalTransform::from(parent.affine()));
        parent.map_or(local.into(), |parent| parent * local).affine().into()
    }
}

/// Enough nodes to fill a kernel's lanes: roots, chains and fans. Half get new values in each
/// round, some of them the same or the same but for the sign of a zero.
fn many_awkward_values(kernel: Kernel) {
    let mut world = World::new();
    tune::<Transform>(&mut world, Tuning { kernel, ..Tuning::default() });
    let mut nodes = Vec::new();
    for seed in 0..3000_usize {
        let mut node = world.spawn(Wild::local(seed as u64));
        if seed % 5 > 0 {
            node.insert(Parent(nodes[seed - 1 - seed / 5 % (seed % 5)]));
        }
        nodes.push(node.id());
    }
    for round in 0..6 {
        checked_pass::<Wild>(&mut world, &nodes);
        for (seed, &node) in (0..).zip(&nodes).skip(round % 2).step_by(2) {
            let mut local = world.get_mut::<Transform>(node).unwrap();
            match (seed / 2 + round as u64) % 4 {
                0 => *local = Wild::local(seed + 5000 * round as u64),
                1 => local.translation.z = [0.0, -0.0][round / 2 % 2],
                2 => local.scale.z += 1.0,
                _ => local.set_changed(),
            }
        }
    }
}

fn is_right_on(kernel: Kernel) {
    if can_run(kernel) {
        for_all(100, (tunings(kernel), script(Edit::ALL)), |(tuning, script)| {
            play::<Wild>(tuning, &script);
        });
        many_awkward_values(kernel);
    }
}

#[test]
fn the_portable_kernel_gives_bevys_bits() {
    is_right_on(Kernel::Portable);
}

#[test]
fn the_avx2_kernel_gives_bevys_bits() {
    is_right_on(Kernel::Avx2);
}

#[test]
fn the_avx512_kernel_gives_bevys_bits() {
    is_right_on(Kernel::Avx512);
}
