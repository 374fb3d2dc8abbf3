//! A ray against triangles, with no gaps between them.
//!
//! As in "Watertight Ray/Triangle Intersection" by Woop, Benthin and Wald, the corners are sheared
//! so that the ray is the Z axis. Two triangles then see the edge that they share alike, to the bit.

use bevy_orrery_transform::Ray;
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::{Contact, HitLimits, SLACK};

pub(super) struct ShearedRay {
    ray: Ray<DVec3>,
    /// The axes, with the one that the ray runs most along last.
    axes: [usize; 3],
    /// How far the ray goes on the first two for a unit on the last.
    slope: DVec2,
}

impl ShearedRay {
    pub fn new(ray: &Ray<DVec3>) -> Self {
        let (direction, last) = (ray.direction, ray.direction.abs().max_position());
        let axes = [(last + 1) % 3, (last + 2) % 3, last];
        let slope = DVec2::new(direction[axes[0]], direction[axes[1]]) / direction[last];
        Self { ray: *ray, axes, slope }
    }

    pub fn meet(&self, triangle: u32, corners: [DVec3; 3], limits: HitLimits) -> Option<Contact> {
        let [a, b, c] = corners.map(|corner| {
            let from_origin = corner - self.ray.origin;
            let turned = DVec3::from(self.axes.map(|axis| from_origin[axis]));
            (turned.xy() - self.slope * turned.z).extend(turned.z)
        });
        let depths = DVec3::new(a.z, b.z, c.z);
        let slack = SLACK * (depths.abs().max_element() + self.ray.origin.abs().max_element());
        let [a, b, c] = [a.xy(), b.xy(), c.xy()];
        if a.min(b).min(c).max_element() > slack || a.max(b).max(c).min_element() < -slack {
            return None;
        }
        // For each corner, the area that the ray makes with the opposite edge.
        let areas = DVec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
        let weights = areas * areas.element_sum().signum();
        let lengths = DVec3::from([b - c, c - a, a - b].map(|edge| edge.abs().element_sum()));
        if weights.cmplt(lengths * -slack).any() {
            return None;
        }
        let weights = weights.max(DVec3::ZERO);
        let distance =
            weights.dot(depths) / weights.element_sum() / self.ray.direction[self.axes[2]];
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).try_normalize()?;
        let contact = Contact { distance, normal: normal.as_vec3(), triangle: Some(triangle) };
        limits.accepts(distance, normal.dot(self.ray.direction) < 0.0).then_some(contact)
    }
}
