//! Writes any affine matrix with translations, rotations and scales alone.

use bevy_orrery_transform::{Shear, Transform, decompose};
use glam::{DAffine3, DQuat, DVec3, Quat};

use crate::json::short;
use crate::schema::Node;

/// Jacobi's method doubles its digits in each round.
const ROUNDS: usize = 8;

/// Whether a quaternion is near enough to unit length for glTF.
pub fn is_allowed(rotation: Quat) -> bool {
    (rotation.length() - 1.0).abs() < 1e-3
        && rotation.to_array().iter().all(|part| part.abs() < 1.000_001)
}

/// A node with this pose.
pub fn node(local: Transform) -> Result<Node, String> {
    if !local.is_finite() {
        return Err("its transform is not finite".into());
    }
    let (Transform { translation, rotation, scale }, plain) = (local, Transform::IDENTITY);
    Ok(Node {
        translation: (translation != plain.translation).then(|| translation.to_array().map(short)),
        rotation: (rotation != plain.rotation)
            .then(|| rotation.to_array().map(|part| short(part.clamp(-1.0, 1.0)))),
        scale: (scale != plain.scale).then(|| scale.to_array().map(short)),
        ..Node::default()
    })
}

/// A transform that is `matrix`; or, if it has shear, one for a parent and one for its child.
pub fn split(matrix: &DAffine3) -> Vec<Transform> {
    let (plain, shear) = decompose(matrix);
    if shear == Shear::NONE {
        return vec![plain];
    }
    // One-sided Jacobi: turn pairs of columns until all are at right angles. The child turns back.
    let (mut outer, mut turned) = (*matrix, DQuat::IDENTITY);
    for axis in (0..3).cycle().take(3 * ROUNDS) {
        let [a, b] = [1, 2].map(|step| outer.matrix3.col((axis + step) % 3));
        let angle = (2.0 * a.dot(b) / (a.length_squared() - b.length_squared())).atan() / 2.0;
        if angle.is_finite() {
            let turn = DQuat::from_axis_angle(DVec3::AXES[axis], angle);
            (outer, turned) = (outer * DAffine3::from_quat(turn), turned * turn);
        }
    }
    // What is left of a column of a flat matrix is rounding, and points anywhere.
    let longest = (0..3).map(|axis| outer.matrix3.col(axis).length()).fold(0.0, f64::max);
    for axis in 0..3 {
        if outer.matrix3.col(axis).length() < longest * 1e-12 {
            *outer.matrix3.col_mut(axis) = DVec3::ZERO;
        }
    }
    vec![decompose(&outer).0, Transform::from_rotation(turned.inverse().normalize().as_quat())]
}
