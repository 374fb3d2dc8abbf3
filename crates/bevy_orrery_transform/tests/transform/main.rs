//! Transforms, against bevy_transform, plain recursion and results worked out by hand.

#[cfg(target_family = "wasm")]
#[macro_use]
extern crate orrery_testkit as wasm_bindgen_test;

mod cases;
mod kernels;
mod kinds;
mod methods;
mod mirrors;
mod moves;
mod properties;
mod refusals;
mod systems;
mod tree;

use bevy_ecs::prelude::*;
use bevy_orrery_transform::prelude::*;

const QUARTER: f32 = std::f32::consts::FRAC_PI_2;

fn at(x: f32, y: f32, z: f32) -> Transform {
    Transform::from_xyz(x, y, z)
}

fn scaled(x: f32, y: f32, z: f32) -> Transform {
    Transform::from_scale(Vec3::new(x, y, z))
}

fn about_z(degrees: f32) -> Quat {
    Quat::from_rotation_z(degrees.to_radians())
}

fn any_transform(seed: u64) -> Transform {
    let (translation, rotation, scale) = orrery_testkit::any_pose(seed);
    Transform { translation, rotation, scale }
}

/// Spawns each transform below the one before.
fn chain<T: Bundle, const N: usize>(world: &mut World, locals: [T; N]) -> [Entity; N] {
    let mut parent = None;
    locals.map(|local| {
        let mut node = world.spawn(local);
        if let Some(parent) = parent {
            node.insert(Parent(parent));
        }
        *parent.insert(node.id())
    })
}

/// The pose of `node` after a pass, which must be what was read before it.
#[track_caller]
fn pose(world: &mut World, node: Entity) -> Affine3A {
    let read = world.poses().current_global_transform(node).unwrap();
    bevy_orrery_propagate::propagate_world::<Transform>(world);
    assert_eq!(world.get(node), Some(&read));
    read.affine()
}

#[track_caller]
fn assert_near(found: impl Into<Vec3>, expected: impl Into<Vec3>) {
    let (found, expected) = (found.into(), expected.into());
    assert!(
        found.abs_diff_eq(expected, 1e-4 * expected.length().max(1.0)),
        "{found} for {expected}"
    );
}

#[track_caller]
fn assert_alike(found: Affine3A, expected: Affine3A) {
    let size = expected.to_cols_array().into_iter().fold(1.0, |size, x| x.abs().max(size));
    assert!(found.abs_diff_eq(expected, 1e-4 * size), "{found} for {expected}");
}
