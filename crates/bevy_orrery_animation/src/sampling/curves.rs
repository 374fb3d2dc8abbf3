//! Curves that are laid out to be sampled together.

use std::hash::{Hash, Hasher};

use bevy_platform::collections::HashMap;
use fearless_simd::{Level, dispatch};
use glam::Vec4;

use super::baked::Baked;
use super::baked_rotations::BakedRotations;
use super::ragged::Ragged;
use super::slerps::Slerps;
use super::{Interpolation, Kind};

/// Fewer curves than this are not worth a search of their own.
const LEAST_BAKED: usize = 4;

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
    baked: Vec<Baked>,
    rotations: Vec<BakedRotations>,
    ragged: Vec<Ragged>,
}

/// Equal for curves that can go in one baked group.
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
            alike.into_values().partition(|it| it.len() >= LEAST_BAKED);
        many.sort();
        let style = |&index: &u32| {
            let Curve { kind, interpolation, .. } = curves[index as usize];
            (kind, interpolation)
        };
        let mut others = few.concat();
        others.sort_by_key(|index| (style(index).0 as u8, style(index).1 as u8, *index));
        let styles = others.chunk_by(|a, b| style(a) == style(b));
        let (rotations, baked): (Vec<_>, _) = many
            .into_iter()
            .partition(|members| style(&members[0]) == (Kind::Rotation, Interpolation::Linear));
        Self {
            rotations: rotations
                .into_iter()
                .map(|members| BakedRotations::new(curves, members))
                .collect(),
            baked: baked.into_iter().map(|members| Baked::new(curves, members)).collect(),
            ragged: styles.flat_map(|members| Ragged::gather(curves, members)).collect(),
        }
    }

    /// Writes the value of curve `i` at `time` to `pose[channels[i]]`, if the pose has that channel.
    /// Before its first key and after its last, a curve holds that key. Of keys with equal times,
    /// the last one counts. NaN is before all keys.
    pub fn sample(&self, time: f32, channels: &[u32], pose: &mut [Vec4]) {
        self.sample_at(Level::new(), time, channels, pose);
    }

    fn sample_at(&self, level: Level, time: f32, channels: &[u32], pose: &mut [Vec4]) {
        dispatch!(level, simd => {
            for group in &self.baked {
                group.sample(time, channels, pose);
            }
            for group in &self.rotations {
                group.sample(simd, time, channels, pose);
            }
            let mut slerps = Slerps::new(simd, |result, value| *value = result);
            for group in &self.ragged {
                group.sample(time, channels, pose, &mut slerps);
            }
            slerps.flush(pose);
        });
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use fearless_simd::Simd;

    use super::*;

    /// Each instruction set that this CPU has.
    fn levels() -> Vec<Level> {
        let (best, mut levels) = (Level::new(), vec![Level::baseline()]);
        #[cfg(target_arch = "x86_64")]
        {
            levels.extend(best.as_sse4_2().map(Simd::level));
            levels.extend(best.as_avx2().map(Simd::level));
        }
        levels.push(best);
        levels
    }

    #[test]
    fn each_instruction_set_gives_glams_slerp() {
        let mut rng = Rng::with_seed(5);
        let mut rotation = || Vec4::from_array([0; 4].map(|_| rng.f32() - 0.5)).normalize();
        let values: Vec<[Vec4; 2]> = (0..21).map(|_| [rotation(), rotation()]).collect();
        // Eleven share their times, and ten have times of their own.
        let times: Vec<_> = (0..21_u8).map(|at| [0.0, f32::from(at.max(10))]).collect();
        let (kind, interpolation) = (Kind::Rotation, Interpolation::Linear);
        let curves = times.iter().zip(&values);
        let curves: Vec<_> =
            curves.map(|(times, values)| Curve { kind, interpolation, times, values }).collect();
        let (all, channels) = (Curves::new(&curves), Vec::from_iter(0..21));
        assert!(!all.rotations.is_empty() && !all.ragged.is_empty());
        for time in [0.3, 4.0, 9.9] {
            let poses: Vec<_> = levels()
                .into_iter()
                .map(|level| {
                    let mut pose = vec![Vec4::ZERO; 21];
                    all.sample_at(level, time, &channels, &mut pose);
                    pose
                })
                .collect();
            assert!(poses.iter().all(|pose| *pose == poses[0]));
            for (curve, found) in curves.iter().zip(&poses[0]) {
                let [from, to] = [0, 1].map(|key| glam::Quat::from_vec4(curve.values[key]));
                assert!(found.abs_diff_eq(from.slerp(to, time / curve.times[1]).into(), 1e-5));
            }
        }
    }
}
