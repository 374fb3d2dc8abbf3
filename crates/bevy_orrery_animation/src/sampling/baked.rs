//! Curves of one kind that have the same key times, as those of a baked clip do. Linear
//! rotations go in [`baked_rotations`](super::baked_rotations) instead.

use glam::Vec4;

use super::spans::{Span, finished, key_at, put};
use super::{Curve, Interpolation, Kind};

#[derive(Debug)]
pub(super) struct Baked {
    kind: Kind,
    interpolation: Interpolation,
    times: Box<[f32]>,
    /// Their places in the list of all curves.
    curves: Box<[u32]>,
    /// Key by key, and within a key curve by curve.
    values: Box<[Vec4]>,
}

impl Baked {
    pub fn new(all: &[Curve], curves: Vec<u32>) -> Self {
        let Curve { kind, interpolation, times, .. } = all[curves[0] as usize];
        let width = interpolation.values_per_key();
        let mut values = Vec::with_capacity(times.len() * curves.len() * width);
        for key in 0..times.len() {
            for &curve in &curves {
                values.extend(&all[curve as usize].values[key * width..][..width]);
            }
        }
        Self {
            kind,
            interpolation,
            times: times.into(),
            curves: curves.into(),
            values: values.into(),
        }
    }

    #[inline(always)]
    pub fn sample(&self, time: f32, channels: &[u32], pose: &mut [Vec4]) {
        let (key, count, kind) = (key_at(&self.times, time), self.curves.len(), self.kind);
        let span = self.times.get(key + 1).and_then(|&to| Span::new(self.times[key], time, to));
        let targets = self.curves.iter().map(|&curve| channels[curve as usize]);
        if self.interpolation == Interpolation::CubicSpline {
            let (from, to) = self.values.as_chunks().0[key * count..].split_at(count);
            return match span {
                Some(span) => {
                    let points = from.iter().zip(to).map(|(from, to)| span.hermite(from, to));
                    scatter(targets, points.map(|point| finished(kind, point)), pose);
                }
                None => scatter(targets, from.iter().map(|key| finished(kind, key[1])), pose),
            };
        }
        let (from, to) = self.values[key * count..].split_at(count);
        match span {
            Some(span) if self.interpolation == Interpolation::Linear => {
                scatter(targets, from.iter().zip(to).map(|(&from, &to)| span.lerp(from, to)), pose);
            }
            Some(span) if span.has_stepped() => scatter(targets, to.iter().copied(), pose),
            _ => scatter(targets, from.iter().copied(), pose),
        }
    }
}

#[inline(always)]
fn scatter(
    channels: impl Iterator<Item = u32>,
    values: impl Iterator<Item = Vec4>,
    pose: &mut [Vec4],
) {
    for (channel, value) in channels.zip(values) {
        put(pose, channel, value);
    }
}
