//! A ray in the space of a scope.

use bevy_orrery_transform::Ray;
use bevy_orrery_transform::internals::inverse;
use glam::{DAffine3, DVec3};

use crate::Aabb;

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
