//! A ray against boxes.

use bevy_orrery_transform::Ray;
use glam::{DVec3, Vec3, Vec4};

use super::{Boxes, Chosen};
use crate::Aabb;

/// Covers the rounding of a direction, a difference and a product, on the way in and on the way out.
const EARLY: f32 = 1.0 - 8.0 * f32::EPSILON;

/// A ray in single precision that meets every box which the exact one meets, and no later.
///
/// It starts near the boxes and is of unit length, whatever their size and distance.
#[derive(Clone, Copy)]
pub(crate) struct SlabRay {
    /// The origin, rounded up for a box's least corner and down for its greatest.
    origins: [Vec3; 2],
    steps: Vec3,
    /// For each axis, the corner of a box that is met first.
    first: [bool; 3],
    /// The distance along the exact ray at which this one starts, and of one of its units.
    start: f64,
    unit: f64,
}

impl SlabRay {
    /// The part of `ray` from `near` on, for boxes within `bounds`.
    pub fn new(ray: &Ray<DVec3>, near: f64, bounds: &Aabb) -> Self {
        let unit = ray.direction.length_recip();
        let direction = ray.direction * unit;
        let ahead = (bounds.center().as_dvec3() - ray.origin).dot(direction);
        let width = bounds.max.as_dvec3().distance(bounds.min.into());
        // The second term keeps a start that is rounded ahead of boxes that are tiny for their distance.
        let start = near.max((ahead - width - ahead.abs() * 1e-12) * unit);
        let origin = ray.origin + ray.direction * start;
        let doubt = (ray.origin.abs() + origin.abs()).max_element() * 1e-12;
        let up = (origin + doubt).as_vec3().map(f32::next_up);
        let down = (origin - doubt).as_vec3().map(f32::next_down);
        let steps = direction.recip().as_vec3();
        let first = steps.to_array().map(f32::is_sign_negative);
        Self { origins: [up, down], steps, first, start, unit }
    }

    /// The boxes that it meets, each ranked by where it enters.
    #[inline]
    pub fn choose(&self, boxes: &Boxes) -> Chosen {
        let mut chosen = boxes.all();
        for (half, quad) in boxes.0.iter().enumerate() {
            let (mut enters, mut leaves) = (Vec4::ZERO, Vec4::INFINITY);
            for (axis, &first) in self.first.iter().enumerate() {
                let meets = |corner: bool| {
                    let corner = usize::from(corner);
                    (quad[corner][axis] - self.origins[corner][axis]) * self.steps[axis]
                };
                enters = meets(first).max(enters);
                leaves = meets(!first).min(leaves);
            }
            enters *= EARLY;
            chosen.lanes &= !(enters.cmpgt(leaves).bitmask() << (half * 4));
            enters.write_to_slice(&mut chosen.ranks[half * 4..]);
        }
        chosen
    }

    /// A rank as a distance along the exact ray.
    #[inline]
    pub fn distance(&self, rank: f32) -> f64 {
        self.start + f64::from(rank) * self.unit
    }
}
