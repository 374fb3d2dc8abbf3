//! Boxes along the axes.

use glam::{Affine3A, DAffine3, Vec3, Vec3A};

/// A box along the axes of some space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    /// The least corner.
    pub min: Vec3,
    /// The greatest corner.
    pub max: Vec3,
}

impl Aabb {
    /// The least box that holds `points`, if there are any.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        points.into_iter().map(|point| Self { min: point, max: point }).reduce(Self::union)
    }

    /// The middle.
    #[inline]
    pub fn center(&self) -> Vec3 {
        self.min * 0.5 + self.max * 0.5
    }

    /// The width, height and depth.
    #[inline]
    pub fn size(&self) -> Vec3 {
        self.max - self.min
    }

    /// The least box that holds both.
    #[must_use]
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Whether all of `other` is in this box.
    #[inline]
    pub fn contains(&self, other: &Self) -> bool {
        self.min.cmple(other.min).all() && self.max.cmpge(other.max).all()
    }

    /// A box that holds this one after `matrix`, rounding included. `None` if it is not finite.
    #[inline]
    pub(crate) fn transformed(&self, matrix: &Affine3A) -> Option<Self> {
        let (center, half) =
            (Vec3A::from(self.center()), Vec3A::from(self.max * 0.5 - self.min * 0.5));
        let stretch = matrix.matrix3.abs();
        let rounding = (stretch * (center.abs() + half) + matrix.translation.abs()) * 5e-7;
        let (center, half) = (matrix.transform_point3a(center), stretch * half + rounding);
        let (min, max) = (center - half, center + half);
        (max - min).is_finite().then(|| Self { min: min.into(), max: max.into() })
    }

    pub(crate) fn transformed_by(&self, matrix: &DAffine3) -> Option<Self> {
        self.transformed(&matrix.as_affine3a())
    }

    pub(crate) fn to_parry(self) -> parry3d::bounding_volume::Aabb {
        parry3d::bounding_volume::Aabb::new(self.min, self.max)
    }
}

/// The union of two boxes, either of which may be absent.
#[inline]
pub(crate) fn merge(a: Option<Aabb>, b: Option<Aabb>) -> Option<Aabb> {
    a.zip(b).map(|(a, b)| a.union(b)).or(a).or(b)
}

/// Whether a union may have shrunk, now that one of its parts has gone from `old` to `new`.
#[inline]
pub(crate) fn may_shrink(union: Option<Aabb>, old: Option<Aabb>, new: Option<Aabb>) -> bool {
    let Some((union, old)) = union.zip(old) else { return false };
    let faces =
        |part: Aabb| part.min.cmple(union.min).bitmask() | part.max.cmpge(union.max).bitmask() << 3;
    faces(old) & !new.map_or(0, faces) != 0
}
