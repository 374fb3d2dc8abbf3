//! Takes geometry from one space to another.

use std::marker::PhantomData;

use glam::{DAffine3, DMat3, Vec3};

use crate::{NodeKind, Transform};

/// The points `origin + t * direction`, for `t` from zero up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray<V = Vec3> {
    /// Where the ray starts.
    pub origin: V,
    /// Where it goes. It need not be of unit length.
    pub direction: V,
}

impl<V> Ray<V> {
    /// The ray from `origin` along `direction`.
    pub const fn new(origin: V, direction: V) -> Self {
        Self { origin, direction }
    }
}

/// Takes geometry from one space to another, as they were when it was made.
pub struct Conversion<K = Transform> {
    to_from: DAffine3,
    kind: PhantomData<K>,
}

impl<K: NodeKind> Conversion<K> {
    /// The conversion that this matrix makes.
    pub fn from_affine(to_from: DAffine3) -> Self {
        Self { to_from, kind: PhantomData }
    }

    /// The matrix, in double precision.
    pub fn affine(&self) -> DAffine3 {
        self.to_from
    }

    /// The pose of the first space within the second.
    pub fn transform(&self) -> K::Global {
        K::narrow_global(&self.to_from)
    }

    /// Converts a position.
    pub fn point(&self, point: K::Vector) -> K::Vector {
        K::narrow_vector(self.to_from.transform_point3(K::widen_vector(point, 0.0)))
    }

    /// Converts a difference of positions: it is scaled and turned, but not moved.
    pub fn vector(&self, vector: K::Vector) -> K::Vector {
        K::narrow_vector(self.to_from.transform_vector3(K::widen_vector(vector, 0.0)))
    }

    /// Converts a normal, so that it stays at right angles to its surface and on the same side of
    /// it. The result is of unit length, or zero where the surface has collapsed.
    pub fn normal(&self, normal: K::Vector) -> K::Vector {
        let DMat3 { x_axis: x, y_axis: y, z_axis: z } = self.to_from.matrix3;
        // The inverse transpose times the determinant, which exists for a flat matrix too.
        let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
        let side = if x.dot(cofactors.x_axis) < 0.0 { -1.0 } else { 1.0 };
        K::narrow_vector((cofactors * K::widen_vector(normal, 0.0) * side).normalize_or_zero())
    }

    /// Converts a ray. The direction is not normalised, so each `t` names the same point as before.
    pub fn ray(&self, ray: Ray<K::Vector>) -> Ray<K::Vector> {
        Ray::new(self.point(ray.origin), self.vector(ray.direction))
    }
}

impl<K> Clone for Conversion<K> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K> Copy for Conversion<K> {}

impl<K> std::fmt::Debug for Conversion<K> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("Conversion").field(&self.to_from).finish()
    }
}
