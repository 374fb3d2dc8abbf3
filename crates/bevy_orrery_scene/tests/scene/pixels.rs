//! Rectangles, and picks with a radius.

use bevy_orrery_scene::query::*;
use bevy_orrery_scene::{StrokeKind, Strokes};
use fastrand::Rng;
use orrery_testkit::{any_pose, for_all};
use parry3d::shape::SupportMap;
use proptest::prelude::any;

use crate::overlaps::{Piece, dot, heap, is_within};
use crate::*;

const FACET: f32 = 0.6;
const MIDDLE: Vec2 = Vec2::splat(400.0);

struct Hull(Vec<Vec3>);

impl SupportMap for Hull {
    fn local_support_point(&self, direction: Vec3) -> Vec3 {
        *self.0.iter().max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction))).unwrap()
    }
}

/// What `view` shows within the outline of these pixels, up to a depth of 40.
fn frustum(view: &View, pixels: impl IntoIterator<Item = Vec2>) -> [Piece; 1] {
    let ends = pixels.into_iter().flat_map(|pixel| {
        let ray = view.window_to_ray(pixel);
        [
            ray.origin,
            ray.origin + ray.direction * 40.0 / ray.direction.dot(view.transform().forward()),
        ]
    });
    [Piece(Box::new(Hull(ends.collect())), Affine3A::IDENTITY)]
}

/// It has the heap in front of it, and a viewport that is not the window.
fn any_view(rng: &mut Rng) -> View {
    let camera = if rng.bool() { Camera::perspective(0.9) } else { Camera::orthographic(14.0) };
    let camera = camera.with_viewport(Vec2::new(30.0, 70.0), Vec2::new(700.0, 500.0));
    let place = any_pose(rng.u64(..)).0.normalize() * 20.0;
    let pose = Transform::from_translation(place).looking_to(-place, Vec3::Y);
    View::new(&camera, &pose.into(), WINDOW).unwrap()
}

fn any_pixel(rng: &mut Rng) -> Vec2 {
    Vec2::new(180.0 + rng.f32() * 400.0, 120.0 + rng.f32() * 400.0)
}

/// The triangles of an occurrence on screen. Those of a round shape fall short by up to [`FACET`].
fn projected(world: &World, view: &View, path: &NodePath) -> Vec<[Vec2; 3]> {
    let (mesh, scale) = world.get::<Shape>(path.node()).unwrap().mesh();
    let pose = world.occurrence_transform(path).unwrap();
    let pixel = |&point| view.world_to_window(pose.transform_point(point * scale)).unwrap();
    let pixels: Vec<_> = mesh.positions().iter().map(pixel).collect();
    mesh.triangles().iter().map(|it| it.map(|vertex| pixels[vertex as usize])).collect()
}

#[test]
fn a_rectangle_holds_what_is_projected_into_it() {
    for_all(30, any::<u64>(), |seed| {
        let (mut world, rng) = (World::new(), &mut Rng::with_seed(seed));
        let (all, index) = (heap(&mut world, rng), world.resource::<SceneIndex>());
        let (view, [a, b]) = (any_view(rng), [(); 2].map(|()| any_pixel(rng)));
        let [touching, enclosed] = [Coverage::Touching, Coverage::Enclosed]
            .map(|coverage| index.in_rectangle(&view, [a, b], coverage, |_| true).unwrap());
        let frustum = frustum(&view, [a, a.with_x(b.x), b, b.with_x(a.x)]);
        for (path, pieces) in &all {
            assert_ne!(is_within(pieces, &frustum, 0.0), Some(!touching.contains(path)));
            let depth = |&pixel: &Vec2| (pixel - a.min(b)).min(a.max(b) - pixel).min_element();
            let corners = projected(&world, &view, path).into_flattened();
            let depth = corners.iter().map(depth).fold(f32::INFINITY, f32::min);
            assert!(depth.abs() < FACET || enclosed.contains(path) == (depth > 0.0));
        }
    });
}

#[test]
fn a_pick_with_a_radius_finds_the_projected_outline() {
    for_all(15, any::<u64>(), |seed| {
        let (mut world, rng) = (World::new(), &mut Rng::with_seed(seed));
        let (all, index) = (heap(&mut world, rng), world.resource::<SceneIndex>());
        let (view, pixel) = (any_view(rng), any_pixel(rng));
        let gap = |[a, b, c]: [Vec2; 3]| {
            let edges = [[a, b], [b, c], [c, a]].map(|[from, to]| (to - from, pixel - from));
            let sides = Vec3::from(edges.map(|(edge, offset)| edge.perp_dot(offset)));
            let gaps = edges.map(|(edge, offset)| {
                let share = offset.dot(edge) / edge.length_squared().max(1e-9);
                offset.distance(edge * share.clamp(0.0, 1.0))
            });
            let is_inside = sides.min_element() > 0.0 || sides.max_element() < 0.0;
            if is_inside { 0.0 } else { Vec3::from(gaps).min_element() }
        };
        for (path, pieces) in &all {
            let expected = projected(&world, &view, path).into_iter().map(gap).fold(1e9, f32::min);
            match index.pick_near_pixel(&view, pixel, 100.0, |it| it == path).unwrap() {
                Some(hit) => {
                    assert!((expected - FACET..expected + 0.01).contains(&hit.pixels));
                    let seen = view.world_to_window(hit.point).unwrap();
                    assert!((seen.distance(pixel) - hit.pixels).abs() < 0.02);
                    let along = view.window_to_ray(seen).origin.distance(hit.point);
                    assert!((along - hit.distance).abs() < 1e-3);
                    assert_ne!(is_within(pieces, &dot(hit.point), 0.0), Some(false));
                }
                None => assert!(expected > 99.99),
            }
        }
    });
}

