//! Each manipulator keeps its promise about what stays under the pointer.

use bevy_orrery_scene::prelude::*;
use bevy_orrery_transform::prelude::*;

use crate::*;

const FROM: Vec2 = Vec2::new(300.0, 350.0);
const TO: Vec2 = Vec2::new(420.0, 290.0);

/// Views from above and aside, each with a point that it shows at [`FROM`].
fn views() -> [(View, Vec3); 2] {
    [Camera::perspective(0.9), Camera::orthographic(8.0)].map(|camera| {
        let view =
            View::new(&camera, &at(3.0, 4.0, 5.0).looking_at(Vec3::ZERO, Vec3::Y).into(), WINDOW)
                .unwrap();
        let ray = view.window_to_ray(FROM);
        (view, ray.origin + ray.direction * 6.0)
    })
}

#[test]
fn a_dragged_or_panned_point_follows_the_pointer() {
    for (view, point) in views() {
        let offset = manipulate::drag(&view, point, FROM, TO);
        assert_pixel(view.world_to_window(point + offset), TO);
        assert!(offset.dot(view.transform().forward()).abs() < 1e-5);
        assert_pixel(manipulate::pan(&view, point, FROM, TO).world_to_window(point), TO);
    }
}

#[test]
fn a_trackball_carries_its_surface_with_the_pointer_and_back() {
    let [_, (view, center)] = views();
    let surface = center + view.transform().back() * 200.0 * view.pixel_size_at(center);
    let turn = manipulate::trackball(&view, center, 200.0, FROM, TO);
    assert_pixel(view.world_to_window(center + turn * (surface - center)), TO);
    assert!(
        (manipulate::trackball(&view, center, 200.0, TO, FROM) * turn)
            .abs_diff_eq(Quat::IDENTITY, 1e-5)
    );
}

#[test]
fn an_orbit_or_a_dolly_keeps_its_pivot_on_its_pixel() {
    for (view, pivot) in views() {
        for to in [TO, Vec2::splat(1e4), Vec2::splat(-1e4)] {
            let orbited = manipulate::orbit(&view, pivot, FROM, to);
            assert_pixel(orbited.world_to_window(pivot), FROM);
            assert!(orbited.transform().right().y.abs() < 1e-5 && orbited.transform().up().y > 0.0);
        }
        let nearer = manipulate::dolly(&view, pivot, 2.0);
        assert_pixel(nearer.world_to_window(pivot), FROM);
        assert!((view.pixel_size_at(pivot) / nearer.pixel_size_at(pivot) - 2.0).abs() < 1e-4);
    }
}

#[test]
fn flying_turns_towards_the_pointer_and_steps_along_the_new_axes() {
    let flown =
        manipulate::fly(&front(), Vec2::ZERO, Vec2::X * 800.0, Vec3::NEG_Z * 2.0).transform();
    assert_near(flown.forward(), Vec3::X);
    assert_near(flown.translation, [2.0, 0.0, 10.0]);
}

#[test]
fn framing_shows_all_of_a_box_of_any_size() {
    for ((view, _), size) in views().into_iter().flat_map(|view| [(view, 1e-3), (view, 1e4)]) {
        let bounds = Aabb { min: Vec3::splat(size), max: Vec3::new(4.0, 2.0, 3.0) * size };
        let clip = manipulate::frame(&view, &bounds).clip_from_world(DepthRange::NegativeOneToOne);
        let corner = |n: u32| {
            Vec3::select(glam::BVec3::new(n & 1 > 0, n & 2 > 0, n & 4 > 0), bounds.min, bounds.max)
        };
        let seen = Aabb::around((0..8).map(|n| clip.project_point3(corner(n)))).unwrap();
        assert!(
            Aabb { min: Vec3::NEG_ONE, max: Vec3::ONE }.contains(&seen) && seen.size().x > 1.0,
            "{seen:?}"
        );
    }
}
