//! Spherical interpolation of eight rotations at once.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use fearless_simd::{f32x8, prelude::*};
use glam::Vec4;

const LANES: usize = 8;
/// A slerp is one long chain of operations. The CPU overlaps those of this many rotations.
const CAPACITY: usize = 4 * LANES;

/// The coefficients of glam's minimax polynomials, highest first.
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

/// Slerps that wait for enough others. Each result goes to `store`, with its channel of the pose.
pub(super) struct Slerps<S, F> {
    simd: S,
    store: F,
    from: [[f32; 4]; CAPACITY],
    to: [[f32; 4]; CAPACITY],
    shares: [f32; CAPACITY],
    channels: [u32; CAPACITY],
    len: usize,
}

impl<S: Simd, F: Fn(Vec4, &mut Vec4)> Slerps<S, F> {
    #[inline(always)]
    pub fn new(simd: S, store: F) -> Self {
        let (from, to) = ([[0.0; 4]; CAPACITY], [[0.0; 4]; CAPACITY]);
        Self { simd, store, from, to, shares: [0.0; CAPACITY], channels: [0; CAPACITY], len: 0 }
    }

    #[inline(always)]
    pub fn push(&mut self, from: Vec4, to: Vec4, share: f32, channel: u32, pose: &mut [Vec4]) {
        let at = self.len % CAPACITY;
        (self.from[at], self.to[at]) = (from.to_array(), to.to_array());
        (self.shares[at], self.channels[at]) = (share, channel);
        self.len = at + 1;
        if self.len == CAPACITY {
            self.flush(pose);
        }
    }

    #[inline(always)]
    pub fn flush(&mut self, pose: &mut [Vec4]) {
        let (simd, len) = (self.simd, std::mem::take(&mut self.len).min(CAPACITY));
        for eighth in 0..len.div_ceil(LANES) {
            let from = &mut self.from.as_chunks_mut().0[eighth];
            let to = load(simd, &self.to.as_chunks().0[eighth]);
            let shares = f32x8::from_slice(simd, &self.shares[eighth * LANES..][..LANES]);
            store(simd, slerp(simd, load(simd, from), to, shares), from);
        }
        for (&result, &channel) in self.from[..len].iter().zip(&self.channels) {
            if let Some(value) = pose.get_mut(channel as usize) {
                (self.store)(Vec4::from_array(result), value);
            }
        }
    }
}

/// The x, y, z and w of eight quaternions.
type Quats<S> = [f32x8<S>; 4];

/// Transposes the two 4 by 4 matrices that lie side by side in `rows`.
#[inline(always)]
fn transpose<S: Simd>(simd: S, [a, b, c, d]: Quats<S>) -> Quats<S> {
    // Each of these compiles to one shuffle.
    macro_rules! pick {
        ($p:ident, $q:ident, $i:literal, $j:literal, $k:literal, $l:literal) => {{
            let (p, q) = ($p.to_array(), $q.to_array());
            let lanes = [p[$i], p[$j], q[$k], q[$l], p[$i + 4], p[$j + 4], q[$k + 4], q[$l + 4]];
            f32x8::from_slice(simd, &lanes)
        }};
    }
    let (ab_low, ab_high) = (pick!(a, b, 0, 1, 0, 1), pick!(a, b, 2, 3, 2, 3));
    let (cd_low, cd_high) = (pick!(c, d, 0, 1, 0, 1), pick!(c, d, 2, 3, 2, 3));
    [
        pick!(ab_low, cd_low, 0, 2, 0, 2),
        pick!(ab_low, cd_low, 1, 3, 1, 3),
        pick!(ab_high, cd_high, 0, 2, 0, 2),
        pick!(ab_high, cd_high, 1, 3, 1, 3),
    ]
}

#[inline(always)]
fn load<S: Simd>(simd: S, quats: &[[f32; 4]; LANES]) -> Quats<S> {
    let mut rows = [f32x8::splat(simd, 0.0); 4];
    for (at, row) in rows.iter_mut().enumerate() {
        *row = simd.combine_f32x4(quats[at].simd_into(simd), quats[at + 4].simd_into(simd));
    }
    transpose(simd, rows)
}

#[inline(always)]
fn store<S: Simd>(simd: S, lanes: Quats<S>, quats: &mut [[f32; 4]; LANES]) {
    for (at, row) in transpose(simd, lanes).into_iter().enumerate() {
        let (low, high) = simd.split_f32x8(row);
        (quats[at], quats[at + 4]) = (low.to_array(), high.to_array());
    }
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

#[inline(always)]
fn slerp<S: Simd>(simd: S, from: Quats<S>, to: Quats<S>, share: f32x8<S>) -> Quats<S> {
    let one = f32x8::splat(simd, 1.0);
    let signed = dot(from, to);
    let (cosine, rest) = (signed.abs(), one - share);
    let angle = polynomial(simd, &ACOS, cosine) * (one - cosine).max(0.0).sqrt();
    // Where there is next to no arc, its chord is taken, and made of unit length.
    let is_close = cosine.simd_gt(1.0 - f32::EPSILON);
    let of_from = is_close.select(rest, sine(simd, rest * angle));
    let of_to = is_close.select(share, sine(simd, share * angle));
    let of_to = signed.simd_lt(0.0).select(-of_to, of_to);
    let mut sum = from;
    for (sum, to) in sum.iter_mut().zip(to) {
        *sum = *sum * of_from + to * of_to;
    }
    let length = is_close.select(dot(sum, sum).sqrt(), sine(simd, angle));
    [sum[0] / length, sum[1] / length, sum[2] / length, sum[3] / length]
}
