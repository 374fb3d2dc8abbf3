//! Curves that are laid out to be sampled together.

use std::hash::{Hash, Hasher};

use bevy_platform::collections::HashMap;
use fearless_simd::{Level, Simd, dispatch};
use glam::{Quat, Vec4};
use smallvec::SmallVec;

use super::slerps::Slerps;
use super::timeline::{Place, Timeline};
use super::{Interpolation, Kind};

/// The keys of one channel.
#[derive(Clone, Copy, Debug)]
pub struct Curve<'a> {
    /// What the values are.
    pub kind: Kind,
    /// How to get from key to key.
    pub interpolation: Interpolation,
    /// Finite, in order, and at least one.
    pub times: &'a [f32],
    /// One for each time, or three for a cubic spline.
    pub values: &'a [Vec4],
}

/// Any number of curves.
#[derive(Debug, Default)]
pub struct Curves {
    strands: Vec<Strand>,
}

/// Curves of one kind that have the same key times, which are searched once for all of them.
#[derive(Debug)]
struct Strand {
    kind: Kind,
    interpolation: Interpolation,
    timeline: Timeline,
    /// Their places in the list that [`Curves::new`] was given.
    curves: SmallVec<[u32; 4]>,
    /// Key by key, and within a key curve by curve.
    values: Box<[Vec4]>,
}

/// Equal for curves that go in one strand.
#[derive(PartialEq)]
struct Likeness<'a>(Kind, Interpolation, &'a [f32]);

impl Eq for Likeness<'_> {}

impl Hash for Likeness<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.0, self.1).hash(state);
        self.2.iter().for_each(|time| time.abs().to_bits().hash(state));
    }
}

impl Curves {
    /// Panics if a curve has no keys, or too few values.
    pub fn new(curves: &[Curve]) -> Self {
        let mut alike = HashMap::<_, SmallVec<_>>::new();
        for (index, curve) in (0u32..).zip(curves) {
            let likeness = Likeness(curve.kind, curve.interpolation, curve.times);
            alike.entry(likeness).or_default().push(index);
        }
        let mut strands: Vec<_> = alike.into_values().collect();
        // Like work stands together, so that branches are foreseen.
        strands.sort_by_key(|members| {
            let first = &curves[members[0] as usize];
            (first.kind as u8, first.interpolation as u8, members[0])
        });
        Self { strands: strands.into_iter().map(|members| Strand::new(curves, members)).collect() }
    }

    /// Writes the value of curve `i` at `time` to `pose[channels[i]]`, if the pose has that channel.
    /// Before its first key and after its last, a curve holds that key.
    pub fn sample(&self, time: f32, channels: &[u32], pose: &mut [Vec4]) {
        dispatch!(Level::new(), simd => self.sample_with(simd, time, channels, pose));
    }

    #[inline(always)]
    fn sample_with(&self, simd: impl Simd, time: f32, channels: &[u32], pose: &mut [Vec4]) {
        let mut slerps = Slerps::new(simd, |result, value| *value = result);
        for strand in &self.strands {
            let (curves, values) = (&*strand.curves, &*strand.values);
            let targets = curves.iter().map(|&curve| channels[curve as usize]);
            let (count, place) = (curves.len(), strand.timeline.locate(time));
            match (place, strand.interpolation) {
                (Place::Between { key, share, .. }, Interpolation::Linear) => {
                    let (from, to) = values[key * count..].split_at(count);
                    let spans = from.iter().zip(to);
                    if strand.kind == Kind::Rotation {
                        for (channel, (&from, &to)) in targets.zip(spans) {
                            slerps.push(from, to, share, channel, pose);
                        }
                    } else {
                        scatter(targets, spans.map(|(a, b)| a * (1.0 - share) + b * share), pose);
                    }
                }
                (Place::Between { key, share, span }, Interpolation::CubicSpline) => {
                    let (from, to) = values.as_chunks().0[key * count..].split_at(count);
                    let points = from.iter().zip(to).map(hermite(share, span));
                    strand.scatter_spline(targets, points, pose);
                }
                (Place::Key(key), Interpolation::CubicSpline) => {
                    let keys = values.as_chunks().0[key * count..].iter();
                    strand.scatter_spline(targets, keys.map(|&[_, value, _]| value), pose);
                }
                // Just before a key, the share can round to 1. Bevy takes the step then.
                (Place::Between { key, share: 1.0.., .. }, _) => {
                    scatter(targets, values[(key + 1) * count..].iter().copied(), pose);
                }
                (Place::Key(key) | Place::Between { key, .. }, _) => {
                    scatter(targets, values[key * count..].iter().copied(), pose);
                }
            }
        }
        slerps.flush(pose);
    }
}

impl Strand {
    fn new(all: &[Curve], curves: SmallVec<[u32; 4]>) -> Self {
        let Curve { kind, interpolation, times, .. } = all[curves[0] as usize];
        let width = interpolation.values_per_key();
        let mut values = Vec::with_capacity(times.len() * curves.len() * width);
        for key in 0..times.len() {
            for &curve in &curves {
                values.extend(&all[curve as usize].values[key * width..][..width]);
            }
        }
        Self { kind, interpolation, timeline: Timeline::new(times), curves, values: values.into() }
    }

    #[inline(always)]
    fn scatter_spline(
        &self,
        channels: impl Iterator<Item = u32>,
        points: impl Iterator<Item = Vec4>,
        pose: &mut [Vec4],
    ) {
        match self.kind {
            Kind::Vector => scatter(channels, points, pose),
            Kind::Rotation => scatter(channels, points.map(normalized), pose),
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
        if let Some(slot) = pose.get_mut(channel as usize) {
            *slot = value;
        }
    }
}

/// The point that lies a share `s` of the way between two keys, which are `span` seconds apart.
#[inline(always)]
fn hermite(s: f32, span: f32) -> impl Fn((&[Vec4; 3], &[Vec4; 3])) -> Vec4 {
    let of_from = (2.0 * s - 3.0) * s * s + 1.0;
    let of_leaving = (s - 2.0) * s + 1.0;
    let (of_to, of_arriving) = ((3.0 - 2.0 * s) * s, (s - 1.0) * s);
    move |(&[_, from, leaving], &[arriving, to, _])| {
        from * of_from
            + leaving * span * s * of_leaving
            + to * s * of_to
            + arriving * span * s * of_arriving
    }
}

/// A spline between a quaternion and its negative can pass through zero.
#[inline(always)]
fn normalized(rotation: Vec4) -> Vec4 {
    let unit = rotation.normalize();
    if unit.is_finite() { unit } else { Quat::IDENTITY.into() }
}
