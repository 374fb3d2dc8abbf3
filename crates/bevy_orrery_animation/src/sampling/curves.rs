//! Curves that are laid out to be sampled together.

use std::hash::{Hash, Hasher};

use bevy_platform::collections::HashMap;
use fearless_simd::{Level, dispatch};
use glam::Vec4;

use super::sheaf::Sheaf;
use super::slerps::Slerps;
use super::strand::Strand;
use super::turns::Turns;
use super::{Interpolation, Kind};

/// Fewer curves than this are not worth a search of their own.
const LEAST_IN_STRAND: usize = 4;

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

/// Any number of curves, in groups that take one search each.
#[derive(Debug, Default)]
pub struct Curves {
    strands: Vec<Strand>,
    turns: Vec<Turns>,
    sheaves: Vec<Sheaf>,
}

/// Equal for curves that can go in one strand.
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
        let mut alike = HashMap::<_, Vec<_>>::new();
        for (index, curve) in (0u32..).zip(curves) {
            let likeness = Likeness(curve.kind, curve.interpolation, curve.times);
            alike.entry(likeness).or_default().push(index);
        }
        let (mut many, few): (Vec<_>, _) =
            alike.into_values().partition(|it| it.len() >= LEAST_IN_STRAND);
        many.sort();
        let style = |&index: &u32| {
            let Curve { kind, interpolation, .. } = curves[index as usize];
            (kind, interpolation)
        };
        let mut others = few.concat();
        others.sort_by_key(|index| (style(index).0 as u8, style(index).1 as u8, *index));
        let styles = others.chunk_by(|a, b| style(a) == style(b));
        let (turns, strands): (Vec<_>, _) = many
            .into_iter()
            .partition(|members| style(&members[0]) == (Kind::Rotation, Interpolation::Linear));
        Self {
            turns: turns.into_iter().map(|members| Turns::new(curves, members)).collect(),
            strands: strands.into_iter().map(|members| Strand::new(curves, members)).collect(),
            sheaves: styles.flat_map(|members| Sheaf::gather(curves, members)).collect(),
        }
    }

    /// Writes the value of curve `i` at `time` to `pose[channels[i]]`, if the pose has that channel.
    /// Before its first key and after its last, a curve holds that key. Of keys with equal times,
    /// the last one counts. NaN is before all keys.
    pub fn sample(&self, time: f32, channels: &[u32], pose: &mut [Vec4]) {
        dispatch!(Level::new(), simd => {
            for strand in &self.strands {
                strand.sample(time, channels, pose);
            }
            for turns in &self.turns {
                turns.sample(simd, time, channels, pose);
            }
            let mut slerps = Slerps::new(simd, |result, value| *value = result);
            for sheaf in &self.sheaves {
                sheaf.sample(time, channels, pose, &mut slerps);
            }
            slerps.flush(pose);
        });
    }
}
