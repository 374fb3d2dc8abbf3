//! What a program with no index does: a loop over all shapes.

use bevy_ecs::prelude::*;
use bevy_orrery::prelude::*;

pub type Shapes = QueryState<(Entity, &'static GlobalTransform, &'static Shape, &'static Material)>;

pub fn pick(world: &World, shapes: &mut Shapes, ray: Ray) -> Option<Entity> {
    let hits = shapes.iter(world).filter_map(|(entity, pose, shape, _)| {
        let (local_from_world, bounds) = (pose.affine().inverse(), shape.bounds());
        let origin = local_from_world.transform_point3(ray.origin);
        let direction = local_from_world.transform_vector3(ray.direction);
        let [a, b] = [bounds.min, bounds.max].map(|corner| (corner - origin) / direction);
        let (enters, leaves) = (a.min(b).max_element(), a.max(b).min_element());
        (0.0 <= enters && enters <= leaves).then_some((enters, entity))
    });
    hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, entity)| entity)
}

fn world_box(pose: &GlobalTransform, shape: &Shape) -> Aabb {
    let (matrix, bounds) = (pose.affine(), shape.bounds());
    let (center, half) =
        (matrix.transform_point3(bounds.center()), matrix.matrix3.abs() * (bounds.size() / 2.0));
    Aabb { min: center - half, max: center + half }
}

pub fn bounds(world: &World, shapes: &mut Shapes) -> Option<Aabb> {
    shapes.iter(world).map(|(_, pose, shape, _)| world_box(pose, shape)).reduce(Aabb::union)
}

/// The matrices of the shapes that reach into the view, by material.
pub fn draw_list(world: &World, shapes: &mut Shapes, view: &View) -> [Vec<Affine3A>; 8] {
    let clip = view.clip_from_world(DepthRange::NegativeOneToOne);
    let planes = [0, 1, 2].map(|axis| [clip.row(3) + clip.row(axis), clip.row(3) - clip.row(axis)]);
    let mut batches: [Vec<_>; 8] = Default::default();
    for (_, pose, shape, material) in shapes.iter(world) {
        let Aabb { min, max } = world_box(pose, shape);
        let mut planes = planes.as_flattened().iter().map(|plane| (plane.truncate(), plane.w));
        if planes
            .all(|(normal, offset)| (normal * min).max(normal * max).element_sum() + offset >= 0.0)
        {
            batches[(material.color.x * 8.0) as usize].push(pose.affine());
        }
    }
    batches
}

/// How far `point` is from a box that is not scaled.
fn distance(pose: &GlobalTransform, shape: &Shape, point: Vec3) -> f32 {
    let (local, bounds) = (pose.affine().inverse().transform_point3(point), shape.bounds());
    local.distance(local.clamp(bounds.min, bounds.max))
}

pub fn in_sphere(world: &World, shapes: &mut Shapes, center: Vec3, radius: f32) -> Vec<Entity> {
    let near = shapes.iter(world).filter(|it| distance(it.1, it.2, center) <= radius);
    near.map(|(entity, ..)| entity).collect()
}

/// The distances of the nearest, in order.
pub fn nearest(world: &World, shapes: &mut Shapes, point: Vec3, count: usize) -> Vec<f32> {
    let mut best = vec![f32::INFINITY; count];
    for (_, pose, shape, _) in shapes.iter(world) {
        let distance = distance(pose, shape, point);
        if distance < best[count - 1] {
            best[count - 1] = distance;
            best.sort_by(f32::total_cmp);
        }
    }
    best
}

/// The boxes whose corners all fall in the rectangle.
pub fn in_rectangle(
    world: &World,
    shapes: &mut Shapes,
    view: &View,
    corners: [Vec2; 2],
) -> Vec<Entity> {
    let [a, b] = corners.map(|it| (it / view.viewport().size - 0.5) * Vec2::new(2.0, -2.0));
    let (min, max) = (a.min(b).extend(0.0), a.max(b).extend(1.0));
    let clip_from_world = view.clip_from_world(DepthRange::ZeroToOne);
    let within = shapes.iter(world).filter(|(_, pose, shape, _)| {
        let (clip_from_box, bounds) = (clip_from_world * pose.affine(), shape.bounds());
        (0..8).all(|n: u8| {
            let corner =
                Vec3::select([1, 2, 4].map(|bit| n & bit == 0).into(), bounds.min, bounds.max);
            let seen = clip_from_box.project_point3(corner);
            seen.cmpge(min).all() && seen.cmple(max).all()
        })
    });
    within.map(|(entity, ..)| entity).collect()
}
