//! The geometry of reaching and aiming, in double precision.
//!
//! It is worked out in the space in which the topmost bone turns, so it holds under any scale, shear
//! or mirror above.

use bevy_orrery_transform::internals::reads::{Limb, inverse, orientation};
use glam::{DAffine3, DMat3, DQuat, DVec3, Quat, Vec3};

use super::{Aim, Reach};

/// Below this sine, two directions count as one, and so show no plane.
const PARALLEL: f64 = 1e-4;

/// The sines of a knee's distance from the line of its limb between which its side comes to be trusted.
/// A rig that was modelled straight is off by a fraction of a degree, in any direction.
const BENT: [f64; 2] = [0.015, 0.05];

/// Under an uneven scale a bone's length depends on its direction, so a limb is solved again until it is
/// this near to its goal, in units of its length.
const CLOSE: f64 = 1e-7;
const MOST_ROUNDS: usize = 48;

/// What takes the world to the space in which the first joint of `limb` turns, with the joint at zero.
fn space_of(limb: &Limb) -> Option<DAffine3> {
    let top = &limb.joints[0];
    let axes = inverse(&top.axes_above(&limb.above))?;
    Some(DAffine3::from_mat3_translation(axes, axes * -top.pose(&limb.above).translation))
}

/// The new rotations of the three joints of `limb`, from the top down.
pub(super) fn reach(
    how: &Reach,
    mut limb: Limb,
    goal: DVec3,
    pole: Option<DVec3>,
) -> Option<[Quat; 3]> {
    let space = space_of(&limb)?;
    let (goal, pole) = (space.transform_point3(goal), pole.map(|it| space.transform_point3(it)));
    let poses = |limb: &Limb| {
        let mut pose = limb.above;
        [0, 1, 2].map(|at| {
            pose = limb.joints[at].pose(&pose);
            pose
        })
    };
    let points =
        |poses: &[DAffine3; 3]| [1, 2].map(|at| space.transform_point3(poses[at].translation));
    let (posed, before) = ([0, 1, 2].map(|at| limb.joints[at].local.rotation), poses(&limb));
    let [mut knee, mut foot] = points(&before);

    let along = goal.normalize_or(foot.normalize_or(DVec3::Y));
    let posed_side = side_of(knee, foot);
    let side = pole.and_then(|pole| side_of(pole, along));
    let side = side.or(posed_side.map(|side| arc(foot, along) * side));
    let side = side.unwrap_or_else(|| along.any_orthonormal_vector());
    let bend = knee.normalize_or_zero().cross(foot.normalize_or_zero()).length();
    let trust = ((bend - BENT[0]) / (BENT[1] - BENT[0])).clamp(0.0, 1.0);

    for round in 0..MOST_ROUNDS {
        let (thigh, shin) = (knee.length(), knee.distance(foot));
        let distance = goal.length().min(thigh + shin).max((thigh - shin).abs());
        // The law of cosines places the knee.
        let ahead = (thigh.powi(2) - shin.powi(2) + distance.powi(2))
            / (2.0 * distance).max(f64::MIN_POSITIVE);
        let new_knee = along * ahead + side * (thigh.powi(2) - ahead.powi(2)).max(0.0).sqrt();
        let mut swing = arc(knee, new_knee);
        // The thigh rolls with the plane of the limb, so that the knee stays a hinge.
        if let Some(posed_side) = posed_side.filter(|_| round == 0) {
            let (hinge, new_hinge) = (swing * posed_side.cross(foot), side.cross(along));
            let axis = new_knee.normalize_or(along);
            let roll = hinge.cross(new_hinge).dot(axis).atan2(hinge.dot(new_hinge));
            swing = DQuat::from_axis_angle(axis, roll * trust) * swing;
        }
        let upper = &mut limb.joints[0].local.rotation;
        *upper = (swing * *upper).normalize();

        let now = poses(&limb);
        let (target, [new_knee, old_foot]) = (along * distance, points(&now));
        let knee_from_space = inverse(&(space.matrix3 * limb.joints[1].axes_above(&now[0])))?;
        let swing =
            arc(knee_from_space * (old_foot - new_knee), knee_from_space * (target - new_knee));
        let lower = &mut limb.joints[1].local.rotation;
        *lower = (swing * *lower).normalize();
        [knee, foot] = points(&poses(&limb));
        if foot.distance(target) <= CLOSE * (thigh + shin) {
            break;
        }
    }

    for (joint, posed) in limb.joints.iter_mut().zip(posed).take(2).filter(|_| how.weight < 1.0) {
        joint.local.rotation = posed.slerp(joint.local.rotation, how.weight.into());
    }
    if !how.turns_tip {
        let axes = |poses: &[DAffine3; 3]| limb.joints[2].axes_above(&poses[1]);
        let back = inverse(&axes(&poses(&limb))).map_or(DMat3::IDENTITY, |it| it * axes(&before));
        limb.joints[2].local.rotation =
            (DQuat::from_mat3(&orientation(&back)) * posed[2]).normalize();
    }
    Some([0, 1, 2].map(|at| limb.joints[at].local.rotation.as_quat()))
}

