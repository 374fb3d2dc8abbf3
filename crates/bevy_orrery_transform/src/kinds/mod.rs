//! The kinds of node, and what the code that serves them all needs of each.

mod double;
pub(crate) mod global;
pub(crate) mod local;
mod planar;
mod single;

use std::fmt::Debug;

use bevy_ecs::component::{Component, Mutable};
use bevy_ecs::hierarchy::ChildOf;
use bevy_orrery_propagate::Propagate;
use glam::{DAffine3, DQuat, DVec3};

use crate::modifiers::{Inherit, Shear};
use crate::parts::Parts;
pub use double::{GlobalTransform64, Transform64};
pub use planar::{GlobalTransform2d, Transform2d};
pub use single::{GlobalTransform, Transform};

/// A kind of node: [`Transform`], [`Transform64`], [`Transform2d`], or the drop-in's
/// `BevyTransform`. It cannot be implemented elsewhere.
///
/// To a node, an ancestor of another kind is a folder: it counts as identity.
pub trait NodeKind: Widening<Self::Vector, Self::Rotation, Self::Matrix> {
    /// A point, a direction or a scale.
    type Vector: Copy + Debug + Send + Sync;
    /// A quaternion, or in 2D an angle in radians.
    type Rotation: Copy + Debug + Send + Sync;
    /// A single number.
    type Scalar: Copy + Debug + Send + Sync + Into<f64>;
    /// An affine matrix.
    type Matrix: Copy + Debug + Send + Sync;
}

/// A kind of node with three dimensions.
pub trait NodeKind3d: NodeKind {}

/// Takes the values of a kind to 3D and double precision, where all edits are worked out, and back.
pub trait Widening<Vector, Rotation, Matrix>:
    Propagate<Link = ChildOf, Local: Component<Mutability = Mutable> + Copy, Global: Copy> + Send + Sync
{
    /// Whether the pass heeds [`Shear`] and [`Inherit`].
    #[doc(hidden)]
    const MODIFIERS: bool = true;
    /// A shear, or a relative change of scale, that is only rounding.
    #[doc(hidden)]
    const NOISE: f64;

    #[doc(hidden)]
    fn widen(local: &Self::Local) -> Parts;
    /// Drops the shear. `old` is the value that the result replaces.
    #[doc(hidden)]
    fn narrow(parts: &Parts, old: &Self::Local) -> Self::Local;
    #[doc(hidden)]
    fn widen_global(global: &Self::Global) -> DAffine3;
    #[doc(hidden)]
    fn narrow_global(affine: &DAffine3) -> Self::Global;
    /// A 2D vector gets `z` as its third number.
    #[doc(hidden)]
    fn widen_vector(vector: Vector, z: f64) -> DVec3;
    #[doc(hidden)]
    fn narrow_vector(vector: DVec3) -> Vector;
    #[doc(hidden)]
    fn widen_rotation(rotation: Rotation) -> DQuat;
    /// A 2D matrix gets `z` as its layer.
    #[doc(hidden)]
    fn widen_matrix(matrix: Matrix, z: f64) -> DAffine3;
}

/// The pose of a node that may have modifiers. Passes and reads both use this, so they agree.
pub(crate) fn compose<K: NodeKind>(
    parent: Option<&K::Global>,
    local: &K::Local,
    shear: Option<&Shear>,
    inherit: Option<&Inherit>,
) -> K::Global {
    let (shear, inherit) =
        (shear.copied().unwrap_or_default(), inherit.copied().unwrap_or_default());
    if (shear, inherit) == (Shear::NONE, Inherit::ALL) {
        return parent.map_or_else(|| K::root(local), |parent| K::compose(parent, local));
    }
    let seat = inherit.seat(&parent.map_or(DAffine3::IDENTITY, K::widen_global));
    K::narrow_global(&seat.carry(&Parts { shear, ..K::widen(local) }.affine()))
}

/// The items of `Propagate` that all our own kinds share.
macro_rules! rule {
    ($global:ty) => {
        type Link = bevy_ecs::hierarchy::ChildOf;
        type Local = Self;
        type Global = $global;

        #[inline]
        fn root(local: &Self) -> $global {
            (*local).into()
        }

        #[inline]
        fn compose(parent: &$global, local: &Self) -> $global {
            parent.mul_transform(*local)
        }

        fn modifiers(set: &mut bevy_orrery_propagate::ModifierSet) {
            set.add::<$crate::Shear>().add::<$crate::Inherit>();
        }

        fn compose_modified(
            parent: Option<&$global>,
            local: &Self,
            modifiers: bevy_orrery_propagate::Modifiers,
        ) -> $global {
            $crate::kinds::compose::<Self>(parent, local, modifiers.get(), modifiers.get())
        }
    };
}

use rule;

/// Makes `$kind` a 3D kind of node in single precision.
#[doc(hidden)]
#[macro_export]
macro_rules! single_precision_kind {
    ($kind:ty, $local:path, modifiers: $modifiers:literal, noise: $noise:literal $(,)?) => {
        impl $crate::NodeKind for $kind {
            type Vector = glam::Vec3;
            type Rotation = glam::Quat;
            type Scalar = f32;
            type Matrix = glam::Affine3A;
        }

        impl $crate::NodeKind3d for $kind {}

        impl $crate::internals::Widening<glam::Vec3, glam::Quat, glam::Affine3A> for $kind {
            const MODIFIERS: bool = $modifiers;
            const NOISE: f64 = $noise;

            fn widen(local: &$local) -> $crate::internals::Parts {
                let (translation, scale) = (local.translation.into(), local.scale.into());
                $crate::internals::Parts::new(translation, local.rotation.as_dquat(), scale)
            }

            fn narrow(parts: &$crate::internals::Parts, _: &$local) -> $local {
                let (translation, scale) = (parts.translation.as_vec3(), parts.scale.as_vec3());
                $local { translation, rotation: parts.rotation.as_quat(), scale }
            }

            fn widen_global(global: &Self::Global) -> glam::DAffine3 {
                global.affine().as_daffine3()
            }

            fn narrow_global(affine: &glam::DAffine3) -> Self::Global {
                affine.as_affine3a().into()
            }

            fn widen_vector(vector: glam::Vec3, _: f64) -> glam::DVec3 {
                vector.into()
            }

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

/// Whether two lists of numbers have the same bits, any NaN being like any other.
#[inline]
fn same_numbers<F: Copy + Into<f64>, const N: usize>(a: [F; N], b: [F; N]) -> bool {
    // The translation is last, and nearly always settles the matter.
    a.into_iter().zip(b).rev().all(|(a, b)| {
        let (a, b): (f64, f64) = (a.into(), b.into());
        a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan()
    })
}
