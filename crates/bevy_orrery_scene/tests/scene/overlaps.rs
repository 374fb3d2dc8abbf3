//! Overlaps and nearest shapes, against the support maps of parry's convex shapes in an affine matrix.

use bevy_orrery_scene::query::*;
use fastrand::Rng;
use orrery_testkit::{any_pose, for_all};
use parry3d::shape::{self, SupportMap};
use proptest::prelude::any;

use crate::*;

/// What single precision cannot decide.
const DOUBT: f32 = 2e-4;

pub struct Piece(pub Box<dyn SupportMap>, pub Affine3A);

impl SupportMap for Piece {
    fn local_support_point(&self, direction: Vec3) -> Vec3 {
        self.1.transform_point3(self.0.local_support_point(self.1.matrix3.transpose() * direction))
    }
}

fn pieces(shape: &Shape, pose: Affine3A) -> Vec<Piece> {
    let one: Box<dyn SupportMap> = match *shape {
        Shape::Cuboid { size } => Box::new(shape::Cuboid::new(size / 2.0)),
        Shape::Sphere { radius } => Box::new(shape::Ball::new(radius)),
        Shape::Cylinder { radius, height } => Box::new(shape::Cylinder::new(height / 2.0, radius)),
        Shape::Cone { radius, height } => Box::new(shape::Cone::new(height / 2.0, radius)),
        _ => {
            let mesh = shape.mesh().0;
            let corners =
                mesh.triangles().iter().map(|it| it.map(|it| mesh.positions()[it as usize]));
            return corners.map(|it| Piece(Box::new(shape::Triangle::from(it)), pose)).collect();
        }
    };
    vec![Piece(one, pose)]
}

/// The least and the most that the distance can be. Parry's own distance is off now and then, so
/// this walks straight from one support point towards the next, which is slow but sure.
fn distance(a: &[Piece], b: &[Piece]) -> [f32; 2] {
    let bounds = |(a, b): (&Piece, &Piece)| {
        let support = |away: Vec3| a.local_support_point(-away) - b.local_support_point(away);
        let (mut gap, mut least) = (support(Vec3::X), 0_f32);
        for _ in 0..300 {
            if gap.length() - least < DOUBT / 10.0 {
                break;
            }
            let next = support(gap);
            least = least.max(next.dot(gap.normalize()));
            // Rounding can make the share negative, which would lead out of the shape.
            let share = gap.dot(gap - next) / gap.distance_squared(next).max(f32::MIN_POSITIVE);
            gap = gap.lerp(next, share.clamp(0.0, 1.0));
        }
        [least, gap.length()]
    };
    let pairs = a.iter().flat_map(|a| b.iter().map(move |b| (a, b)));
    pairs.map(bounds).fold([f32::INFINITY; 2], |[a, b], [c, d]| [a.min(c), b.min(d)])
}

/// Whether they are within `reach` of each other, if that is clear.
pub fn is_within(a: &[Piece], b: &[Piece], reach: f32) -> Option<bool> {
    let [least, most] = distance(a, b);
    let is_near = most < reach - DOUBT || (least == 0.0 && most < DOUBT / 10.0);
    (is_near || least > reach + DOUBT).then_some(is_near)
}

fn any_point(rng: &mut Rng) -> Vec3 {
    any_pose(rng.u64(..)).0
}

fn any_shape(rng: &mut Rng) -> Shape {
    let (radius, height) = (0.3 + rng.f32(), 0.5 + rng.f32() * 2.0);
    match rng.u8(..5) {
        0 => Shape::cuboid(radius, height, 1.0),
        1 => Shape::Sphere { radius },
        2 => Shape::Cylinder { radius, height },
        3 => Shape::Cone { radius, height },
        _ => {
            let positions = (0..14).map(|_| any_point(rng) / 4.0).collect();
            Mesh::new(positions, (0..12).map(|n| [n, n + 1, n + 2]).collect()).unwrap().into()
        }
    }
}

