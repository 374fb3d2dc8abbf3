//! Random curves, of every type that Bevy's glTF loader makes and some that it does not.

use bevy_animation::gltf_curves::*;
use bevy_animation::prelude::*;
use bevy_animation::{AnimationClip, animated_field};
use bevy_curve::{ConstantCurve, EaseFunction, EasingCurve, Interval, UnevenSampleAutoCurve};
use bevy_transform::components::Transform;
use fastrand::Rng;
use glam::{Quat, Vec3, Vec4};

use crate::game::{Glow, id};

/// More than fit in one channel.
pub const MORPHS: usize = 6;
/// How many types [`keyed`] has for each property.
pub const TYPES: usize = 5;

fn number(rng: &mut Rng) -> f32 {
    rng.f32() * 2.0 - 1.0
}

fn vector(rng: &mut Rng) -> Vec3 {
    Vec3::from_array([(); 3].map(|()| number(rng)))
}

fn rotation(rng: &mut Rng) -> Quat {
    // Small turns take another path through a slerp.
    let size = if rng.u8(..4) == 0 { 1e-4 } else { 4.0 };
    Quat::from_scaled_axis(vector(rng) * size)
}

/// Often multiples of the frame time, so that curves share their times and frames fall on keys.
fn times(rng: &mut Rng) -> Vec<f32> {
    if rng.bool() {
        return (0..5).map(|key| key as f32 * 0.16).collect();
    }
    let mut time = -0.1;
    let later = |_| {
        time += 0.01 + rng.f32() * 0.3;
        time
    };
    (0..6).map(later).collect()
}

fn some<T>(rng: &mut Rng, count: usize, value: fn(&mut Rng) -> T) -> Vec<T> {
    (0..count).map(|_| value(rng)).collect()
}

macro_rules! of_field {
    ($field:ident, $curve:expr) => {
        VariableCurve::new(AnimatableCurve::new(animated_field!(Transform::$field), $curve))
    };
}

/// A curve whose keys can be had. The properties are translation, rotation, scale and morph weights.
pub fn keyed(rng: &mut Rng, property: usize, curve_type: usize) -> VariableCurve {
    let times = times(rng);
    let count = times.len();
    macro_rules! any_type {
        ($field:ident, $value:ident, $cubic:ty, $cubic_value:expr) => {{
            let keys = times.iter().copied().zip(some(rng, count, $value));
            match curve_type {
                0 => of_field!($field, UnevenSampleAutoCurve::new(keys).unwrap()),
                1 => of_field!($field, AnimatableKeyframeCurve::new(keys).unwrap()),
                2 => of_field!($field, SteppedKeyframeCurve::new(keys).unwrap()),
                3 => of_field!($field, ConstantCurve::new(Interval::EVERYWHERE, $value(rng))),
                _ => {
                    let values = some(rng, count * 3, $cubic_value);
                    of_field!($field, <$cubic>::new(times, values).unwrap())
                }
            }
        }};
    }
    match property {
        0 => any_type!(translation, vector, CubicKeyframeCurve<Vec3>, vector),
        1 => any_type!(rotation, rotation, CubicRotationCurve, |rng| Vec4::from(rotation(rng))),
        2 => any_type!(scale, vector, CubicKeyframeCurve<Vec3>, vector),
        _ => weights(rng, times, curve_type, MORPHS),
    }
}

pub fn weights(rng: &mut Rng, times: Vec<f32>, curve_type: usize, width: usize) -> VariableCurve {
    let values = some(rng, times.len() * width, number);
    macro_rules! wrapped {
        ($curve:expr) => {
            VariableCurve::new(WeightsCurve($curve))
        };
    }
    match curve_type {
        0 | 1 => wrapped!(WideLinearKeyframeCurve::new(times, values).unwrap()),
        2 => wrapped!(WideSteppedKeyframeCurve::new(times, values).unwrap()),
        3 => wrapped!(ConstantCurve::new(Interval::EVERYWHERE, values[..width].to_vec())),
        // Bevy panics at the keys of this type and beyond them, so no frame may get there.
        _ => {
            let values = some(rng, 9 * width, number);
            wrapped!(WideCubicKeyframeCurve::new([-3.0, 0.123_457, 3.0], values).unwrap())
        }
    }
}

/// A translation that has no keys.
pub fn eased(rng: &mut Rng) -> VariableCurve {
    of_field!(translation, EasingCurve::new(vector(rng), vector(rng), EaseFunction::BackIn))
}

pub fn glowing(rng: &mut Rng) -> VariableCurve {
    let curve = AnimatableKeyframeCurve::new([(0.0, number(rng)), (0.6, number(rng))]).unwrap();
    VariableCurve::new(AnimatableCurve::new(animated_field!(Glow::0), curve))
}

/// Linear curves for all four properties of each bone.
pub fn plain_clip(rng: &mut Rng, bones: usize) -> AnimationClip {
    let mut clip = AnimationClip::default();
    for (bone, property) in (0..bones).flat_map(|bone| (0..4).map(move |it| (bone, it))) {
        clip.add_variable_curve_to_target(id(bone), keyed(rng, property, 0));
    }
    clip
}
