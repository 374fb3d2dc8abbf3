//! Sampling as the glTF specification writes it, in `f64`, and random tracks to try it on.

use bevy_orrery_animation::prelude::*;
use fastrand::Rng;
use glam::{DQuat, DVec4, Quat, Vec3, Vec4};

/// The value of a track with at most four numbers.
pub fn sample(track: &Track, time: f32) -> DVec4 {
    let is_cubic = track.interpolation == Interpolation::CubicSpline;
    let values: Vec<DVec4> = match &track.values {
        Values::Translation(all) | Values::Scale(all) => {
            all.iter().map(|it| it.extend(0.0).as_dvec4()).collect()
        }
        Values::Rotation(all) => all.iter().map(|it| it.as_dquat().into()).collect(),
        Values::Weights(all) => all.chunks(4).map(|it| Vec4::from_slice(it).as_dvec4()).collect(),
        _ => unreachable!(),
    };
    let is_rotation = matches!(track.values, Values::Rotation(_));
    let value = |key: usize| values[if is_cubic { 3 * key + 1 } else { key }];
    let Some(key) = track.times.iter().rposition(|&it| it <= time) else { return value(0) };
    if key + 1 == track.times.len() || track.interpolation == Interpolation::Step {
        return value(key);
    }
    let [from, to, time] = [track.times[key], track.times[key + 1], time].map(f64::from);
    let (span, t) = (to - from, (time - from) / (to - from));
    if !is_cubic {
        return mix(is_rotation, value(key), value(key + 1), t);
    }
    let point = (2.0 * t.powi(3) - 3.0 * t * t + 1.0) * value(key)
        + span * (t.powi(3) - 2.0 * t * t + t) * values[3 * key + 2]
        + (-2.0 * t.powi(3) + 3.0 * t * t) * value(key + 1)
        + span * (t.powi(3) - t * t) * values[3 * key + 3];
    if is_rotation { point.normalize() } else { point }
}

pub fn mix(is_rotation: bool, a: DVec4, b: DVec4, share: f64) -> DVec4 {
    match is_rotation {
        true => DQuat::from_vec4(a).slerp(DQuat::from_vec4(b), share).into(),
        false => a.lerp(b, share),
    }
}

/// A quaternion and its negative are one rotation.
pub fn distance(is_rotation: bool, a: DVec4, b: DVec4) -> f64 {
    if is_rotation { a.distance(b).min(a.distance(-b)) } else { a.distance(b) }
}

pub fn any_vector(rng: &mut Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0
}

/// A track of one of the four properties, with turns of up to `reach` radians about each axis.
pub fn any_track(rng: &mut Rng, path: &str, property: usize, reach: f32) -> Track {
    // Even keys share a strand. Uneven ones bunch up, or fall on one time.
    let (keys, is_even) = (rng.usize(1..12), rng.bool());
    let mut time = 0.0;
    let times = (0..keys).map(|_| {
        time += if is_even { 0.125 } else { rng.choice([0.0, 0.001, 0.002, 0.1, 0.37]).unwrap() };
        time
    });
    let times: Vec<f32> = times.collect();
    let all = [Interpolation::Step, Interpolation::Linear, Interpolation::CubicSpline];
    let interpolation = rng.choice(all).unwrap();
    let count = keys * if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
    let (still, is_still) = (any_vector(rng), rng.u8(..5) == 0);
    let vectors = (0..count).map(|_| if is_still { still } else { any_vector(rng) });
    let values = match property {
        0 => Values::Translation(vectors.collect()),
        1 => Values::Rotation(vectors.map(|it| Quat::from_scaled_axis(it * reach)).collect()),
        2 => Values::Scale(vectors.collect()),
        _ => Values::Weights(vectors.flat_map(|it| it.extend(0.5).to_array()).collect()),
    };
    Track::new(path, times, values).with_interpolation(interpolation)
}