/// Some are rigid, and some flat.
fn any_transform(rng: &mut Rng) -> Transform {
    let (translation, rotation, scale) = any_pose(rng.u64(..));
    let scale = [Vec3::ONE, scale.with_y(0.0)].get(rng.usize(..6)).copied().unwrap_or(scale);
    Transform { translation: translation * 0.6, rotation, scale }
}

/// Shapes of each kind: alone, sheared by a parent, and through a use.
pub fn heap(world: &mut World, rng: &mut Rng) -> Vec<(NodePath, Vec<Piece>)> {
    for _ in 0..12 {
        let node = world.spawn((any_shape(rng), any_transform(rng))).id();
        match rng.u8(..3) {
            0 => _ = world.spawn(any_transform(rng)).add_child(node),
            1 => {
                let shared = world.share(node).unwrap();
                world.spawn((any_transform(rng), Use::new(&shared)));
            }
            _ => {}
        }
    }
    update_scene(world);
    let with_pieces = |it: bevy_orrery_scene::Occurrence| {
        let pieces = pieces(world.get(it.path.node())?, it.transform.affine());
        Some((it.path, pieces))
    };
    world.visit().map(Result::unwrap).filter_map(with_pieces).collect()
}

pub fn dot(point: Vec3) -> Vec<Piece> {
    pieces(&Shape::cuboid(0.0, 0.0, 0.0), Affine3A::from_translation(point))
}

#[test]
fn overlaps_are_exact_under_scale_shear_and_mirror() {
    for_all(40, any::<u64>(), |seed| {
        let (mut world, rng) = (World::new(), &mut Rng::with_seed(seed));
        let (all, index) = (heap(&mut world, rng), world.resource::<SceneIndex>());
        let agree = |found: Result<Vec<NodePath>, _>, volume: &[Piece], reach: f32| {
            let found: Vec<_> = Result::<_, SceneError>::unwrap(found);
            for (path, pieces) in &all {
                assert_ne!(is_within(pieces, volume, reach), Some(!found.contains(path)));
            }
        };
        let (center, radius) = (any_point(rng) / 2.0, rng.f32() * 3.0);
        agree(index.overlapping_sphere(center, radius, |_| true), &dot(center), radius);

        let size = any_point(rng).abs();
        let bounds = Aabb { min: center - size / 2.0, max: center + size / 2.0 };
        let cuboid = pieces(&Shape::Cuboid { size }, Affine3A::from_translation(center));
        agree(index.overlapping_box(bounds, |_| true), &cuboid, 0.0);

        let [outer, inner] = [(); 2].map(|()| GlobalTransform::from(any_transform(rng)));
        let (shape, pose) = (any_shape(rng), outer * inner);
        agree(
            index.overlapping_shape(&shape, &pose, |_| true),
            &pieces(&shape, pose.affine()),
            0.0,
        );
    });
}

#[test]
fn the_nearest_shapes_come_in_order_with_their_nearest_points() {
    for_all(40, any::<u64>(), |seed| {
        let (mut world, rng) = (World::new(), &mut Rng::with_seed(seed));
        let (all, index) = (heap(&mut world, rng), world.resource::<SceneIndex>());
        let point = any_point(rng);
        let found = index.nearest(point, usize::MAX, |_| true).unwrap();
        assert!(found.len() == all.len() && found.is_sorted_by_key(|it| it.distance));
        for (path, pieces) in &all {
            let own = found.iter().find(|it| it.path == *path).unwrap();
            let [least, most] = distance(pieces, &dot(point));
            assert!((least - DOUBT..most + DOUBT).contains(&own.distance));
            assert!(distance(pieces, &dot(own.point))[0] < DOUBT);
            assert!((own.point.distance(point) - own.distance).abs() < 1e-4);
        }
        let others = index.nearest(point, 3, |path| *path != found[0].path).unwrap();
        assert!(others.iter().map(|it| it.distance).eq(found[1..4].iter().map(|it| it.distance)));
    });
}

