//! A point against boxes.

use bevy_orrery_transform::internals::reads::inverse;
use glam::{DAffine3, DVec3, Vec3, Vec4};

use super::{Boxes, Chosen};

/// Covers the rounding of a difference, a square and a sum.
const LATE: f64 = 1.0 + 8.0 * f32::EPSILON as f64;

/// Tells which boxes of some space may be near a point of the world. A box's rank is the square of
/// its distance within that space.
#[derive(Clone, Copy)]
pub(crate) struct PointDistance {
    point: Vec3,
    /// How far rounding has moved the point.
    doubt: f64,
    /// At least the length, in this space, of any unit of the world. Infinite if the space is flat.
    stretch: f64,
}

impl PointDistance {
    pub fn new(point: DVec3, world_from_space: &DAffine3) -> Self {
        let Some(inverse) = inverse(&world_from_space.matrix3) else {
            return Self { point: Vec3::ZERO, doubt: f64::INFINITY, stretch: f64::INFINITY };
        };
        let exact = inverse * (point - world_from_space.translation);
        let point = exact.as_vec3().clamp(Vec3::MIN, Vec3::MAX);
        // No eigenvalue of a matrix is above its greatest sum of a row.
        let stretch = ((inverse.transpose() * inverse).abs() * DVec3::ONE).max_element().sqrt();
        Self { point, doubt: exact.distance(point.into()), stretch }
    }

    /// The highest rank of a box that may hold something within `distance` in the world.
    #[inline]
    pub fn rank_at(&self, distance: f64) -> f32 {
        let radius = if distance > 0.0 { distance * self.stretch + self.doubt } else { self.doubt };
        ((radius * radius * LATE) as f32).max(f32::MIN_POSITIVE)
    }

    /// The boxes of a rank up to `most`.
    #[inline]
    pub fn choose(&self, boxes: &Boxes, most: f32) -> Chosen {
        let mut chosen = boxes.all();
        for (half, [min, max]) in boxes.0.iter().enumerate() {
            let square = |axis: usize| {
                let gap = (min[axis] - self.point[axis]).max(self.point[axis] - max[axis]);
                gap.max(Vec4::ZERO) * gap
            };
            let ranks = square(0) + square(1) + square(2);
            chosen.lanes &= !(ranks.cmpgt(Vec4::splat(most)).bitmask() << (half * 4));
            ranks.write_to_slice(&mut chosen.ranks[half * 4..]);
        }
        chosen
    }
}
