//! A ray against one shape, in double precision.

mod mesh;
mod solid;
mod triangle;

use bevy_orrery_transform::internals::reads::inverse;
use bevy_orrery_transform::{Conversion, Ray, Transform};
use glam::{DAffine3, DVec3, Vec3};

use crate::Shape;
pub(crate) use mesh::{MeshTree, tree_of};

/// How far past its edge a surface is still hit, as a share of the size of the ray's coordinates.
///
/// It covers the rounding of a ray on its way into a shape's space, so that none slips between two
/// shapes that touch.
const SLACK: f64 = 1e-14;

/// Which contacts count.
#[derive(Clone, Copy)]
pub(crate) struct HitLimits {
    /// The least and the greatest distance, in units of the ray's direction.
    pub near: f64,
    pub far: f64,
    pub back_faces: bool,
}

impl HitLimits {
    fn accepts(&self, distance: f64, is_front: bool) -> bool {
        (self.near..=self.far).contains(&distance) && (is_front || self.back_faces)
    }
}

/// Where a ray meets a shape.
pub(crate) struct Contact {
    /// Along the ray, in units of its direction.
    pub distance: f64,
    /// Out of the front, in the ray's space.
    pub normal: Vec3,
    pub triangle: Option<u32>,
}

/// The first contact of `ray` with the surface of `shape`.
pub(crate) fn cast(
    shape: &Shape,
    pose: &DAffine3,
    ray: &Ray<DVec3>,
    limits: HitLimits,
) -> Option<Contact> {
    // The simple shapes are solved in the space in which they fill the box from -1 to 1.
    let pose = match shape {
        Shape::Mesh(_) => *pose,
        _ => *pose * DAffine3::from_scale(shape.bounds().max.into()),
    };
    let contact = match (shape, ray_within(ray, &pose)) {
        (Shape::Mesh(mesh), Some(local)) => mesh::cast(mesh, &local, limits)?,
        (Shape::Mesh(mesh), None) => return mesh::cast_flattened(mesh, &pose, ray, limits),
        (_, Some(local)) => solid::cast(shape, &local, limits)?,
        (_, None) => return solid::cast_flattened(shape, &pose, ray, limits),
    };
    let normal = Conversion::<Transform>::from_affine(pose).normal(contact.normal);
    Some(Contact { normal, ..contact })
}

/// `ray` in an object's space, where each distance names the same point. `None` if the object is flat.
pub(crate) fn ray_within(ray: &Ray<DVec3>, outer_from_object: &DAffine3) -> Option<Ray<DVec3>> {
    let inverse = inverse(&outer_from_object.matrix3)?;
    Some(Ray::new(inverse * (ray.origin - outer_from_object.translation), inverse * ray.direction))
}