fn strokes(kind: StrokeKind, points: &[[f32; 3]]) -> Strokes {
    let (positions, indices) = (points.iter().map(|&it| it.into()), 0..points.len() as u32);
    Strokes::new(kind, positions.collect(), indices.collect(), Default::default()).unwrap()
}

fn near(world: &mut World, pixel: Vec2, radius: f32) -> Option<PixelHit> {
    update_scene(world).pick_near_pixel(&front(), pixel, radius, |_| true).unwrap()
}

#[test]
fn points_and_lines_are_picked_within_a_circle() {
    let mut world = World::new();
    // A unit is 40 pixels at z = 0. The line starts behind the camera.
    let points = world.spawn(strokes(StrokeKind::Points, &[[5.0, 5.0, 0.0], [0.1, 0.1, 0.0]])).id();
    let line = world.spawn(strokes(StrokeKind::Lines, &[[2.0, 0.0, 50.0], [2.0, 0.0, -50.0]])).id();
    assert_eq!(near(&mut world, MIDDLE, 5.6), None);
    let hit = near(&mut world, MIDDLE, 5.7).unwrap();
    assert_eq!((hit.path.node(), hit.stroke), (points, Some(1)));
    let hit = near(&mut world, MIDDLE + Vec2::new(160.0, 3.0), 4.0).unwrap();
    assert_eq!((hit.path.node(), hit.pixels.round()), (line, 3.0));
    assert_near(hit.point, [2.0, 0.0, 5.0]);
    assert_eq!(near(&mut world, MIDDLE - Vec2::X * 160.0, 4.0), None);

    let (index, corners) = (update_scene(&mut world), [Vec2::splat(-5000.0), Vec2::splat(5000.0)]);
    assert_eq!(
        index.in_rectangle(&front(), corners, Coverage::Enclosed, |_| true).unwrap(),
        [points.into()]
    );
    assert_eq!(
        index.in_rectangle(&front(), corners, Coverage::Touching, |_| true).unwrap().len(),
        2
    );
}

#[test]
fn a_line_on_a_face_wins_and_one_behind_it_does_not() {
    let mut world = World::new();
    let slope = Transform::from_rotation(Quat::from_rotation_x(-1.4));
    let floor = world.spawn((Shape::Mesh(triangle()), slope.with_scale(Vec3::splat(9.0)))).id();
    let line = world.spawn(strokes(StrokeKind::Lines, &[[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0]])).id();
    let picked = |world: &mut World, y| near(world, MIDDLE + Vec2::Y * y, 5.0).unwrap().path.node();
    assert_eq!([-4.0, 4.0, 6.0].map(|y| picked(&mut world, y)), [line, line, floor]);
    world.entity_mut(line).insert(at(0.0, 0.0, -1.0));
    assert_eq!(picked(&mut world, 0.0), floor);
}

#[test]
fn a_speck_before_a_wall_wins_and_the_next_tile_does_not() {
    let mut world = World::new();
    let tile = Shape::cuboid(4.0, 4.0, 0.1);
    let [left, _] =
        [at(-2.0, 0.0, 0.0), at(2.0, 0.0, 0.01)].map(|it| world.spawn((tile.clone(), it)).id());
    let picked =
        |world: &mut World, radius| near(world, MIDDLE - Vec2::X, radius).unwrap().path.node();
    assert_eq!(picked(&mut world, 5.0), left);
    let speck = world.spawn((Shape::Sphere { radius: 0.01 }, at(0.0, 0.05, 3.0))).id();
    assert_eq!([picked(&mut world, 5.0), picked(&mut world, 1.0)], [speck, left]);
}

#[test]
fn the_next_tile_of_a_floor_that_slopes_away_does_not_win() {
    let mut world = World::new();
    let floor = world.spawn(Transform::from_rotation(Quat::from_rotation_x(0.3))).id();
    let tile =
        |z| world.spawn((Shape::cuboid(4.0, 0.1, 4.0), at(0.0, -0.05, z), Parent(floor))).id();
    let tiles = [-2.0, 2.0].map(tile);
    assert_eq!(
        [-1.0, 1.0].map(|y| near(&mut world, MIDDLE + Vec2::Y * y, 5.0).unwrap().path.node()),
        tiles
    );
}

#[test]
fn the_point_in_sight_that_is_nearest_to_the_pointer_wins() {
    let mut world = World::new();
    // They are 2 and 4 pixels left of the middle, and 2 right of it behind a wall.
    world.spawn(strokes(
        StrokeKind::Points,
        &[[-0.1, 0.0, 0.0], [-0.1, 0.0, -10.0], [0.05, 0.0, 0.0]],
    ));
    world.spawn((Shape::cuboid(2.0, 2.0, 0.1), at(1.0, 0.0, 2.0)));
    let picked =
        [-4.0, -2.0, 1.0].map(|x| near(&mut world, MIDDLE + Vec2::X * x, 5.0).unwrap().stroke);
    assert_eq!(picked, [0, 1, 1].map(Some));
}

#[test]
fn strokes_whose_use_is_not_finite_are_in_no_rectangle() {
    let mut world = World::new();
    let point = world.spawn(strokes(StrokeKind::Points, &[[0.0; 3]])).id();
    let shared = world.share(point).unwrap();
    let users = [0.0, f32::NAN].map(|x| world.spawn((Use::new(&shared), at(x, 0.0, 0.0))).id());
    let found = update_scene(&mut world).in_rectangle(
        &front(),
        [Vec2::ZERO, WINDOW],
        Coverage::Touching,
        |_| true,
    );
    assert_eq!(found.unwrap(), [NodePath::new(&users[..1], point)]);
}
