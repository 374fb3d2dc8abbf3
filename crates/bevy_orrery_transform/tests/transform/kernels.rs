//! Each kernel, under random edits and on awkward numbers, against the product of bevy_transform
//! or, in f64 and 2D, of glam.

use bevy_ecs::prelude::*;
use bevy_orrery_propagate::testing::{Tuning, tune};
use bevy_orrery_propagate::{Kernel, Propagate};
use bevy_orrery_transform::prelude::*;
use bevy_transform::components as bevy;
use glam::{Affine2, DAffine3};
use orrery_testkit::{
    Edit, Subject, checked_pass, for_all, kernels, play, script, tunings, wild_pose,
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

struct Wild64;

impl Subject for Wild64 {
    type Rule = Transform64;

    fn local(seed: u64) -> Transform64 {
        // A third has digits that no `f32` has.
        let local = Transform64::from(Wild::local(seed));
        let Transform64 { translation, rotation, scale } = local;
        let thirds = Transform64 {
            translation: translation / 3.0,
            rotation: rotation / 3.0,
            scale: scale / 3.0,
        };
        if seed.is_multiple_of(2) { local } else { thirds }
    }

    fn expected(parent: Option<&GlobalTransform64>, node: EntityRef) -> GlobalTransform64 {
        let &Transform64 { translation, rotation, scale } = node.get().unwrap();
        let local = DAffine3::from_scale_rotation_translation(scale, rotation, translation);
        parent.map_or(local, |parent| parent.affine() * local).into()
    }
}

struct Wild2d;

impl Subject for Wild2d {
    type Rule = Transform2d;

    fn local(seed: u64) -> Transform2d {
        let (translation, rotation, scale) = wild_pose(seed);
        let (layer, rotation) = (translation.z, rotation.z * 7.0);
        Transform2d {
            translation: translation.truncate(),
            rotation,
            scale: scale.truncate(),
            layer,
        }
    }

    fn expected(parent: Option<&GlobalTransform2d>, node: EntityRef) -> GlobalTransform2d {
        let &Transform2d { translation, rotation, scale, layer } = node.get().unwrap();
        let local = Affine2::from_scale_angle_translation(scale, rotation, translation);
        parent.map_or(GlobalTransform2d::new(local, layer), |parent| {
            GlobalTransform2d::new(parent.affine() * local, parent.layer() + layer)
        })
    }
}

type Local<S> = <<S as Subject>::Rule as Propagate>::Local;

/// Roots, chains and fans. Half get new values in each round: some the same, some the same but for
/// the sign of a zero, which `zero` sets, and some the same but for what `nudge` does.
fn awkward_values<S: Subject<Rule: Propagate<Link = Parent>>>(
    kernel: Kernel,
    zero: fn(&mut Local<S>, f32),
    nudge: fn(&mut Local<S>),
) {
    let mut world = World::new();
    tune::<S::Rule>(&mut world, Tuning { kernel, ..Tuning::default() });
    let mut nodes = Vec::new();
    for seed in 0..3000_usize {
        let mut node = world.spawn(S::local(seed as u64));
        if seed % 5 > 0 {
            node.insert(Parent(nodes[seed - 1 - seed / 5 % (seed % 5)]));
        }
        nodes.push(node.id());
    }
    for round in 0..6 {
        checked_pass::<S>(&mut world, &nodes);
        for (seed, &node) in (0..).zip(&nodes).skip(round % 2).step_by(2) {
            let mut local = world.get_mut::<Local<S>>(node).unwrap();
            match (seed / 2 + round as u64) % 4 {
                0 => *local = S::local(seed + 5000 * round as u64),
                1 => zero(&mut local, [0.0, -0.0][round / 2 % 2]),
                2 => nudge(&mut local),
                _ => local.set_changed(),
            }
        }
    }
}

fn random_edits<S: Subject>(kernel: Kernel, cases: u32) {
    for_all(cases, (tunings(kernel), script(Edit::ALL)), |(tuning, script)| {
        play::<S>(tuning, &script);
    });
}

#[test]
fn each_kernel_gives_bevys_bits() {
    for kernel in kernels() {
        random_edits::<Wild>(kernel, 100);
        random_edits::<Wild64>(kernel, 20);
        random_edits::<Wild2d>(kernel, 20);
        awkward_values::<Wild>(kernel, |l, zero| l.translation.z = zero, |l| l.scale.z += 1.0);
        awkward_values::<Wild64>(
            kernel,
            |l, zero| l.translation.z = zero.into(),
            |l| l.scale.z += 1.0,
        );
        awkward_values::<Wild2d>(kernel, |l, zero| l.translation.y = zero, |l| l.layer += 1.0);
    }
}
