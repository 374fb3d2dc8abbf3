//! What the code that serves all kinds of node needs of each.

use std::any::Any;
use std::fmt::Debug;

use bevy_ecs::component::{Component, Mutable};
use bevy_ecs::hierarchy::ChildOf;
use bevy_orrery_propagate::Propagate;
use glam::{DAffine3, DQuat, DVec3};

use crate::decomposed::Decomposed;
use crate::interpolation::Interpolate;
#[cfg(doc)]
use crate::{PoseModifiers, Transform, Transform2d, Transform64};

/// A kind of node: [`Transform`], [`Transform64`], [`Transform2d`], or the drop-in's
/// `BevyTransform`. It cannot be implemented elsewhere.
///
/// The two kinds in 3D follow each other. To a node, an ancestor of any other kind is a folder: it
/// counts as identity.
pub trait NodeKind: Widening<Self::Vector, Self::Rotation, Self::Matrix> + Precisions {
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

/// How a kind goes with the same kind in another precision.
pub trait Precisions {
    /// The local transform of the other precision.
    #[doc(hidden)]
    type Other: Component + Copy;

    /// Whether there is one.
    #[doc(hidden)]
    const HAS_OTHER: bool = false;

    /// Whether it is our f32 kind, which counts from the origin, and can be driven.
    #[doc(hidden)]
    const RIDES: bool = false;
}

/// The [`Precisions::Other`] of a kind that has none. No entity has it.
#[derive(Component, Clone, Copy)]
pub enum NoOtherPrecision {}

/// `value`, if it is a `B`. The compiler knows which.
#[inline]
pub(crate) fn cast<A: Any, B: Any + Copy>(value: &A) -> Option<B> {
    (value as &dyn Any).downcast_ref().copied()
}

/// Takes the values of a kind to 3D and double precision, where all edits are worked out, and back.
pub trait Widening<Vector, Rotation, Matrix>:
    Propagate<
        Link = ChildOf,
        Local: Component<Mutability = Mutable> + Interpolate<Self>,
        Global: Copy,
    > + Send
    + Sync
{
    /// Whether the pass heeds [`PoseModifiers`] and attachments.
    #[doc(hidden)]
    const MODIFIERS: bool = true;

    /// A shear, or a relative change of scale, that is only rounding.
    #[doc(hidden)]
    const NOISE: f64;
    /// A shear that an edit drops where it cannot be written, rather than fail.
    #[doc(hidden)]
    const NEGLIGIBLE_SHEAR: f64 = 5e-5;
    /// The axis on which the world transform's `rotation` takes every mirror to lie, if any.
    #[doc(hidden)]
    const MIRROR_AXIS: Option<usize> = None;

    #[doc(hidden)]
    fn widen(local: &Self::Local) -> Decomposed;
    /// Drops the shear. `old` is the value that the result replaces.
    #[doc(hidden)]
    fn narrow(parts: &Decomposed, old: &Self::Local) -> Self::Local;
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
