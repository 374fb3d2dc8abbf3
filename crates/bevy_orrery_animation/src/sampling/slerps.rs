//! Spherical interpolation of eight rotations at once.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use fearless_simd::{f32x8, prelude::*};
use glam::Vec4;

const LANES: usize = 8;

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
    from: [Vec4; LANES],
    to: [Vec4; LANES],
    shares: [f32; LANES],
    channels: [u32; LANES],
    len: usize,
}

impl<S: Simd, F: Fn(Vec4, &mut Vec4)> Slerps<S, F> {
    #[inline(always)]
    pub fn new(simd: S, store: F) -> Self {
        let (from, to) = ([Vec4::ZERO; LANES], [Vec4::ZERO; LANES]);
        Self { simd, store, from, to, shares: [0.0; LANES], channels: [0; LANES], len: 0 }
    }

    #[inline(always)]
    pub fn push(&mut self, from: Vec4, to: Vec4, share: f32, channel: u32, pose: &mut [Vec4]) {
        let at = self.len % LANES;
        (self.from[at], self.to[at]) = (from, to);
        (self.shares[at], self.channels[at]) = (share, channel);
        self.len = at + 1;
        if self.len == LANES {
            self.flush(pose);
        }
    }

    /// Whole eights do not wait.
    #[inline(always)]
    pub fn push_all(
        &mut self,
        from: &[Vec4],
        to: &[Vec4],
        share: f32,
        mut channels: impl Iterator<Item = u32>,
        pose: &mut [Vec4],
    ) {
        let ((from, last_from), (to, last_to)) = (from.as_chunks(), to.as_chunks());
        for (from, to) in from.iter().zip(to) {
            self.run(from, to, f32x8::splat(self.simd, share), &mut channels, pose);
        }
        for ((&from, &to), channel) in last_from.iter().zip(last_to).zip(channels) {
            self.push(from, to, share, channel, pose);
        }
    }

    #[inline(always)]
    pub fn flush(&mut self, pose: &mut [Vec4]) {
        let len = std::mem::take(&mut self.len);
        if len > 0 {
            let shares = f32x8::from_slice(self.simd, &self.shares);
            self.run(&self.from, &self.to, shares, self.channels.into_iter().take(len), pose);
        }
    }

    #[inline(always)]
    fn run(
        &self,
        from: &[Vec4; LANES],
        to: &[Vec4; LANES],
        shares: f32x8<S>,
        channels: impl Iterator<Item = u32>,
        pose: &mut [Vec4],
    ) {
        let simd = self.simd;
        let results = store(simd, slerp(simd, load(simd, from), load(simd, to), shares));
        for (&result, channel) in results.iter().zip(channels) {
            if let Some(value) = pose.get_mut(channel as usize) {
                (self.store)(Vec4::from_array(result), value);
            }
        }
    }
}

/// The x, y, z and w of eight quaternions.
type Quats<S> = [f32x8<S>; 4];

#[inline(always)]
fn load<S: Simd>(simd: S, quats: &[Vec4; LANES]) -> Quats<S> {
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
fn store<S: Simd>(simd: S, [x, y, z, w]: Quats<S>) -> [[f32; 4]; LANES] {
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
    let mut length = polynomial(simd, &SINE, angle * angle) * angle;
    if is_close.any_true() {
        length = is_close.select(dot(sum, sum).sqrt(), length);
    }
    [sum[0] / length, sum[1] / length, sum[2] / length, sum[3] / length]
}
