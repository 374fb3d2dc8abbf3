//! The methods that share a name with Bevy's do what Bevy's do.

use bevy_orrery_transform::prelude::*;
use bevy_transform::components as bevy;

use crate::{any_transform, assert_alike, assert_near};

fn pairs() -> impl Iterator<Item = (Transform, bevy::Transform, Transform)> {
    (0..200).map(|seed| {
        let ours @ Transform { translation, rotation, scale } = any_transform(seed);
        (ours, bevy::Transform { translation, rotation, scale }, any_transform(seed + 1000))
    })
}

#[test]
fn edits_of_a_transform_match() {
    for (ours, theirs, Transform { translation: point, rotation, scale: up }) in pairs() {
        macro_rules! both {
            ($($method:ident $arguments:tt)*) => {$({
                let (mut ours, mut theirs) = (ours, theirs);
                ours.$method $arguments;
                theirs.$method $arguments;
                assert_alike(ours.compute_affine(), theirs.compute_affine());
            })*};
        }
        both! {
            look_at(point, up) look_to(point, up) rotate(rotation) rotate_local(rotation)
            rotate_x(0.7) rotate_y(0.7) rotate_z(0.7)
            rotate_local_x(0.7) rotate_local_y(0.7) rotate_local_z(0.7)
            rotate_around(point, rotation) translate_around(point, rotation)
        }
    }
}

#[test]
fn directions_and_points_match() {
    for (ours, theirs, Transform { translation: point, .. }) in pairs() {
        let (our_pose, their_pose) =
            (GlobalTransform::from(ours), bevy::GlobalTransform::from(theirs));
        macro_rules! both {
            ($($method:ident $arguments:tt)*) => {$(
                assert_near(ours.$method $arguments, theirs.$method $arguments);
                assert_near(our_pose.$method $arguments, their_pose.$method $arguments);
            )*};
        }
        both!(forward() back() left() right() up() down() transform_point(point));
    }
}

#[test]
fn a_matrix_splits_into_parts_that_make_it_again() {
    for (ours, _, other) in pairs() {
        assert_alike(
            Transform::from_matrix(ours.to_matrix()).compute_affine(),
            ours.compute_affine(),
        );
        let parent = GlobalTransform::from(other.with_scale(Vec3::splat(-3.0)));
        let local = (parent * ours).reparented_to(&parent);
        assert_alike(local.compute_affine(), ours.compute_affine());
    }
}
