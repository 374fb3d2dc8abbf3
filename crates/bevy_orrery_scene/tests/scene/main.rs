//! The scene, against plain loops and results worked out by hand.

#[cfg(target_family = "wasm")]
#[macro_use]
extern crate orrery_testkit as wasm_bindgen_test;

mod cameras;
mod manipulators;
mod overlaps;
mod pixels;
mod random;
mod rays;
mod shapes;
mod sharing;
mod skins;
mod switches;
mod upkeep;
mod uses;
mod worlds;

use bevy_ecs::prelude::*;
use bevy_orrery_scene::prelude::*;
use bevy_orrery_transform::prelude::*;

const BALL: Shape = Shape::Sphere { radius: 1.0 };
const WINDOW: Vec2 = Vec2::splat(800.0);

fn at(x: f32, y: f32, z: f32) -> Transform {
    Transform::from_xyz(x, y, z)
}

fn scaled(x: f32, y: f32, z: f32) -> Transform {
    Transform::from_scale(Vec3::new(x, y, z))
}

/// A ray along -Z, from 10 units in front of a point of the plane Z = 0.
fn towards(x: f32, y: f32) -> Ray {
    Ray::new(Vec3::new(x, y, 10.0), Vec3::NEG_Z)
}

fn pick(world: &mut World, ray: Ray) -> Option<Hit> {
    update_scene(world).pick(ray).unwrap()
}

/// A view of 90 degrees, from (0, 0, 10).
fn front() -> View {
    View::new(&Camera::perspective(90_f32.to_radians()), &at(0.0, 0.0, 10.0).into(), WINDOW)
        .unwrap()
}

/// A triangle around the origin that faces +Z.
fn triangle() -> Mesh {
    let corners = [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [0.0, 1.0, 0.0]];
    Mesh::new(corners.map(Vec3::from).into(), vec![[0, 1, 2]]).unwrap()
}

#[track_caller]
fn assert_near(found: impl Into<Vec3>, expected: impl Into<Vec3>) {
    let (found, expected) = (found.into(), expected.into());
    assert!(found.abs_diff_eq(expected, 1e-3), "{found} for {expected}");
}

#[track_caller]
fn assert_pixel(found: Option<Vec2>, expected: impl Into<Vec2>) {
    assert!(found.unwrap().abs_diff_eq(expected.into(), 0.02), "{found:?}");
}
