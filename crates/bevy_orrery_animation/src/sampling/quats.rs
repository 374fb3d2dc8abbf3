//! glam's slerp, on eight rotations at once.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use fearless_simd::{f32x8, prelude::*};
use glam::Vec4;

pub(super) const LANES: usize = 8;

/// The coefficients of glam's minimax polynomials, highest first.
#[expect(clippy::approx_constant, reason = "the last is one bit below a right angle")]
const ACOS: [f32; 8] = [
    -0.001_262_491_1,
    0.006_670_09,
    -0.017_088_126,
    0.030_891_88,
    -0.050_174_303,
    0.088_978_99,
    -0.214_598_8,
    1.570_796_3,
];
const SINE: [f32; 6] =
    [-2.388_985_9e-8, 2.752_556_2e-6, -0.000_198_408_74, 0.008_333_331, -0.166_666_67, 1.0];

/// The x, y, z and w of eight quaternions.
pub(super) type Quats<S> = [f32x8<S>; 4];

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, quats: &[Vec4; LANES]) -> Quats<S> {
    // `map` would not be inlined.
    let mut numbers = [[0.0; 4]; LANES];
    for (numbers, quat) in numbers.iter_mut().zip(quats) {
        *numbers = quat.to_array();
    }
    let halves = numbers.as_flattened().as_chunks().0;
    let [a, b, c, d] = simd.load_four_interleaved_f32x4(&halves[0]);
    let [e, f, g, h] = simd.load_four_interleaved_f32x4(&halves[1]);
    [a.combine(e), b.combine(f), c.combine(g), d.combine(h)]
}

#[inline(always)]
pub(super) fn store<S: Simd>(simd: S, [x, y, z, w]: Quats<S>) -> [[f32; 4]; LANES] {
    let ((a, e), (b, f), (c, g), (d, h)) = (x.split(), y.split(), z.split(), w.split());
    let mut numbers = [[0.0; 4]; LANES];
    let halves = numbers.as_flattened_mut().as_chunks_mut().0;
    simd.store_four_interleaved_f32x4([a, b, c, d], &mut halves[0]);
    simd.store_four_interleaved_f32x4([e, f, g, h], &mut halves[1]);
    numbers
}

/// Summed as glam sums it on x86-64.
#[inline(always)]
fn dot<S: Simd>(a: Quats<S>, b: Quats<S>) -> f32x8<S> {
    (a[0] * b[0] + a[2] * b[2]) + (a[1] * b[1] + a[3] * b[3])
}

#[inline(always)]
fn polynomial<S: Simd>(simd: S, coefficients: &[f32], x: f32x8<S>) -> f32x8<S> {
    let mut sum = f32x8::splat(simd, coefficients[0]);
    for &coefficient in &coefficients[1..] {
        sum = sum * x + coefficient;
    }
    sum
}

#[inline(always)]
fn sine<S: Simd>(simd: S, mut angle: f32x8<S>) -> f32x8<S> {
    // Only a share outside of 0 to 1, as an additive weight can be, leads far from zero.
    if angle.abs().simd_gt(FRAC_PI_2).any_true() {
        angle -= (angle * (1.0 / TAU)).round_ties_even() * TAU;
        let mirrored = f32x8::splat(simd, PI).copysign(angle) - angle;
        angle = angle.abs().simd_gt(FRAC_PI_2).select(mirrored, angle);
    }
    polynomial(simd, &SINE, angle * angle) * angle
}

/// The part of a slerp that its share has no say in: the arc's signed cosine, its angle and its sine.
pub(super) type Arcs<S> = [f32x8<S>; 3];

#[inline(always)]
pub(super) fn arcs<S: Simd>(simd: S, from: Quats<S>, to: Quats<S>) -> Arcs<S> {
    let signed = dot(from, to);
    let cosine = signed.abs();
    let angle =
        polynomial(simd, &ACOS, cosine) * (f32x8::splat(simd, 1.0) - cosine).max(0.0).sqrt();
    [signed, angle, polynomial(simd, &SINE, angle * angle) * angle]
}

#[inline(always)]
pub(super) fn slerp<S: Simd>(
    simd: S,
    from: Quats<S>,
    to: Quats<S>,
    [signed, angle, mut length]: Arcs<S>,
    share: f32x8<S>,
) -> Quats<S> {
    let rest = f32x8::splat(simd, 1.0) - share;
    // Where there is next to no arc, its chord is taken, and made of unit length.
    let is_close = signed.abs().simd_gt(1.0 - f32::EPSILON);
    let of_from = is_close.select(rest, sine(simd, rest * angle));
    let of_to = is_close.select(share, sine(simd, share * angle));
    let of_to = signed.simd_lt(0.0).select(-of_to, of_to);
    let mut sum = from;
    for (sum, to) in sum.iter_mut().zip(to) {
        *sum = *sum * of_from + to * of_to;
    }
    if is_close.any_true() {
        length = is_close.select(dot(sum, sum).sqrt(), length);
    }
    [sum[0] / length, sum[1] / length, sum[2] / length, sum[3] / length]
}
