//! The pose between two others, field by field.

use bevy_ecs::component::{Component, Mutable};
use glam::{DQuat, DVec3, Quat, Vec2, Vec3};

use crate::{Transform, Transform2d, Transform64};

/// The local transform of the kind of node `K`.
pub trait Interpolate<K>: Component<Mutability = Mutable> + Copy + PartialEq {
    /// The pose that is this `fraction` of the way to `to`.
    #[doc(hidden)]
    fn blend(&self, to: &Self, fraction: f64) -> Self;

    /// Takes each field of `written` that differs from that of `shown`.
    #[doc(hidden)]
    fn take_edits(&mut self, shown: &Self, written: &Self);
}

/// A translation, a rotation or a scale.
pub trait Field: Copy + PartialEq {
    /// The value on the shortest way to `to`. It is `to` if either is not finite.
    fn toward(self, to: Self, fraction: f64) -> Self;
}

macro_rules! fields {
    ($($field:ty: $scalar:ty, $between:ident;)*) => {$(
        impl Field for $field {
            #[inline]
            fn toward(self, to: Self, fraction: f64) -> Self {
                if self == to {
                    return to;
                }
                let between = $between!(self, to, fraction as $scalar);
                if between.is_finite() { between } else { to }
            }
        }
    )*};
}

// Unlike glam's `lerp`, this leaves an axis that does not move exactly where it is.
macro_rules! line {
    ($from:expr, $to:expr, $fraction:expr) => {
        $from + ($to - $from) * $fraction
    };
}

macro_rules! arc {
    ($from:expr, $to:expr, $fraction:expr) => {
        $from.slerp($to, $fraction)
    };
}

macro_rules! angle {
    ($from:expr, $to:expr, $fraction:expr) => {{
        use std::f32::consts::TAU;
        let turn = $to - $from;
        $from + (turn - (turn / TAU).round_ties_even() * TAU) * $fraction
    }};
}

fields! {
    Vec2: f32, line;
    Vec3: f32, line;
    DVec3: f64, line;
    Quat: f32, arc;
    DQuat: f64, arc;
    f32: f32, angle;
}

/// Implements `Interpolate` for a translation, a rotation, a scale, and any fields that are not blended.
#[doc(hidden)]
#[macro_export]
macro_rules! interpolate_fields {
    (@take $into:expr, $shown:expr, $written:ident: $($field:ident),*) => {$(
        if $written.$field != $shown.$field {
            $into.$field = $written.$field;
        }
    )*};
    ($kind:ty, $local:ty $(, $other:ident)*) => {
        impl $crate::internals::Interpolate<$kind> for $local {
            #[inline]
            fn blend(&self, to: &Self, fraction: f64) -> Self {
                use $crate::internals::Field;
                Self {
                    translation: self.translation.toward(to.translation, fraction),
                    rotation: self.rotation.toward(to.rotation, fraction),
                    scale: self.scale.toward(to.scale, fraction),
                    $($other: to.$other,)*
                }
            }

            fn take_edits(&mut self, shown: &Self, written: &Self) {
                $crate::interpolate_fields!(
                    @take self, shown, written: translation, rotation, scale $(, $other)*
                );
            }
        }
    };
}

interpolate_fields!(Transform, Transform);
interpolate_fields!(Transform64, Transform64);
interpolate_fields!(Transform2d, Transform2d, layer);
