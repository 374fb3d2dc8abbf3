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
    /// Holds nothing, and adds nothing to a union. The public API has `None` for it.
    pub(crate) const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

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
        let ([min, max], [from, to]) = (self.wide(), other.wide());
        (min.cmple(from) & max.cmpge(to)).all()
    }

    /// This box, unless it is [`EMPTY`](Self::EMPTY).
    #[inline]
    pub(crate) fn filled(self) -> Option<Self> {
        (self.min.x <= self.max.x).then_some(self)
    }

    /// The sum of its sides, or zero if it is empty.
    #[inline]
    pub(crate) fn girth(&self) -> f32 {
        self.size().element_sum().max(0.0)
    }

    #[inline]
    fn wide(&self) -> [Vec3A; 2] {
        [self.min.into(), self.max.into()]
    }

    /// A box that holds this one after `matrix`, rounding included. `None` if it is not finite, or
    /// if this one is empty.
    #[inline]
    pub(crate) fn transformed(&self, matrix: &Affine3A) -> Option<Self> {
        let [min, max] = self.wide();
        let (center, half) = (min * 0.5 + max * 0.5, max * 0.5 - min * 0.5);
        let stretch = matrix.matrix3.abs();
        let rounding = (stretch * (center.abs() + half) + matrix.translation.abs()) * 5e-7;
        let (center, half) = (matrix.transform_point3a(center), stretch * half + rounding);
        let (min, max) = (center - half, center + half);
        (max - min).is_finite().then(|| Self { min: min.into(), max: max.into() })
    }

    pub(crate) fn transformed_by(&self, matrix: &DAffine3) -> Option<Self> {
        self.transformed(&matrix.as_affine3a())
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
    let [min, max] = union.wide();
    let faces = |[from, to]: [Vec3A; 2]| from.cmple(min).bitmask() | to.cmpge(max).bitmask() << 3;
    let reached = faces(old.wide());
    reached != 0 && reached & !new.map_or(0, |new| faces(new.wide())) != 0
}
