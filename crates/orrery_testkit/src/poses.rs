//! Translations, rotations and scales from a seed.

use fastrand::Rng;
use glam::{Quat, Vec3};

/// A pose with an uneven scale between a half and two, mirrored one time in four on each axis.
pub fn any_pose(seed: u64) -> (Vec3, Quat, Vec3) {
    let mut rng = Rng::with_seed(seed);
    let mut vector = || Vec3::from_array([(); 3].map(|()| rng.f32() * 2.0 - 1.0));
    let (translation, rotation) = (vector() * 5.0, Quat::from_scaled_axis(vector() * 3.0));
    (translation, rotation, vector().map(f32::exp2) * (vector() + 0.5).signum())
}

/// Like [`any_pose`], but now and then with numbers that break careless code.
pub fn wild_pose(seed: u64) -> (Vec3, Quat, Vec3) {
    const AWKWARD: [f32; 9] =
        [0.0, -0.0, 1.0, 1e-42, 3e38, -7.5, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];
    let mut rng = Rng::with_seed(!seed);
    let (translation, rotation, scale) = match rng.u8(..8) {
        0 => (Vec3::ZERO, Quat::IDENTITY, Vec3::ONE),
        _ => any_pose(seed),
    };
    let odds = if rng.u8(..4) == 0 { 4 } else { 200 };
    let mut spoil = |x| if rng.u8(..odds) == 0 { AWKWARD[rng.usize(..AWKWARD.len())] } else { x };
    let rotation = Quat::from_array(rotation.to_array().map(&mut spoil));
    (translation.map(&mut spoil), rotation, scale.map(&mut spoil))
}
