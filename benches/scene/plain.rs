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
