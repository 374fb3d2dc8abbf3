//! From one key to the next, for all but linear rotations.

use glam::{Quat, Vec4};

use super::Kind;

/// Where a time is between two keys.
#[derive(Clone, Copy)]
pub(super) struct Span {
    /// How far along, from 0 to 1.
    pub share: f32,
    seconds: f32,
}

/// The last of `times` that is not after `time`, or else the first.
#[inline(always)]
pub(super) fn key_at(times: &[f32], time: f32) -> usize {
    times.partition_point(|&key| key <= time).saturating_sub(1)
}

impl Span {
    /// `None` unless `time` is strictly between the two.
    #[inline(always)]
    pub fn new(from: f32, time: f32, to: f32) -> Option<Self> {
        let seconds = to - from;
        (from < time && time < to).then(|| Self { share: (time - from) / seconds, seconds })
    }

    /// Whether a step is taken already. Just before a key, the share can round to 1, and Bevy
    /// takes it then.
    #[inline(always)]
    pub fn has_stepped(self) -> bool {
        self.share >= 1.0
    }

    #[inline(always)]
    pub fn lerp(self, from: Vec4, to: Vec4) -> Vec4 {
        from * (1.0 - self.share) + to * self.share
    }

    /// Each key is its in-tangent, its value and its out-tangent.
    #[inline(always)]
    pub fn hermite(self, &[_, from, leaving]: &[Vec4; 3], &[arriving, to, _]: &[Vec4; 3]) -> Vec4 {
        let Self { share: s, seconds } = self;
        from * ((2.0 * s - 3.0) * s * s + 1.0)
            + leaving * seconds * s * ((s - 2.0) * s + 1.0)
            + to * s * ((3.0 - 2.0 * s) * s)
            + arriving * seconds * s * ((s - 1.0) * s)
    }
}

/// What a point of a spline is played as. One between a quaternion and its negative can be zero.
#[inline(always)]
pub(super) fn finished(kind: Kind, point: Vec4) -> Vec4 {
    if kind == Kind::Vector {
        return point;
    }
    let unit = point.normalize();
    if unit.is_finite() { unit } else { Quat::IDENTITY.into() }
}

#[inline(always)]
pub(super) fn put(pose: &mut [Vec4], channel: u32, value: Vec4) {
    if let Some(slot) = pose.get_mut(channel as usize) {
        *slot = value;
    }
}
