//! The pose between two others, field by field.

use std::f32::consts::TAU;
use std::ops::{Add, Mul, Sub};

use bevy_ecs::component::{Component, Mutable};
use glam::{DQuat, DVec3, Quat, Vec2, Vec3};

use crate::{Transform, Transform2d, Transform64};

/// The local transform of the kind of node `K`.
pub trait Interpolate<K>: Component<Mutability = Mutable> + Copy + PartialEq {
    /// The pose that is this `fraction` of the way to `to`.
    #[doc(hidden)]
    fn blend(&self, to: &Self, fraction: f64) -> Self;

    /// Takes what differs from `shown` in `written`.
    #[doc(hidden)]
    fn take_edits(&mut self, shown: &Self, written: &Self);
}

/// A translation, a rotation or a scale.
pub trait Field: Copy + PartialEq {
    /// The value on the shortest way to `to`. It is `to` if either is not finite.
    fn toward(self, to: Self, fraction: f64) -> Self;

    /// Takes what differs from `shown` in `written`. The axes of a vector count apart.
    fn take_edits(&mut self, shown: Self, written: Self) {
        if written != shown {
            *self = written;
        }
    }
}

macro_rules! field {
    ($field:ty, $scalar:ty, $between:expr $(, axes: $differ:ident)?) => {
        impl Field for $field {
            $(fn take_edits(&mut self, shown: Self, written: Self) {
                *self = Self::select(written.$differ(shown), written, *self);
            })?

            #[inline]
            fn toward(self, to: Self, fraction: f64) -> Self {
                if self == to {
                    return to;
                }
                let between = $between(self, to, fraction as $scalar);
                if between.is_finite() { between } else { to }
            }
        }
    };
}

field!(Vec2, f32, along_line, axes: cmpne);
field!(Vec3, f32, along_line, axes: cmpne);
field!(DVec3, f64, along_line, axes: cmpne);
field!(Quat, f32, along_arc);
field!(DQuat, f64, DQuat::slerp);
field!(f32, f32, along_circle);

/// Unlike glam's `lerp`, this leaves an axis that does not move exactly where it is.
#[inline]
fn along_line<V, S>(from: V, to: V, fraction: S) -> V
where
    V: Copy + Add<Output = V> + Sub<Output = V> + Mul<S, Output = V>,
{
    from + (to - from) * fraction
}

/// Slerp. For a turn of up to 23°, as most steps are, its weights `sin(t a) / sin(a)` are a short
/// series in `cos(a) - 1`, whose next term is below 1e-8.
#[inline]
fn along_arc(from: Quat, to: Quat, fraction: f32) -> Quat {
    let bend = from.dot(to) - 1.0;
    if bend.abs() > 0.02 {
        return from.slerp(to, fraction);
    }
    let t = Vec2::new(1.0 - fraction, fraction);
    let factor = |n: f32| (t * t - n * n) * (n * (2.0 * n + 1.0)).recip() * bend;
    let weights = t * (1.0 + factor(1.0) * (1.0 + factor(2.0) * (1.0 + factor(3.0))));
    from * weights.x + to * weights.y
}

#[inline]
fn along_circle(from: f32, to: f32, fraction: f32) -> f32 {
    let turn = to - from;
    from + (turn - (turn / TAU).round_ties_even() * TAU) * fraction
}

/// Implements `Interpolate` for a translation, a rotation, a scale, and any fields that are not blended.
#[doc(hidden)]
#[macro_export]
macro_rules! interpolate_fields {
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
                use $crate::internals::Field;
                self.translation.take_edits(shown.translation, written.translation);
                self.rotation.take_edits(shown.rotation, written.rotation);
                self.scale.take_edits(shown.scale, written.scale);
                $(self.$other.take_edits(shown.$other, written.$other);)*
            }
        }
    };
}

interpolate_fields!(Transform, Transform);
interpolate_fields!(Transform64, Transform64);
interpolate_fields!(Transform2d, Transform2d, layer);
