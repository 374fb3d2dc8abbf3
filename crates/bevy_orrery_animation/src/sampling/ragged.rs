//! Curves of one kind that each have key times of their own, as after key reduction.

use fearless_simd::Simd;
use glam::Vec4;

use super::slerps::Slerps;
use super::spans::{Span, finished, key_at, put};
use super::{Curve, Interpolation, Kind};

/// How many entries its table may have for each key. Curves whose times never meet go eight to a
/// group, and those that were thinned out of one grid go all in one.
const ENTRIES_PER_KEY: usize = 8;

#[derive(Debug)]
pub(super) struct Ragged {
    kind: Kind,
    interpolation: Interpolation,
    /// Their places in the list of all curves.
    curves: Box<[u32]>,
    /// Minus infinity, and then each time at which one of them has a key.
    moments: Box<[f32]>,
    /// Moment by moment, the key that each curve is at.
    table: Box<[u32]>,
    /// Curve by curve. After each comes one more key, at the time NaN, to which no span leads.
    times: Box<[f32]>,
    values: Box<[Vec4]>,
}

impl Ragged {
    /// Puts `members` of `all`, which are of one kind and interpolation, in few groups.
    pub fn gather(all: &[Curve], mut members: &[u32]) -> Vec<Self> {
        let mut groups = Vec::new();
        while !members.is_empty() {
            let (mut moments, mut keys, mut count) = (vec![f32::NEG_INFINITY], 0, 0);
            for times in members.iter().map(|&curve| all[curve as usize].times) {
                let mut merged = [&moments, times].concat();
                merged.sort_by(f32::total_cmp);
                merged.dedup();
                keys += times.len();
                if merged.len() * (count + 1) > keys * ENTRIES_PER_KEY {
                    break;
                }
                (moments, count) = (merged, count + 1);
            }
            groups.push(Self::new(all, &members[..count], moments));
            members = &members[count..];
        }
        groups
    }

    fn new(all: &[Curve], curves: &[u32], moments: Vec<f32>) -> Self {
        let Curve { kind, interpolation, .. } = all[curves[0] as usize];
        let (mut times, mut values) = (Vec::new(), Vec::new());
        let (mut table, width) =
            (vec![0; moments.len() * curves.len()], interpolation.values_per_key());
        for (place, curve) in curves.iter().map(|&curve| &all[curve as usize]).enumerate() {
            for (row, &moment) in table.chunks_mut(curves.len()).zip(&moments) {
                row[place] = (times.len() + key_at(curve.times, moment)) as u32;
            }
            times.extend(curve.times.iter().chain(&[f32::NAN]));
            values.extend(&curve.values[..curve.times.len() * width]);
            values.resize(times.len() * width, Vec4::ZERO);
        }
        let (curves, moments, table) = (curves.into(), moments.into(), table.into());
        Self {
            kind,
            interpolation,
            curves,
            moments,
            table,
            times: times.into(),
            values: values.into(),
        }
    }

    #[inline(always)]
    pub fn sample(
        &self,
        time: f32,
        channels: &[u32],
        pose: &mut [Vec4],
        slerps: &mut Slerps<impl Simd, impl Fn(Vec4, &mut Vec4)>,
    ) {
        let (kind, times, values) = (self.kind, &*self.times, &*self.values);
        let row = &self.table[key_at(&self.moments, time) * self.curves.len()..];
        let places = self.curves.iter().zip(row).map(|(&curve, &key)| {
            let (key, around) = (key as usize, &times[key as usize..][..2]);
            (channels[curve as usize], key, Span::new(around[0], time, around[1]))
        });
        match (self.interpolation, kind) {
            (Interpolation::Linear, Kind::Rotation) => {
                for (channel, key, span) in places {
                    match span {
                        Some(span) => {
                            slerps.push(values[key], values[key + 1], span.share, channel, pose)
                        }
                        None => put(pose, channel, values[key]),
                    }
                }
            }
            (Interpolation::Linear, Kind::Vector) => {
                for (channel, key, span) in places {
                    let (from, to) = (values[key], values[key + 1]);
                    put(pose, channel, span.map_or(from, |span| span.lerp(from, to)));
                }
            }
            (Interpolation::CubicSpline, _) => {
                let keys = values.as_chunks().0;
                for (channel, key, span) in places {
                    let point =
                        span.map_or(keys[key][1], |it| it.hermite(&keys[key], &keys[key + 1]));
                    put(pose, channel, finished(kind, point));
                }
            }
            (Interpolation::Step, _) => {
                for (channel, key, span) in places {
                    put(
                        pose,
                        channel,
                        values[key + usize::from(span.is_some_and(Span::has_stepped))],
                    );
                }
            }
        }
    }
}