/// The new rotation of the one joint of `limb`. `up` is its own up axis, and `base` its rotation without
/// clips.
pub(super) fn aim(how: &Aim, limb: &Limb, (base, up): (Quat, Vec3), goal: DVec3) -> Option<Quat> {
    let local = limb.joints[0].local;
    let forward = local.linear() * DVec3::from(how.forward);
    let swing = arc(forward, space_of(limb)?.transform_point3(goal));
    let angle = 2.0 * swing.xyz().length().atan2(swing.w);
    let angle = angle.min(how.limit.max(0.0).into()) * f64::from(how.weight.min(1.0));
    let swing = DQuat::from_axis_angle(swing.xyz().normalize_or(DVec3::Y), angle);
    // To come there by a yaw and a pitch takes a roll besides: the one that keeps the sides level.
    let up = base.as_dquat() * local.rotation.conjugate() * (local.linear() * DVec3::from(up));
    let aimed = swing * forward;
    let roll =
        side_of(up, forward).zip(side_of(up, aimed)).map_or(DQuat::IDENTITY, |(old, new)| {
            let (old, axis) = (swing * old, aimed.normalize());
            DQuat::from_axis_angle(axis, old.cross(new).dot(axis).atan2(old.dot(new)))
        });
    Some((roll * swing * local.rotation).normalize().as_quat())
}

/// The axis of the one joint of `limb` that is its up. It is +Y, unless that is aimed, or lies level in
/// the world while another stands upright.
pub(super) fn up_axis(how: &Aim, limb: &Limb) -> Vec3 {
    let pose = limb.joints[0].pose(&limb.above).matrix3;
    let is_free = how.forward.normalize_or_zero().abs().cmplt(Vec3::splat(0.9));
    let heights = DVec3::from_array([0, 1, 2].map(|axis| pose.col(axis).normalize_or_zero().y));
    let upright = Vec3::select(is_free, heights.abs().as_vec3(), Vec3::NEG_ONE);
    let is_y = is_free.test(1) && (upright.y >= 0.3 || upright.max_element() < 0.7);
    let axis = if is_y { 1 } else { upright.max_position() };
    Vec3::AXES[axis] * if is_y { 1.0 } else { heights[axis].signum() as f32 }
}

/// The direction in which `point` lies off the line along `axis`.
fn side_of(point: DVec3, axis: DVec3) -> Option<DVec3> {
    let off = point.try_normalize()?.reject_from_normalized(axis.try_normalize()?);
    (off.length() > PARALLEL).then(|| off.normalize())
}

/// The shortest rotation from one direction to another.
fn arc(from: DVec3, to: DVec3) -> DQuat {
    let directions = from.try_normalize().zip(to.try_normalize());
    directions.map_or(DQuat::IDENTITY, |(from, to)| DQuat::from_rotation_arc(from, to))
}