#[test]
fn a_hair_decides() {
    let mut world = World::new();
    // An ellipsoid that ends at x = 4, and a box that ends at x = -2.
    let ball = world.spawn((BALL, scaled(4.0, 1.0, 0.25))).id();
    let cube = world.spawn((Shape::cuboid(2.0, 2.0, 2.0), at(-3.0, 9.0, 0.0))).id();
    let (index, all) = (update_scene(&mut world), |_: &NodePath| true);
    for (hair, touches) in [(-1e-5, true), (1e-5, false)] {
        let expected = Vec::from_iter(touches.then_some(NodePath::from(ball)));
        let tip = Transform::from_xyz(0.0, -2.0 - hair, 0.0).into();
        let cone = Shape::Cone { radius: 5.0, height: 2.0 };
        let beyond = Aabb { min: Vec3::new(4.0 + hair, -1e30, -1e30), max: Vec3::splat(1e30) };
        assert_eq!(index.overlapping_sphere(Vec3::X * 6.0, 2.0 - hair, all).unwrap(), expected);
        assert_eq!(index.overlapping_shape(&cone, &tip, all).unwrap(), expected);
        assert_eq!(index.overlapping_box(beyond, all).unwrap(), expected);
    }
    let flush = Aabb { min: Vec3::new(-2.0, 8.5, 0.0), max: Vec3::new(0.0, 12.0, 3.0) };
    assert_eq!(index.overlapping_box(flush, all).unwrap(), [cube.into()]);
    assert_eq!(index.overlapping_box(flush, |_| false).unwrap(), []);
}

#[test]
fn a_simple_shape_is_solid_and_a_mesh_is_hollow() {
    let mut world = World::new();
    let solid = world.spawn(Shape::cuboid(2.0, 2.0, 2.0)).id();
    world.spawn(Shape::Mesh(Shape::cuboid(1.0, 1.0, 1.0).mesh().0.clone()));
    let index = update_scene(&mut world);
    assert_eq!(index.overlapping_sphere(Vec3::ZERO, 0.5, |_| true).unwrap(), [solid.into()]);
    let nearest = index.nearest(Vec3::X * 0.25, 5, |_| true).unwrap();
    assert!(nearest.iter().map(|it| it.distance).eq([0.0, 0.75]));
    assert_eq!(index.nearest(Vec3::ZERO, 0, |_| true).unwrap(), []);
}

#[test]
fn bad_arguments_are_named() {
    let (index, all, pixel) = (SceneIndex::default(), |_: &NodePath| true, Vec2::ONE);
    let errors = [
        index.overlapping_sphere(Vec3::NAN, 1.0, all).err(),
        index.overlapping_sphere(Vec3::ZERO, -1.0, all).err(),
        index.overlapping_box(Aabb { min: Vec3::ONE, max: Vec3::ZERO }, all).err(),
        index.overlapping_box(Aabb { min: Vec3::ONE, max: Vec3::INFINITY }, all).err(),
        index
            .overlapping_shape(&Shape::Sphere { radius: f32::NAN }, &GlobalTransform::IDENTITY, all)
            .err(),
        index.overlapping_shape(&BALL, &scaled(1.0, f32::INFINITY, 1.0).into(), all).err(),
        index.nearest(Vec3::INFINITY, 1, all).err(),
        index.in_rectangle(&front(), [pixel, Vec2::NAN], Coverage::Touching, all).err(),
        index.pick_near_pixel(&front(), Vec2::NAN, 1.0, all).err(),
        index.pick_near_pixel(&front(), pixel, f32::INFINITY, all).err(),
    ];
    use SceneError::{Negative, NotFinite};
    let first = [NotFinite("centre"), Negative("radius"), Negative("size")];
    let others = ["box", "shape", "pose", "point", "rectangle", "pixel", "radius"].map(NotFinite);
    assert_eq!(errors[..], Vec::from_iter(first.into_iter().chain(others).map(Some)));
}
