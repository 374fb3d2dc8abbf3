//! What our `Transform` and Bevy's have in common as kinds of node.

/// Makes `$kind` a 3D kind of node in single precision, with these constants of `Widening`.
#[doc(hidden)]
#[macro_export]
macro_rules! single_precision_kind {
    ($kind:ty, $local:path, { $($constants:tt)* }) => {
        impl $crate::NodeKind for $kind {
            type Vector = glam::Vec3;
            type Rotation = glam::Quat;
            type Scalar = f32;
            type Matrix = glam::Affine3A;
        }

        impl $crate::NodeKind3d for $kind {}

        impl $crate::internals::kinds::Widening<glam::Vec3, glam::Quat, glam::Affine3A> for $kind {
            $($constants)*

            #[inline]
            fn widen(local: &$local) -> $crate::internals::kinds::Decomposed {
                let (translation, scale) = (local.translation.into(), local.scale.into());
                $crate::internals::kinds::Decomposed::new(translation, local.rotation.as_dquat(), scale)
            }

            #[inline]
            fn narrow(parts: &$crate::internals::kinds::Decomposed, _: &$local) -> $local {
                let (translation, scale) = (parts.translation.as_vec3(), parts.scale.as_vec3());
                $local { translation, rotation: parts.rotation.as_quat(), scale }
            }

            #[inline]
            fn widen_global(global: &Self::Global) -> glam::DAffine3 {
                global.affine().as_daffine3()
            }

            #[inline]
            fn narrow_global(affine: &glam::DAffine3) -> Self::Global {
                affine.as_affine3a().into()
            }

            #[inline]
            fn widen_vector(vector: glam::Vec3, _: f64) -> glam::DVec3 {
                vector.into()
            }

            #[inline]
            fn narrow_vector(vector: glam::DVec3) -> glam::Vec3 {
                vector.as_vec3()
            }

            fn widen_rotation(rotation: glam::Quat) -> glam::DQuat {
                rotation.as_dquat()
            }

            fn widen_matrix(matrix: glam::Affine3A, _: f64) -> glam::DAffine3 {
                matrix.as_daffine3()
            }
        }
    };
}
