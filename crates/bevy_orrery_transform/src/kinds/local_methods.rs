//! The methods that `Transform` and `Transform64` share.

/// Implements them for one precision.
macro_rules! local_methods {
    ($name:ident: $float:ty, $vec:ty, $quat:ty, $mat3:ty, $mat4:ty, $affine:ty) => {
        impl $name {
            /// No translation, no rotation and a scale of one.
            pub const IDENTITY: Self =
                Self { translation: <$vec>::ZERO, rotation: <$quat>::IDENTITY, scale: <$vec>::ONE };

            /// A translation alone.
            pub const fn from_xyz(x: $float, y: $float, z: $float) -> Self {
                Self::from_translation(<$vec>::new(x, y, z))
            }

            /// A translation alone.
            pub const fn from_translation(translation: $vec) -> Self {
                Self::IDENTITY.with_translation(translation)
            }

            /// A rotation alone.
            pub const fn from_rotation(rotation: $quat) -> Self {
                Self::IDENTITY.with_rotation(rotation)
            }

            /// A scale alone.
            pub const fn from_scale(scale: $vec) -> Self {
                Self::IDENTITY.with_scale(scale)
            }

            /// The translation, rotation and scale of an affine matrix. A mirror stays on its
            /// axis. Shear is dropped.
            pub fn from_matrix(parent_from_local: $mat4) -> Self {
                let columns = parent_from_local.to_cols_array().map(f64::from);
                let affine = glam::DAffine3::from_mat4(glam::DMat4::from_cols_array(&columns));
                let local = $crate::decomposed::Decomposed::of(&affine, glam::DVec3::ONE);
                <Self as $crate::kinds::Widening<_, _, _>>::narrow(&local, &Self::IDENTITY)
            }

            /// This transform with another translation.
            #[must_use]
            pub const fn with_translation(self, translation: $vec) -> Self {
                Self { translation, ..self }
            }

            /// This transform with another rotation.
            #[must_use]
            pub const fn with_rotation(self, rotation: $quat) -> Self {
                Self { rotation, ..self }
            }

            /// This transform with another scale.
            #[must_use]
            pub const fn with_scale(self, scale: $vec) -> Self {
                Self { scale, ..self }
            }

            /// This transform after [`look_at`](Self::look_at).
            #[must_use]
            pub fn looking_at(self, target: $vec, up: $vec) -> Self {
                self.looking_to(target - self.translation, up)
            }

            /// This transform after [`look_to`](Self::look_to).
            #[must_use]
            pub fn looking_to(mut self, direction: $vec, up: $vec) -> Self {
                self.look_to(direction, up);
                self
            }

            /// Turns the node so that [`forward`](Self::forward) points at `target`, a point in
            /// the parent's space, and [`up`](Self::up) is as near to `up` as it can be.
            pub fn look_at(&mut self, target: $vec, up: $vec) {
                self.look_to(target - self.translation, up);
            }

            /// Turns the node so that [`forward`](Self::forward) is along `direction`.
            ///
            /// A zero direction means -Z and a zero `up` means +Y. If the two are parallel, some
            /// other up is chosen.
            pub fn look_to(&mut self, direction: $vec, up: $vec) {
                let z = -direction.normalize_or(<$vec>::NEG_Z);
                let across = up.normalize_or(<$vec>::Y).cross(z);
                let x = across.try_normalize().unwrap_or_else(|| z.any_orthonormal_vector());
                self.rotation = <$quat>::from_mat3(&<$mat3>::from_cols(x, z.cross(x), z)).normalize();
            }

            /// `T * R * S`, which takes points from the node's space to its parent's.
            #[inline]
            pub fn compute_affine(&self) -> $affine {
                <$affine>::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
            }

            /// [`compute_affine`](Self::compute_affine) as a 4 by 4 matrix.
            pub fn to_matrix(&self) -> $mat4 {
                self.compute_affine().into()
            }

            $crate::kinds::local_methods::axes! { $vec, "in its parent's space", |node: &Self, axis| node.rotation * axis }

            /// The same as [`right`](Self::right).
            pub fn local_x(&self) -> $vec {
                self.right()
            }

            /// The same as [`up`](Self::up).
            pub fn local_y(&self) -> $vec {
                self.up()
            }

            /// The same as [`back`](Self::back).
            pub fn local_z(&self) -> $vec {
                self.back()
            }

            /// Turns the node where it stands, by a rotation in its parent's space. However often
            /// a node is turned, its quaternion stays of unit length.
            pub fn rotate(&mut self, rotation: $quat) {
                self.rotation = (rotation * self.rotation).normalize();
            }

            /// Turns the node where it stands, by a rotation in its own space.
            pub fn rotate_local(&mut self, rotation: $quat) {
                self.rotation = (self.rotation * rotation).normalize();
            }

            /// Turns the node by `angle` radians about an axis in its parent's space. A zero axis
            /// does nothing.
            pub fn rotate_axis(&mut self, axis: $vec, angle: $float) {
                self.rotate(<$quat>::from_scaled_axis(axis.normalize_or_zero() * angle));
            }

            /// Turns the node by `angle` radians about an axis in its own space.
            pub fn rotate_local_axis(&mut self, axis: $vec, angle: $float) {
                self.rotate_local(<$quat>::from_scaled_axis(axis.normalize_or_zero() * angle));
            }

            $crate::kinds::local_methods::turns! {
                $float, $quat:
                "X" rotate_x rotate_local_x from_rotation_x,
                "Y" rotate_y rotate_local_y from_rotation_y,
                "Z" rotate_z rotate_local_z from_rotation_z
            }

            /// Carries the node around `point`, in its parent's space, without turning it.
            pub fn translate_around(&mut self, point: $vec, rotation: $quat) {
                self.translation = rotation * (self.translation - point) + point;
            }

            /// Carries the node around `point`, in its parent's space, and turns it alike.
            pub fn rotate_around(&mut self, point: $vec, rotation: $quat) {
                self.translate_around(point, rotation);
                self.rotate(rotation);
            }

            /// Takes a point from the node's space to its parent's.
            pub fn transform_point(&self, point: $vec) -> $vec {
                self.transform_vector(point) + self.translation
            }

            /// Takes a vector from the node's space to its parent's: scaled and turned, not moved.
            pub fn transform_vector(&self, vector: $vec) -> $vec {
                self.rotation * (self.scale * vector)
            }

            /// The pose of a child with the transform `child`, in this node's parent. It is exact
            /// unless this scale is uneven and the child is turned, which makes shear.
            #[must_use]
            pub fn mul_transform(&self, child: Self) -> Self {
                Self {
                    translation: self.transform_point(child.translation),
                    rotation: self.rotation * child.rotation,
                    scale: self.scale * child.scale,
                }
            }

            /// Whether no number is NaN or infinite.
            pub fn is_finite(&self) -> bool {
                self.translation.is_finite() && self.rotation.is_finite() && self.scale.is_finite()
            }
        }

        impl Default for $name {
            fn default() -> Self {
                Self::IDENTITY
            }
        }

        impl std::ops::Mul for $name {
            type Output = Self;

            fn mul(self, child: Self) -> Self {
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

/// Defines the six directions, from a function that takes an axis out of the node's space.
macro_rules! axes {
    ($vec:ty, $space:literal, $turn:expr) => {
        $crate::kinds::local_methods::axes! {
            $vec, $space, $turn =>
            right X "+X", left NEG_X "-X", up Y "+Y", down NEG_Y "-Y", back Z "+Z", forward NEG_Z "-Z"
        }
    };
    ($vec:ty, $space:literal, $turn:expr => $($name:ident $axis:ident $text:literal),*) => {$(
        #[doc = concat!("The node's ", $text, " axis ", $space, ", of unit length.")]
        pub fn $name(&self) -> $vec {
            $turn(self, <$vec>::$axis)
        }
    )*};
}

macro_rules! turns {
    ($float:ty, $quat:ty: $($axis:literal $outer:ident $own:ident $rotation:ident),*) => {$(
        #[doc = concat!("Turns the node by `angle` radians about its parent's ", $axis, " axis.")]
        pub fn $outer(&mut self, angle: $float) {
            self.rotate(<$quat>::$rotation(angle));
        }

        #[doc = concat!("Turns the node by `angle` radians about its own ", $axis, " axis.")]
        pub fn $own(&mut self, angle: $float) {
            self.rotate_local(<$quat>::$rotation(angle));
        }
    )*};
}

pub(super) use {axes, local_methods, turns};
