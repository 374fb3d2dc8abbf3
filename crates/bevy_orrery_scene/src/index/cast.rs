//! A ray against one shape.

use bevy_orrery_transform::internals::inverse;
use bevy_orrery_transform::{Conversion, Ray, Transform};
use glam::{DAffine3, DVec3, Vec3};
use parry3d::query::RayCast;
use parry3d::query::details::local_ray_intersection_with_triangle;
use parry3d::shape::{Ball, Cone, Cuboid, Cylinder};

use crate::{Aabb, Mesh, Shape};

/// Where a ray meets a shape.
pub(super) struct Contact {
    /// Along the ray, in units of its direction.
    pub distance: f64,
    /// Outward, in the ray's space.
    pub normal: Vec3,
    pub triangle: Option<u32>,
}

/// A ray in some object's space, in the single precision that parry works in.
///
/// It starts near the object and is of unit length, whatever the object's size and distance.
pub(super) struct LocalRay {
    pub ray: parry3d::query::Ray,
    /// The distance along the outer ray at which this one starts, and of one of its units.
    start: f64,
    unit: f64,
}

impl LocalRay {
    /// `None` if the object is flat, so that no ray can be taken to its space.
    pub fn new(outer: &Ray<DVec3>, outer_from_object: &DAffine3, bounds: &Aabb) -> Option<Self> {
        let inverse = inverse(&outer_from_object.matrix3)?;
        let (origin, direction) =
            (inverse * (outer.origin - outer_from_object.translation), inverse * outer.direction);
        let (unit, direction) = (direction.length_recip(), direction.try_normalize()?);
        let ahead = (bounds.center().as_dvec3() - origin).dot(direction);
        let skipped = (ahead - bounds.size().as_dvec3().length()).max(0.0);
        let ray =
            parry3d::query::Ray::new((origin + direction * skipped).as_vec3(), direction.as_vec3());
        Some(Self { ray, start: skipped * unit, unit })
    }

    pub fn outer_distance(&self, own: f32) -> f64 {
        self.start + f64::from(own) * self.unit
    }
}

/// The first contact of `ray` with the surface of `shape`, from either side.
pub(super) fn cast(shape: &Shape, pose: &DAffine3, ray: &Ray<DVec3>) -> Option<Contact> {
    let (mesh, scale) = shape.mesh();
    let pose = *pose * DAffine3::from_scale(scale.into());
    let Some(local) = LocalRay::new(ray, &pose, &mesh.bounds()) else {
        return cast_flattened(mesh, &pose, ray).map(|hit| Contact {
            triangle: hit.triangle.filter(|_| matches!(shape, Shape::Mesh(_))),
            ..hit
        });
    };
    let solid = |solid: &dyn RayCast| {
        let hit = solid.cast_local_ray_and_get_normal(&local.ray, f32::MAX, false)?;
        // From inside, parry's normal faces the ray. These shapes are convex and hold the origin.
        let side = hit.normal.dot(local.ray.point_at(hit.time_of_impact)).signum();
        Some((hit.time_of_impact, hit.normal * side, None))
    };
    let (distance, normal, triangle) = match shape {
        Shape::Cuboid { .. } => solid(&Cuboid::new(Vec3::ONE))?,
        Shape::Sphere { .. } => solid(&Ball::new(1.0))?,
        Shape::Cylinder { .. } => solid(&Cylinder::new(1.0, 1.0))?,
        Shape::Cone { .. } => solid(&Cone::new(1.0, 1.0))?,
        Shape::Mesh(_) => {
            let (triangle, distance) =
                mesh.tree().cast_ray(&local.ray, f32::MAX, |triangle, _| {
                    meet(mesh.corners(triangle), &local.ray)
                })?;
            (distance, face_normal(mesh.corners(triangle)), Some(triangle))
        }
    };
    let normal = Conversion::<Transform>::from_affine(pose).normal(normal);
    Some(Contact { distance: local.outer_distance(distance), normal, triangle })
}

/// For a shape with a zero scale: brings each triangle to the ray.
fn cast_flattened(mesh: &Mesh, pose: &DAffine3, ray: &Ray<DVec3>) -> Option<Contact> {
    let from_origin = parry3d::query::Ray::new(Vec3::ZERO, ray.direction.as_vec3());
    let contacts = (0..mesh.triangles().len() as u32).filter_map(|triangle| {
        let corners = mesh
            .corners(triangle)
            .map(|corner| (pose.transform_point3(corner.into()) - ray.origin).as_vec3());
        let distance = meet(corners, &from_origin)?.into();
        Some(Contact { distance, normal: face_normal(corners), triangle: Some(triangle) })
    });
    contacts
        .filter(|contact| contact.normal != Vec3::ZERO)
        .min_by(|a, b| a.distance.total_cmp(&b.distance))
}

fn meet([a, b, c]: [Vec3; 3], ray: &parry3d::query::Ray) -> Option<f32> {
    let (hit, _) = local_ray_intersection_with_triangle(a, b, c, ray)?;
    Some(hit.time_of_impact.abs()).filter(|distance| distance.is_finite())
}

fn face_normal(corners: [Vec3; 3]) -> Vec3 {
    let [a, b, c] = corners.map(DVec3::from);
    (b - a).cross(c - a).normalize_or_zero().as_vec3()
}
