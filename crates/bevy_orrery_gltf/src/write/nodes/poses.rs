//! Writes any affine matrix with translations, rotations and scales alone.

use bevy_orrery_transform::internals::reads::inverse;
use bevy_orrery_transform::{RestPose, Shear, Transform, compose, decompose};
use glam::{DAffine3, DQuat, DVec3, Quat};

use crate::json::short;
use crate::schema::Node;

/// Jacobi's method doubles its digits in each round.
const ROUNDS: usize = 8;

/// `pose` in the space of `parent`, unless that is flat.
pub fn seen_from(pose: &DAffine3, parent: &DAffine3) -> Option<DAffine3> {
    let inverse = inverse(&parent.matrix3)?;
    Some(DAffine3::from_mat3_translation(
        inverse * pose.matrix3,
        inverse * (pose.translation - parent.translation),
    ))
}

/// Gives `json` its pose, and returns the nodes that must stand above it, outermost first.
///
/// That pose is `exact` if the node is not simply where its `authored` one puts it. If it `may_keep`
/// what it has, only the members that differ are written, and the others keep their digits.
pub fn write(
    json: &mut Node,
    authored: RestPose,
    exact: Option<DAffine3>,
    may_keep: bool,
    is_animated: bool,
) -> Result<Vec<Node>, String> {
    let RestPose { transform, shear } = authored;
    let own = compose(&transform, shear);
    let exact = exact.filter(|it| !is_near(it, &own));
    let in_file = crate::read::pose(json).ok().filter(|_| may_keep);
    if in_file == Some(authored)
        && exact.is_none_or(|it| is_near(&it, &crate::read::exact_pose(json)))
    {
        return Ok(Vec::new());
    }
    let (local, is_plain) = (exact.unwrap_or(own), is_allowed(transform.rotation));
    // An animation replaces the node's own transform, so all the rest must be above it.
    let rest = local * compose(&transform, Shear::NONE).inverse();
    let is_only_moved = shear == Shear::NONE && local.matrix3.abs_diff_eq(own.matrix3, 1e-9);
    let (poses, first_translation) = match is_plain {
        true if is_only_moved && (exact.is_none() || !is_animated) => {
            (vec![transform], local.translation)
        }
        true if is_animated && rest.is_finite() => {
            ([split(&rest), vec![transform]].concat(), rest.translation)
        }
        _ => (split(&local), local.translation),
    };
    let mut nodes = poses.into_iter().map(node).collect::<Result<Vec<_>, _>>()?;
    if first_translation.is_finite() {
        nodes[0].translation =
            (first_translation != DVec3::ZERO).then(|| digits(first_translation));
    }
    let mut new = nodes.pop().expect("a matrix makes at least one node");
    if let Some(RestPose { transform: old, .. }) = in_file.filter(|_| nodes.is_empty()) {
        let far = crate::read::exact_pose(json).translation;
        if exact.map_or(old.translation == transform.translation, |it| {
            is_near_point(it.translation, far)
        }) {
            new.translation = json.translation.or((far != DVec3::ZERO).then(|| far.into()));
        }
        if json.matrix.is_none() && is_only_moved && is_plain {
            new.rotation =
                if old.rotation == transform.rotation { json.rotation } else { new.rotation };
            new.scale = if old.scale == transform.scale { json.scale } else { new.scale };
        }
    }
    (json.matrix, json.translation) = (None, new.translation);
    (json.rotation, json.scale) = (new.rotation, new.scale);
    Ok(nodes)
}

/// Whether two matrices differ only by the rounding of f64 products.
fn is_near(a: &DAffine3, b: &DAffine3) -> bool {
    let size = b.matrix3.to_cols_array().into_iter().fold(0.0, |most, it| it.abs().max(most));
    a.matrix3.abs_diff_eq(b.matrix3, size * 1e-6) && is_near_point(a.translation, b.translation)
}

fn is_near_point(a: DVec3, b: DVec3) -> bool {
    a.abs_diff_eq(b, 1e-7)
}

/// The fewest digits that a translation needs: those of an f32, if that is near enough.
fn digits(translation: DVec3) -> [f64; 3] {
    match crate::read::fits_f32(translation) {
        true => translation.as_vec3().to_array().map(short),
        false => translation.into(),
    }
}

/// Whether a quaternion is near enough to unit length for glTF.
fn is_allowed(rotation: Quat) -> bool {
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
fn split(matrix: &DAffine3) -> Vec<Transform> {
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
