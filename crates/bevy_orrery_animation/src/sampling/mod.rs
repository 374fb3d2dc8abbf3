//! Sampling and blending, apart from players and from the world.
//!
//! A *pose* is a slice of *channels*, each a `Vec4`: a translation, a rotation, a scale, or four
//! morph weights. All arithmetic is glam's and Bevy's, in their order, with no fused multiply-add.
//! So results are the same on every CPU, and equal bevy_animation's to the bit.

mod baked;
mod baked_rotations;
mod blend;
mod curves;
mod quats;
mod ragged;
mod slerps;
mod spans;

pub use blend::{add, mix};
pub use curves::{Curve, Curves};

/// What a channel holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Four numbers that are interpolated each by itself.
    Vector,
    /// A quaternion.
    Rotation,
}

/// How a track gets from one key to the next, as glTF defines it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Interpolation {
    /// A key holds until the next.
    Step,
    /// At an even speed. A rotation takes the shorter arc.
    #[default]
    Linear,
    /// On a Hermite spline. A key has three values: its in-tangent, itself, and its out-tangent.
    CubicSpline,
}

impl Interpolation {
    pub(crate) fn values_per_key(self) -> usize {
        if self == Self::CubicSpline { 3 } else { 1 }
    }
}
