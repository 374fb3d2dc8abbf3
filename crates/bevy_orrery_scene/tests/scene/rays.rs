//! No ray slips through a surface, and the simple shapes are hit where they are.

use bevy_ecs::prelude::*;
use bevy_orrery_scene::prelude::*;
use bevy_orrery_transform::prelude::*;
use fastrand::Rng;

use crate::*;

const CAN: Shape = Shape::Cylinder { radius: 1.0, height: 2.0 };
const CONE: Shape = Shape::Cone { radius: 1.0, height: 2.0 };

fn any_direction(rng: &mut Rng) -> Vec3 {
    (Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 0.5).normalize()
}

/// `side` by `side` squares of two triangles each, with their corners at `place(column, row)`.
fn grid(side: u32, place: impl Fn(f32, f32) -> Vec3) -> Mesh {
    let stride = side + 1;
    let positions = (0..stride * stride).map(|n| place((n % stride) as f32, (n / stride) as f32));
    let corners = (0..side * side).map(|n| n / side * stride + n % side);
    let triangles =
        corners.flat_map(|a| [[a, a + stride, a + 1], [a + 1, a + stride, a + stride + 1]]);
    Mesh::new(positions.collect(), triangles.collect()).unwrap()
}

/// Every corner of a mesh, and two points of every edge.
fn seams(mesh: &Mesh) -> impl Iterator<Item = Vec3> {
    let edges = mesh.triangles().iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let edges = edges.map(|edge| edge.map(|vertex| mesh.positions()[vertex as usize]));
    edges.flat_map(|[from, to]| [0.0, 0.5, 0.3].map(|share| from.lerp(to, share)))
}

#[test]
fn a_ray_at_a_corner_or_an_edge_of_a_closed_mesh_hits_the_near_side() {
    let (ball, mut rng) = (BALL.mesh().0.clone(), Rng::with_seed(1));
    let (translation, rotation, scale) = orrery_testkit::any_pose(3);
    for pose in [Transform::IDENTITY, Transform { translation, rotation, scale }] {
        let mut world = World::new();
        world.spawn((Shape::Mesh(ball.clone()), pose));
        let index = update_scene(&mut world);
        for point in seams(&ball) {
            let (aim, origin) = (pose * point, pose * (point * 4.0 + any_direction(&mut rng)));
            let hit = index.pick(Ray::new(origin, aim - origin)).unwrap().unwrap();
            assert!(hit.point.distance(aim) < 1e-4, "{hit:?} for {aim}");
        }
    }
}

#[test]
fn a_floor_has_no_gaps_within_a_mesh_or_between_shapes() {
    let floor = grid(10, |x, z| Vec3::new(x * 10.0 - 50.0, 0.0, z * 10.0 - 50.0));
    let tile = Shape::Mesh(grid(1, |x, z| Vec3::new(x * 2.0 - 1.0, 0.0, z * 2.0 - 1.0)));
    let mut worlds = [(); 3].map(|()| World::new());
    worlds[0].spawn(Shape::Mesh(floor.clone()));
    for [x, z] in (0..100).map(|n| [n % 10, n / 10].map(|step| step as f32 * 10.0 - 45.0)) {
        worlds[1].spawn((tile.clone(), at(x, 0.0, z).with_scale(Vec3::splat(5.0))));
        worlds[2].spawn((Shape::cuboid(10.0, 2.0, 10.0), at(x, -1.0, z)));
    }
    for world in &mut worlds {
        let (index, eye) = (update_scene(world), Vec3::new(3.0, 20.0, 40.0));
        let hit = index.pick(Ray::new(eye, Vec3::new(-3.0, -20.0, 6.0))).unwrap().unwrap();
        assert!((hit.distance - 21.095).abs() < 1e-3);
        for point in seams(&floor).map(Vec3::round) {
            for origin in [eye, point + Vec3::Y * 7.0] {
                let hit = index.pick(Ray::new(origin, point - origin)).unwrap();
                assert!(hit.is_some_and(|hit| hit.point.distance(point) < 1e-4), "{point}");
            }
        }
    }
}

#[test]
fn the_round_shapes_are_hit_on_their_surface() {
    // How far outside a point is, by the shape's definition.
    type Outside = fn(Vec3) -> f32;
    let outside: [(Shape, Outside); 3] = [
        (BALL, |point| point.length() - 1.0),
        (CAN, |point| (point.with_y(0.0).length() - 1.0).max(point.y.abs() - 1.0)),
        (CONE, |point| (point.with_y(0.0).length() - (1.0 - point.y) / 2.0).max(-1.0 - point.y)),
    ];
    for (shape, outside) in outside {
        let (mut world, mut rng) = (World::new(), Rng::with_seed(2));
        world.spawn(shape);
        let index = update_scene(&mut world);
        for _ in 0..50_000 {
            let (aim, origin) =
                (any_direction(&mut rng) * rng.f32() * 1.4, any_direction(&mut rng) * 9.0);
            let Some(hit) = index.pick(Ray::new(origin, aim - origin)).unwrap() else {
                assert!(outside(aim) > -1e-5, "{origin} to {aim}");
                continue;
            };
            assert!(
                outside(hit.point).abs() < 1e-6 && hit.normal.dot(aim - origin) < 0.0,
                "{hit:?}"
            );
            assert!(outside(hit.point + hit.normal * 1e-3) > 0.9e-3, "{hit:?}");
        }
    }
}

