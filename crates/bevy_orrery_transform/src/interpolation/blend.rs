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

    /// This pose, with the signs that a step to `to` shows its scale with.
    #[doc(hidden)]
    fn unmirrored(&self, to: &Self) -> Self;

    /// This pose, moved by what `written` differs from `shown`.
    #[doc(hidden)]
    fn shifted(&self, shown: &Self, written: &Self) -> Self;
}

/// A translation, a rotation or a scale.
pub trait Field: Copy + PartialEq {
    /// The value on the shortest way to `to`. It is `to` if either is not finite.
    fn toward(self, to: Self, fraction: f64) -> Self;

    /// This value, moved by what `written` differs from `shown`. It is `written` where it equals `shown`,
    /// or the difference is not finite.
    fn shifted(self, shown: Self, written: Self) -> Self;

    /// For a scale: each axis that `to` has with the other sign gets that sign. A node that is flipped
    /// in a step would otherwise shrink to nothing on the way.
    #[inline]
    fn unmirrored(self, _to: Self) -> Self {
        self
    }
}

macro_rules! toward {
    ($scalar:ty, $between:expr) => {
        #[inline]
        fn toward(self, to: Self, fraction: f64) -> Self {
            if self == to {
                return to;
            }
            let between = $between(self, to, fraction as $scalar);
            if between.is_finite() { between } else { to }
        }
    };
}

macro_rules! vector_fields {
    ($($vector:ty: $scalar:ty),*) => {$(
        impl Field for $vector {
            toward!($scalar, along_line);

            fn shifted(self, shown: Self, written: Self) -> Self {
                let moved = self + (written - shown);
                let moved = Self::select(self.cmpne(shown) & moved.is_finite_mask(), moved, written);
                Self::select(written.cmpeq(shown), self, moved)
            }

            #[inline]
            fn unmirrored(self, to: Self) -> Self {
                Self::select((self * to).cmplt(Self::ZERO), -self, self)
            }
        }
    )*};
}

macro_rules! rotation_field {
    ($rotation:ty, $scalar:ty, $between:expr, $shift:expr) => {
        impl Field for $rotation {
            toward!($scalar, $between);

            fn shifted(self, shown: Self, written: Self) -> Self {
                let shift: fn(Self, Self, Self) -> Self = $shift;
                let moved = Some(shift(self, shown, written)).filter(|it| it.is_finite());
                if written == shown {
                    self
                } else {
                    moved.filter(|_| self != shown).unwrap_or(written)
                }
            }
        }
    };
}

vector_fields!(Vec2: f32, Vec3: f32, DVec3: f64);
rotation_field!(Quat, f32, along_arc, |end, from, to| (to * from.conjugate() * end).normalize());
rotation_field!(DQuat, f64, DQuat::slerp, |end, from, to| (to * from.conjugate() * end)
    .normalize());
rotation_field!(f32, f32, along_circle, |end, from, to| end + (to - from));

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
        impl $crate::internals::kinds::Interpolate<$kind> for $local {
            #[inline]
            fn blend(&self, to: &Self, fraction: f64) -> Self {
                use $crate::internals::kinds::Field;
                Self {
                    translation: self.translation.toward(to.translation, fraction),
                    rotation: self.rotation.toward(to.rotation, fraction),
                    scale: self.scale.unmirrored(to.scale).toward(to.scale, fraction),
                    $($other: to.$other,)*
                }
            }

            fn unmirrored(&self, to: &Self) -> Self {
                use $crate::internals::kinds::Field;
                Self { scale: self.scale.unmirrored(to.scale), ..*self }
            }

            fn shifted(&self, shown: &Self, written: &Self) -> Self {
                use $crate::internals::kinds::Field;
                Self {
                    translation: self.translation.shifted(shown.translation, written.translation),
                    rotation: self.rotation.shifted(shown.rotation, written.rotation),
                    scale: self.scale.shifted(shown.scale, written.scale),
                    $($other: self.$other.shifted(shown.$other, written.$other),)*
                }
            }
        }
    };
}

interpolate_fields!(Transform, Transform);
interpolate_fields!(Transform64, Transform64);
interpolate_fields!(Transform2d, Transform2d, layer);
