//! The methods that `GlobalTransform` and `GlobalTransform64` share.

/// Implements them for one precision.
macro_rules! global_methods {
    ($name:ident of $local:ident: $float:ty, $vec:ty, $quat:ty, $mat4:ty, $affine:ty) => {
        impl $name {
            /// The world's own pose.
            pub const IDENTITY: Self = Self(<$affine>::IDENTITY);

            /// A pose at this point, neither turned nor scaled.
            pub fn from_xyz(x: $float, y: $float, z: $float) -> Self {
                Self::from_translation(<$vec>::new(x, y, z))
            }

            /// A pose at this point, neither turned nor scaled.
            pub fn from_translation(translation: $vec) -> Self {
                Self(<$affine>::from_translation(translation))
            }

            /// A rotation alone.
            pub fn from_rotation(rotation: $quat) -> Self {
                Self(<$affine>::from_quat(rotation))
            }

            /// A scale alone.
            pub fn from_scale(scale: $vec) -> Self {
                Self(<$affine>::from_scale(scale))
            }

            /// The matrix that takes points from the node's space to the world.
            #[inline]
            pub fn affine(&self) -> $affine {
                self.0
            }

            /// [`affine`](Self::affine) as a 4 by 4 matrix.
            #[inline]
            pub fn to_matrix(&self) -> $mat4 {
                self.0.into()
            }

            /// Where the node's origin is.
            #[inline]
            #[allow(clippy::useless_conversion, reason = "needed in one precision")]
            pub fn translation(&self) -> $vec {
                self.0.translation.into()
            }

            /// The rotation of [`compute_transform`](Self::compute_transform).
            pub fn rotation(&self) -> $quat {
                self.compute_transform().rotation
            }

            /// The scale of [`compute_transform`](Self::compute_transform).
            pub fn scale(&self) -> $vec {
                self.compute_transform().scale
            }

            /// The parts of [`compute_transform`](Self::compute_transform).
            pub fn to_scale_rotation_translation(&self) -> ($vec, $quat, $vec) {
                let $local { translation, rotation, scale } = self.compute_transform();
                (scale, rotation, translation)
            }

            /// The transform that puts a root here. A mirror stays on its axis. Shear is dropped.
            pub fn compute_transform(&self) -> $local {
                $local::from_matrix(self.to_matrix())
            }

            /// The transform that puts a child of `parent` here. Shear is dropped, and a parent
            /// that cannot be inverted gives NaN: `reparent_in_place` handles both.
            pub fn reparented_to(&self, parent: &Self) -> $local {
                Self(parent.0.inverse() * self.0).compute_transform()
            }

            $crate::kinds::local_methods::axes! {
                $vec, "in the world",
                |node: &Self, axis| node.transform_vector(axis).normalize_or_zero()
            }

            /// Takes a point from the node's space to the world.
            #[inline]
            pub fn transform_point(&self, point: $vec) -> $vec {
                self.0.transform_point3(point)
            }

            /// Takes a vector from the node's space to the world: scaled and turned, not moved.
            #[inline]
            pub fn transform_vector(&self, vector: $vec) -> $vec {
                self.0.transform_vector3(vector)
            }

            /// The pose of a child with the transform `child`.
            #[inline]
            #[must_use]
            pub fn mul_transform(&self, child: $local) -> Self {
                Self(self.0 * child.compute_affine())
            }
        }

        impl From<$affine> for $name {
            #[inline]
            fn from(world_from_local: $affine) -> Self {
                Self(world_from_local)
            }
        }

        impl From<$mat4> for $name {
            fn from(world_from_local: $mat4) -> Self {
                Self(<$affine>::from_mat4(world_from_local))
            }
        }

        impl From<$local> for $name {
            #[inline]
            fn from(root: $local) -> Self {
                Self(root.compute_affine())
            }
        }

        impl From<$name> for $local {
            fn from(pose: $name) -> Self {
                pose.compute_transform()
            }
        }

        impl std::ops::Mul for $name {
            type Output = Self;

            fn mul(self, inner: Self) -> Self {
                Self(self.0 * inner.0)
            }
        }

        impl std::ops::Mul<$local> for $name {
            type Output = Self;

            fn mul(self, child: $local) -> Self {
                self.mul_transform(child)
            }
        }

        impl std::ops::Mul<$vec> for $name {
            type Output = $vec;

            fn mul(self, point: $vec) -> $vec {
                self.transform_point(point)
            }
        }
    };
}

pub(super) use global_methods;