#[test]
fn a_cone_is_hit_along_its_axis_and_parallel_to_its_side() {
    let mut world = World::new();
    world.spawn(CONE);
    for (origin, direction, point) in [
        ([0.0, 5.0, 0.0], [0.0, -1.0, 0.0], [0.0, 1.0, 0.0]),
        ([0.0, -5.0, 0.0], [0.0, 1.0, 0.0], [0.0, -1.0, 0.0]),
        ([0.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 1.0, 0.0]),
        ([-2.0, 4.0, 0.0], [1.0, -2.0, 0.0], [-0.25, 0.5, 0.0]),
        ([0.0, 0.0, 0.0], [-1.0, 2.0, 0.0], [-0.25, 0.5, 0.0]),
    ] {
        assert_near(
            pick(&mut world, Ray::new(origin.into(), direction.into())).unwrap().point,
            point,
        );
    }
    assert_eq!(
        pick(&mut world, Ray::new(Vec3::new(-2.0, 6.0, 0.0), Vec3::new(1.0, -2.0, 0.0))),
        None
    );
}

#[test]
fn a_flattened_shape_has_its_exact_outline() {
    let askew = Transform::from_rotation(Quat::from_rotation_x(0.7));
    let mut world = World::new();
    world.spawn((scaled(1.0, 1.0, 0.0), children![(BALL, askew)]));
    for (sin, cos) in (0..100).map(|step| (step as f32).sin_cos()) {
        let hits =
            [0.9999, 1.0001].map(|radius| pick(&mut world, towards(sin * radius, cos * radius)));
        assert_eq!(hits.map(|hit| hit.map(|hit| hit.normal)), [Some(Vec3::Z), None]);
    }
}

#[test]
fn a_mesh_with_moved_vertices_is_hit_as_a_new_one_is() {
    let wave =
        |time: f32| grid(20, move |x, z| Vec3::new(x + time, (x * z + time).sin() * time, z));
    let (mut bent, mut rng) = (wave(0.0), Rng::with_seed(3));
    for fresh in [1.0, 2.0, 9.0].map(wave) {
        let before = std::mem::replace(&mut bent, fresh.clone());
        bent = before.with_vertices(fresh.positions().to_vec(), None).unwrap();
        assert!(bent != before && bent.bounds() == fresh.bounds());
        let mut worlds = [(); 2].map(|()| World::new());
        worlds[0].spawn(Shape::Mesh(bent.clone()));
        worlds[1].spawn(Shape::Mesh(fresh.clone()));
        for _ in 0..200 {
            let ray = Ray::new(fresh.bounds().center(), any_direction(&mut rng));
            let [a, b] = worlds.each_mut().map(|world| pick(world, ray).map(|hit| hit.triangle));
            assert_eq!(a, b);
        }
    }
    let miscount = SceneError::WrongCount { what: "positions", found: 0, expected: 441 };
    assert_eq!(bent.with_vertices(vec![], None), Err(miscount));
    assert_eq!(bent.with_vertices(vec![Vec3::NAN; 441], None), Err(SceneError::BadVertex(0)));
}

#[test]
fn a_heap_of_triangles_is_hit_where_parry_hits_it() {
    use parry3d::query::RayCast;
    let mut rng = Rng::with_seed(4);
    let middles: Vec<_> = (0..700).map(|_| any_direction(&mut rng) * rng.f32() * 9.0).collect();
    let corners = middles.iter().map(|&middle| [(); 3].map(|()| middle + any_direction(&mut rng)));
    let corners: Vec<_> = corners.collect();
    let triangles = (0..700).map(|n| [3 * n, 3 * n + 1, 3 * n + 2]).collect();
    let mut world = World::new();
    world.spawn(Shape::Mesh(Mesh::new(corners.concat(), triangles).unwrap()));
    for _ in 0..500 {
        let (origin, direction) = (any_direction(&mut rng) * 5.0, any_direction(&mut rng));
        let ray = parry3d::query::Ray::new(origin, direction);
        let meet = |&[a, b, c]: &[Vec3; 3]| {
            parry3d::shape::Triangle::new(a, b, c).cast_local_ray(&ray, f32::MAX, false)
        };
        let hits =
            (0..).zip(&corners).filter_map(|(triangle, corners)| Some((triangle, meet(corners)?)));
        let expected = hits.min_by(|a, b| a.1.total_cmp(&b.1));
        let found = pick(&mut world, Ray::new(origin, direction));
        assert_eq!(found.as_ref().and_then(|hit| hit.triangle), expected.map(|hit| hit.0));
        assert!(found.zip(expected).is_none_or(|(a, b)| (a.distance - b.1).abs() < 1e-3));
    }
}

#[test]
fn limits_and_back_faces_choose_among_the_surfaces_on_a_ray() {
    use bevy_orrery_scene::RayCast;
    let cube = Shape::cuboid(2.0, 2.0, 2.0);
    for (shape, mirror) in [(cube.clone(), 1.0), (Shape::Mesh(cube.mesh().0.clone()), -1.0)] {
        let mut world = World::new();
        world.spawn((shape, scaled(mirror, 1.0, 2.0)));
        let all = RayCast::new(Ray::new(Vec3::new(0.1, 0.2, 10.0), Vec3::NEG_Z * 3.0));
        let fronts = all.with_back_faces(false);
        for (cast, distance) in [
            (fronts, Some(8.0)),
            (all.with_near(-5.0).with_far(8.5), Some(8.0)),
            (all.with_far(7.5), None),
            (all.with_near(8.5), Some(12.0)),
            (fronts.with_near(8.5), None),
            (all.with_near(8.5).with_far(11.5), None),
            (all.with_near(f32::NAN), None),
            (all.with_near(f32::INFINITY), None),
        ] {
            let hit = update_scene(&mut world).cast(cast).unwrap();
            assert_eq!(hit.map(|hit| hit.distance), distance, "{cast:?}");
        }
    }
}
