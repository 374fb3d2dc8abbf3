//! The geometry of reaching and aiming. Points are in the space of the topmost bone's parent.

use bevy_orrery_transform::Transform;
use glam::{Quat, Vec3};

use super::{Aim, Reach};

/// Below this sine, a limb counts as straight, and so shows no plane to bend in.
const STRAIGHT: f32 = 1e-4;

/// The new rotations of the three `bones`, from the top down.
pub(super) fn reach(
    how: &Reach,
    bones: [Transform; 3],
    goal: Vec3,
    pole: Option<Vec3>,
) -> [Quat; 3] {
    let [upper, lower, tip] = bones;
    let shin = lower.transform_vector(tip.translation);
    let knee = upper.transform_vector(lower.translation);
    let foot = knee + upper.transform_vector(shin);
    let (thigh_length, shin_length) = (knee.length(), knee.distance(foot));

    let goal = goal - upper.translation;
    let along = goal.normalize_or(foot.normalize_or(Vec3::Y));
    let shortest = (thigh_length - shin_length).abs();
    let distance = goal.length().min(thigh_length + shin_length).max(shortest);
    let posed_side = side_of(knee, foot);
    let side = pole.and_then(|pole| side_of(pole - upper.translation, along));
    let side = side.or(posed_side.map(|side| arc(foot, along) * side));
    let side = side.unwrap_or_else(|| along.any_orthonormal_vector());

    // The law of cosines places the knee.
    let squares = thigh_length.powi(2) - shin_length.powi(2) + distance.powi(2);
    let ahead = squares / (2.0 * distance).max(f32::MIN_POSITIVE);
    let new_knee = along * ahead + side * (thigh_length.powi(2) - ahead.powi(2)).max(0.0).sqrt();
    let mut turn = arc(knee, new_knee);
    // The thigh rolls with the plane of the limb, so that the knee stays a hinge.
    if let Some(posed_side) = posed_side {
        let (hinge, new_hinge) = (turn * posed_side.cross(foot), side.cross(along));
        let axis = new_knee.normalize_or(along);
        let roll = hinge.cross(new_hinge).dot(axis).atan2(hinge.dot(new_hinge));
        turn = Quat::from_axis_angle(axis, roll) * turn;
    }
    let new_upper = (turn * upper.rotation).normalize();
    let new_shin = new_upper.conjugate() * (along * distance - new_knee) / upper.scale;
    let new_lower = (arc(shin, new_shin) * lower.rotation).normalize();

    let weight = how.weight.min(1.0);
    let (new_upper, new_lower) =
        (upper.rotation.slerp(new_upper, weight), lower.rotation.slerp(new_lower, weight));
    let back = (new_upper * new_lower).conjugate() * upper.rotation * lower.rotation;
    let new_tip = if how.turns_tip { tip.rotation } else { (back * tip.rotation).normalize() };
    [new_upper, new_lower, new_tip]
}

/// The new rotation of `bone`.
pub(super) fn aim(how: &Aim, bone: Transform, goal: Vec3) -> Quat {
    let turn = arc(bone.transform_vector(how.forward), goal - bone.translation);
    let angle = 2.0 * turn.xyz().length().atan2(turn.w);
    let angle = angle.min(how.limit.max(0.0)) * how.weight.min(1.0);
    (Quat::from_axis_angle(turn.xyz().normalize_or(Vec3::Y), angle) * bone.rotation).normalize()
}

/// The direction in which `point` lies off the line along `axis`.
fn side_of(point: Vec3, axis: Vec3) -> Option<Vec3> {
    let off = point.try_normalize()?.reject_from_normalized(axis.try_normalize()?);
    (off.length() > STRAIGHT).then(|| off.normalize())
}

/// The shortest turn from one direction to another. In `f32`, glam takes a small one for none.
fn arc(from: Vec3, to: Vec3) -> Quat {
    match (from.as_dvec3().try_normalize(), to.as_dvec3().try_normalize()) {
        (Some(from), Some(to)) => glam::DQuat::from_rotation_arc(from, to).as_quat(),
        _ => Quat::IDENTITY,
    }
}
