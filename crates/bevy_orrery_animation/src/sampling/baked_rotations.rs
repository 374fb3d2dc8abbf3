//! [Baked](super::baked) curves of linear rotations, with the arc from each key to the next worked out.

use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use glam::Vec4;

use super::Curve;
use super::quats::{LANES, arcs, load, slerp, store};
use super::spans::{Span, key_at, put};

/// One key of eight curves.
#[derive(Debug)]
#[repr(align(32))]
struct Eight {
    quats: [[f32; LANES]; 4],
    arcs: [[f32; LANES]; 3],
}

#[derive(Debug)]
pub(super) struct BakedRotations {
    times: Box<[f32]>,
    /// Their places in the list of all curves. The last one fills up the last eight.
    curves: Box<[[u32; LANES]]>,
    /// Key by key.
    eights: Box<[Eight]>,
}

impl BakedRotations {
    pub fn new(all: &[Curve], mut curves: Vec<u32>) -> Self {
        curves.resize(curves.len().next_multiple_of(LANES), curves[curves.len() - 1]);
        let (times, curves) = (all[curves[0] as usize].times, curves.as_chunks().0);
        let keys = (0..times.len()).flat_map(|key| curves.iter().map(move |eight| (key, eight)));
        let eights = keys.map(|(key, eight)| {
            let values = |key: usize| eight.map(|curve| all[curve as usize].values[key]);
            let (from, to) = (values(key), values((key + 1).min(times.len() - 1)));
            dispatch!(Level::new(), simd => {
                let from = load(simd, &from);
                let arcs = arcs(simd, from, load(simd, &to));
                Eight { quats: from.map(Into::into), arcs: arcs.map(Into::into) }
            })
        });
        Self { times: times.into(), eights: eights.collect(), curves: curves.into() }
    }

    #[inline(always)]
    pub fn sample(&self, simd: impl Simd, time: f32, channels: &[u32], pose: &mut [Vec4]) {
        let key = key_at(&self.times, time);
        let span = self.times.get(key + 1).and_then(|&to| Span::new(self.times[key], time, to));
        let (from, to) = self.eights[key * self.curves.len()..].split_at(self.curves.len());
        for (at, (from, curves)) in from.iter().zip(&self.curves).enumerate() {
            let mut quats = lanes(simd, &from.quats);
            if let Some(Span { share, .. }) = span {
                let (to, arcs) = (lanes(simd, &to[at].quats), lanes(simd, &from.arcs));
                quats = slerp(simd, quats, to, arcs, f32x8::splat(simd, share));
            }
            for (&quat, &curve) in store(simd, quats).iter().zip(curves) {
                put(pose, channels[curve as usize], Vec4::from_array(quat));
            }
        }
    }
}

#[inline(always)]
fn lanes<S: Simd, const N: usize>(simd: S, numbers: &[[f32; LANES]; N]) -> [f32x8<S>; N] {
    let mut lanes = [f32x8::splat(simd, 0.0); N];
    for (lanes, numbers) in lanes.iter_mut().zip(numbers) {
        *lanes = f32x8::from_slice(simd, numbers);
    }
    lanes
}
