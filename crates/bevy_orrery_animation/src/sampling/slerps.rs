//! Gathers slerps that come one by one into eights.

use fearless_simd::{f32x8, prelude::*};
use glam::Vec4;

use super::quats::{LANES, arcs, load, slerp, store};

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

    #[inline(always)]
    pub fn flush(&mut self, pose: &mut [Vec4]) {
        let (simd, len) = (self.simd, std::mem::take(&mut self.len));
        if len == 0 {
            return;
        }
        let (from, to) = (load(simd, &self.from), load(simd, &self.to));
        let shares = f32x8::from_slice(simd, &self.shares);
        let results = store(simd, slerp(simd, from, to, arcs(simd, from, to), shares));
        for (&result, &channel) in results.iter().zip(&self.channels).take(len) {
            if let Some(value) = pose.get_mut(channel as usize) {
                (self.store)(Vec4::from_array(result), value);
            }
        }
    }
}
