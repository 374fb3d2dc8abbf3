//! Picks and bounds of single shapes.

use bevy_ecs::prelude::*;
use bevy_orrery_scene::prelude::*;
use bevy_orrery_transform::prelude::*;

use crate::*;

#[test]
fn distances_are_in_the_world_and_normals_stay_at_right_angles() {
    let mut world = World::new();
    let ball = world.spawn((BALL, scaled(2.0, 2.0, 2.0))).id();
    let hit = pick(&mut world, Ray::new(Vec3::Z * 10.0, Vec3::NEG_Z * 5.0)).unwrap();
    assert_near(hit.point.with_x(hit.distance), [8.0, 0.0, 2.0]);
    world.entity_mut(ball).insert(scaled(2.0, 1.0, 1.0));
    let hit = pick(&mut world, Ray::new(Vec3::ZERO, Vec3::new(2.0, 1.0, 0.0))).unwrap();
    assert_near(hit.normal, [0.4472, 0.8944, 0.0]);
}

#[test]
fn hits_whose_distances_round_alike_are_still_in_order() {
    // The larger ball's box is met first, and its surface second.
    let mut world = World::new();
    let far = world.spawn((Shape::Sphere { radius: 5.0 }, at(3.0, 0.0, -3.01))).id();
    let near = world.spawn(BALL).id();
    let (index, ray) = (update_scene(&mut world), Ray::new(Vec3::Z * 1e6, Vec3::NEG_Z));
    let hits = index.pick_all(ray).unwrap();
    assert_eq!(hits[0].distance, hits[1].distance);
    assert_eq!([hits[0].path.node(), hits[1].path.node()], [near, far]);
    assert_eq!(index.pick(ray).unwrap().as_ref(), hits.first());
}

#[test]
fn one_mirror_flips_the_winding_and_two_do_not() {
    for (outer, flipped) in [(1.0, true), (-1.0, false)] {
        let mut world = World::new();
        world.spawn((
            scaled(1.0, outer, 1.0),
            children![(Shape::Mesh(triangle()), scaled(-1.0, 1.0, 1.0))],
        ));
        let hit = pick(&mut world, towards(0.0, 0.0)).unwrap();
        assert_eq!((hit.normal, hit.triangle), (Vec3::Z, Some(0)));
        assert_eq!(
            update_scene(&mut world).draw_list(&front()).unwrap().batches[0].flipped,
            flipped
        );
    }
}

#[test]
fn a_shape_that_is_flat_tiny_or_far_is_hit() {
    for (transform, distance) in [
        (scaled(1.0, 1.0, 0.0), 10.0),
        (scaled(1e-6, 1e-6, 1e-6), 10.0),
        (at(0.0, 0.0, -1e6), 1e6 + 9.0),
    ] {
        for shape in [Shape::cuboid(2.0, 2.0, 2.0), BALL] {
            let mut world = World::new();
            world.spawn((shape, transform));
            let hit = pick(&mut world, towards(1e-7, 2e-7)).unwrap();
            assert!((hit.distance - distance).abs() < 1e-3 && hit.normal.z.abs() > 0.9, "{hit:?}");
            assert_eq!(pick(&mut world, towards(1.1, 0.0)), None);
        }
    }
}

#[test]
fn what_is_not_finite_is_left_out_until_it_is_mended() {
    let mut world = World::new();
    let ball = world.spawn((BALL, at(f32::NAN, 0.0, 0.0))).id();
    world.spawn(Shape::Sphere { radius: f32::INFINITY });
    assert_eq!((update_scene(&mut world).bounds(), world.exact_bounds(None)), (None, Ok(None)));
    world.entity_mut(ball).insert(Transform::IDENTITY);
    assert!(pick(&mut world, towards(0.0, 0.0)).is_some());
    assert_eq!(pick(&mut world, Ray::new(Vec3::ZERO, Vec3::ZERO)), None);
}

/// The triangles of a simple shape are one description of it, and its equation is another.
#[test]
fn the_simple_shapes_agree_with_their_meshes_under_shear_and_mirror() {
    let shapes = [
        Shape::cuboid(1.0, 2.0, 3.0),
        BALL,
        Shape::Cylinder { radius: 1.0, height: 3.0 },
        Shape::Cone { radius: 1.5, height: 2.0 },
    ];
    for (shape, seed) in shapes.iter().flat_map(|shape| (0..100).map(move |seed| (shape, seed))) {
        let (translation, rotation, scale) = orrery_testkit::any_pose(seed);
        let pose =
            (Transform { translation, rotation, scale }, Shear { xy: 0.3, xz: 0.1, yz: -0.4 });
        let (mesh, size) = shape.mesh();
        let (mut solid, mut meshed) = (World::new(), World::new());
        solid.spawn((shape.clone(), pose));
        meshed.spawn((pose, children![(Shape::Mesh(mesh.clone()), Transform::from_scale(size))]));
        let [a, b] = [&solid, &meshed].map(|world| world.exact_bounds(None).unwrap().unwrap());
        assert!(
            a.min.abs_diff_eq(b.min, 0.02) && a.max.abs_diff_eq(b.max, 0.02),
            "{shape:?}: {a:?} {b:?}"
        );
        let aside = orrery_testkit::any_pose(seed + 100).0.normalize();
        for ray in [Ray::new(translation + aside * 20.0, -aside), Ray::new(translation, aside)] {
            let [a, b] = [&mut solid, &mut meshed].map(|world| pick(world, ray).unwrap());
            assert!((a.distance - b.distance).abs() < 0.02, "{shape:?}: {a:?} {b:?}");
            assert!(
                a.normal.dot(b.normal) > 0.8 && a.normal.dot(aside) > 0.0,
                "{shape:?}: {a:?} {b:?}"
            );
        }
    }
}

#[test]
fn a_mesh_is_checked_when_it_is_made() {
    let corners = || vec![Vec3::X, Vec3::Y, Vec3::Z];
    assert_eq!(Mesh::new(corners(), vec![]), Err(SceneError::EmptyMesh));
    let bad_index = SceneError::BadIndex { triangle: 1, vertex: 3, vertices: 3 };
    assert_eq!(Mesh::new(corners(), vec![[0, 1, 2], [0, 3, 1]]), Err(bad_index));
    assert_eq!(Mesh::new(vec![Vec3::X, Vec3::NAN], vec![[0, 0, 0]]), Err(SceneError::BadVertex(1)));
    let miscount = SceneError::WrongCount { what: "normals", found: 0, expected: 3 };
    assert_eq!(Mesh::new_smooth(corners(), vec![], vec![[0, 1, 2]]), Err(miscount));
}

#[test]
fn a_shape_is_left_out_while_it_lacks_what_it_requires() {
    fn take_and_return<C: Component>() {
        let mut world = World::new();
        let ball = world.spawn(BALL).id();
        let bounds = update_scene(&mut world).bounds();
        let part = world.entity_mut(ball).take::<C>().unwrap();
        assert_eq!(update_scene(&mut world).bounds(), None);
        world.entity_mut(ball).insert(part);
        assert_eq!(update_scene(&mut world).bounds().unwrap(), bounds.unwrap());
    }
    take_and_return::<GlobalTransform>();
    take_and_return::<bevy_orrery_scene::InheritedVisibility>();
}
