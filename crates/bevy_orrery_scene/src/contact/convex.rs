//! Convex sets, each known by its farthest point in any direction.

use glam::{DAffine3, DMat3, DVec3, DVec4};

use super::{Gap, gap};
use crate::Shape;

/// The least and the greatest corner of a box.
pub(crate) type Extent = [DVec3; 2];
/// A point `p` is within each if `plane.dot(p, 1)` is not negative.
pub(crate) type Planes = [DVec4; 6];

/// How far from right angles, or from one length, axes may be and count as rounded from such.
const SKEW: f64 = 4.0 * f32::EPSILON as f64;

pub(crate) fn planes_around([min, max]: Extent) -> Planes {
    let [x, y, z] = DVec3::AXES;
    let [a, b, c] = [x.extend(-min.x), y.extend(-min.y), z.extend(-min.z)];
    [a, b, c, (-x).extend(max.x), (-y).extend(max.y), (-z).extend(max.z)]
}

pub(crate) trait Convex {
    /// A point of it that lies farthest along `direction`, which may be of any length.
    fn support(&self, direction: DVec3) -> DVec3;

    /// Any point of it.
    fn inner(&self) -> DVec3;

    /// The product of `direction` and its support point.
    #[inline]
    fn height(&self, direction: DVec3) -> f64 {
        self.support(direction).dot(direction)
    }

    fn extent(&self) -> Extent {
        let corner = |sign: f64| DVec3::AXES.map(|axis| self.height(axis * sign) * sign);
        [corner(-1.0).into(), corner(1.0).into()]
    }

    /// Whether some of it lies within the plane.
    #[inline]
    fn reaches(&self, plane: DVec4) -> bool {
        self.height(plane.truncate()) >= -plane.w
    }

    /// Whether all of it does.
    #[inline]
    fn is_within(&self, plane: DVec4) -> bool {
        self.height(-plane.truncate()) <= plane.w
    }
}

/// A point, a line or a triangle.
impl<const N: usize> Convex for [DVec3; N] {
    #[inline]
    fn support(&self, direction: DVec3) -> DVec3 {
        let farther = |a: DVec3, b: DVec3| if (b - a).dot(direction) > 0.0 { b } else { a };
        self[1..].iter().copied().fold(self[0], farther)
    }

    fn inner(&self) -> DVec3 {
        self[0]
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Cuboid,
    Sphere,
    Cylinder,
    Cone,
}

/// A simple shape that fills the box from -1 to 1, after any matrix.
#[derive(Clone, Copy)]
pub(crate) struct Solid {
    kind: Kind,
    axes: DMat3,
    center: DVec3,
}

impl Solid {
    /// `shape` after `pose`. For a mesh, its box.
    #[inline]
    pub fn around(shape: &Shape, pose: &DAffine3) -> Self {
        let kind = match shape {
            Shape::Cuboid { .. } | Shape::Mesh(_) => Kind::Cuboid,
            Shape::Sphere { .. } => Kind::Sphere,
            Shape::Cylinder { .. } => Kind::Cylinder,
            Shape::Cone { .. } => Kind::Cone,
        };
        let bounds = shape.bounds();
        let Self { axes, center, .. } = Self::cuboid([bounds.min.into(), bounds.max.into()]);
        let axes = pose.matrix3.mul_diagonal_scale(axes.diagonal());
        Self { kind, axes, center: pose.transform_point3(center) }
    }

    #[inline]
    pub fn cuboid([min, max]: Extent) -> Self {
        let axes = DMat3::from_diagonal((max - min) / 2.0);
        Self { kind: Kind::Cuboid, axes, center: (min + max) / 2.0 }
    }

    /// Its nearest point to `point`, if that is within `max_distance`.
    #[inline]
    pub fn nearest(&self, point: DVec3, max_distance: f64) -> Option<Gap> {
        let Some(nearest) = self.nearest_if_upright(point) else {
            return gap(self, &[point], max_distance);
        };
        Some(Gap { distance: nearest.distance(point), point: nearest })
            .filter(|gap| gap.distance <= max_distance)
    }

    /// Boxes with no shear, and round spheres, are most shapes. They need no iteration.
    #[inline]
    fn nearest_if_upright(&self, point: DVec3) -> Option<DVec3> {
        let (DMat3 { x_axis: x, y_axis: y, z_axis: z }, offset) = (self.axes, point - self.center);
        let squares = DVec3::new(x.dot(x), y.dot(y), z.dot(z));
        let skews = DVec3::new(x.dot(y), y.dot(z), z.dot(x));
        let limits = squares * DVec3::new(squares.y, squares.z, squares.x) * (SKEW * SKEW);
        if !(skews * skews).cmplt(limits).all() {
            return None;
        }
        let local = self.axes.mul_transpose_vec3(offset) / squares;
        let is_round = squares.min_element() >= squares.max_element() * (1.0 - 2.0 * SKEW);
        let nearest = match self.kind {
            Kind::Cuboid => local.clamp(DVec3::NEG_ONE, DVec3::ONE),
            Kind::Sphere if is_round => local.clamp_length_max(1.0),
            _ => return None,
        };
        Some(if nearest == local { point } else { self.center + self.axes * nearest })
    }
}

impl Convex for Solid {
    #[inline]
    fn support(&self, direction: DVec3) -> DVec3 {
        let along = self.axes.mul_transpose_vec3(direction);
        let rim = || along.with_y(0.0).normalize_or_zero();
        let local = match self.kind {
            Kind::Cuboid => DVec3::ONE.copysign(along),
            Kind::Sphere => along.normalize_or_zero(),
            Kind::Cylinder => rim().with_y(1_f64.copysign(along.y)),
            Kind::Cone => [DVec3::Y, rim().with_y(-1.0)].support(along),
        };
        self.center + self.axes * local
    }

    #[inline]
    fn height(&self, direction: DVec3) -> f64 {
        let along = self.axes.mul_transpose_vec3(direction);
        let rim = || along.with_y(0.0).length();
        let own = match self.kind {
            Kind::Cuboid => along.abs().element_sum(),
            Kind::Sphere => along.length(),
            Kind::Cylinder => rim() + along.y.abs(),
            Kind::Cone => along.y.max(rim() - along.y),
        };
        own + self.center.dot(direction)
    }

    #[inline]
    fn inner(&self) -> DVec3 {
        self.center
    }
}
