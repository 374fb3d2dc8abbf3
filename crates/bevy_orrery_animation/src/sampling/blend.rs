//! Blends one pose into another.

use fearless_simd::{Level, Simd, dispatch};
use glam::{Quat, Vec4};

use super::Kind;
use super::slerps::Slerps;

/// Takes the `channels` of `pose` a `share` of the way to those of `other`.
///
/// None may be listed twice. Those that a pose lacks are left out.
pub fn mix(kind: Kind, pose: &mut [Vec4], other: &[Vec4], channels: &[u32], share: f32) {
    match kind {
        Kind::Vector => zip(pose, other, channels, |a, b| a * (1.0 - share) + b * share),
        Kind::Rotation => {
            dispatch!(Level::new(), simd => mix_rotations(simd, pose, other, channels, share));
        }
    }
}

/// Adds `weight` times the `channels` of `other` to those of `pose`. A rotation is applied last.
///
/// None may be listed twice. Those that a pose lacks are left out.
pub fn add(kind: Kind, pose: &mut [Vec4], other: &[Vec4], channels: &[u32], weight: f32) {
    match kind {
        Kind::Vector => zip(pose, other, channels, |a, b| a + weight * b),
        Kind::Rotation => {
            dispatch!(Level::new(), simd => add_rotations(simd, pose, other, channels, weight));
        }
    }
}

fn zip(pose: &mut [Vec4], other: &[Vec4], channels: &[u32], join: impl Fn(Vec4, Vec4) -> Vec4) {
    for &channel in channels {
        if let (Some(a), Some(&b)) = (pose.get_mut(channel as usize), other.get(channel as usize)) {
            *a = join(*a, b);
        }
    }
}

#[inline(always)]
fn mix_rotations(simd: impl Simd, pose: &mut [Vec4], other: &[Vec4], channels: &[u32], share: f32) {
    let mut slerps = Slerps::new(simd, |result, value| *value = result);
    for &channel in channels {
        if let (Some(&a), Some(&b)) = (pose.get(channel as usize), other.get(channel as usize)) {
            slerps.push(a, b, share, channel, pose);
        }
    }
    slerps.flush(pose);
}

#[inline(always)]
fn add_rotations(simd: impl Simd, pose: &mut [Vec4], other: &[Vec4], channels: &[u32], by: f32) {
    let mut slerps = Slerps::new(simd, |turn, value| {
        *value = (Quat::from_vec4(turn) * Quat::from_vec4(*value)).into();
    });
    for &channel in channels {
        if let Some(&turn) = other.get(channel as usize) {
            slerps.push(Quat::IDENTITY.into(), turn, by, channel, pose);
        }
    }
    slerps.flush(pose);
}
