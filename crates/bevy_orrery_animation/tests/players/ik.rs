//! Reaching and aiming.

use bevy_orrery_transform::{GlobalTransform, ReadPoses, WorldNodes};
use fastrand::Rng;
use glam::Quat;

use super::*;
use crate::plain::any_vector;

fn pose(stage: &Stage, node: Entity) -> GlobalTransform {
    stage.world.poses().current_global_transform(node).unwrap()
}

#[test]
fn a_limb_comes_as_near_to_its_goal_as_it_can_and_bends_to_its_pole() {
    let mut rng = Rng::with_seed(3);
    for case in 0..300 {
        let mut stage = Stage::new([]);
        let Stage { root, hips, spine, head, .. } = stage;
        // The first limbs stay straight.
        for node in [root, hips, spine, head].into_iter().filter(|_| case > 20) {
            let transform = Transform::from_translation(any_vector(&mut rng))
                .with_rotation(Quat::from_scaled_axis(any_vector(&mut rng) * 3.0))
                .with_scale(Vec3::splat(0.5 + rng.f32()) * rng.choice([1.0, -1.0]).unwrap());
            stage.world.entity_mut(node).insert(transform);
        }
        let joints = |stage: &Stage| [hips, spine, head].map(|it| pose(stage, it).translation());
        let ([hip, knee, foot], sole) = (joints(&stage), pose(&stage, head).affine().matrix3);
        let (goal, pole) = (hip + any_vector(&mut rng) * 1.5, any_vector(&mut rng) * 9.0);
        let reach = if case % 2 == 0 { Reach::new(goal) } else { Reach::new(goal).with_pole(pole) };
        stage.world.entity_mut(head).insert(reach);
        let [_, new_knee, new_foot] = joints(stage.step(0.0));

        let (thigh, shin, along) =
            (hip.distance(knee), knee.distance(foot), (goal - hip).normalize());
        let distance = hip.distance(goal).clamp((thigh - shin).abs(), thigh + shin);
        assert!(new_foot.distance(hip + along * distance) < 1e-3, "case {case}");
        assert!(pose(&stage, head).affine().matrix3.abs_diff_eq(sole, 1e-4));
        let bend = (new_knee - hip).reject_from(along);
        if reach.pole.is_some() && bend.length() > 0.05 {
            assert!(bend.angle_between((pole - hip).reject_from(along)) < 0.01, "case {case}");
        }
    }
}

#[test]
fn a_knee_stays_a_hinge() {
    let mut stage = Stage::new([]);
    stage.world.get_mut::<Transform>(stage.spine).unwrap().rotate_z(0.3);
    let reach = Reach::new(Vec3::new(1.5, 0.4, 0.9)).with_pole(Vec3::new(0.0, 3.0, -2.0));
    stage.world.entity_mut(stage.head).insert(reach);
    stage.step(0.0);
    assert_near(stage.local(stage.spine).rotation * Vec3::Z, Vec3::Z);
}

#[test]
fn an_aim_keeps_to_its_limit_in_each_frame_and_lets_go() {
    let mut stage = Stage::new([]);
    let (head, goal) = (stage.head, stage.world.spawn(Transform::from_xyz(3.0, 5.0, 0.0)).id());
    let facing = |stage: &Stage| pose(stage, head).transform_vector(Vec3::X);
    stage.world.entity_mut(head).insert(Aim::new(Vec3::X, goal));
    assert_near(facing(stage.step(0.0)), Vec3::Y);
    stage.world.entity_mut(head).insert(Aim::new(Vec3::X, goal).with_limit(0.5));
    assert_near(facing(stage.step(0.0).step(0.0)), Quat::from_rotation_z(0.5) * Vec3::X);
    stage.world.get_mut::<Aim>(head).unwrap().weight = 0.5;
    assert_near(facing(stage.step(0.0).step(0.0)), Quat::from_rotation_z(0.25) * Vec3::X);
    stage.world.despawn(goal);
    assert_eq!(facing(stage.step(0.0)), Vec3::X);
}

#[test]
fn a_hand_reaches_its_goal_although_the_body_turns() {
    let (mut stage, goal) = (Stage::new([]), Vec3::new(0.5, 1.5, 0.5));
    stage.world.entity_mut(stage.head).insert(Reach::new(goal));
    stage.world.entity_mut(stage.root).insert(Aim::new(Vec3::X, Vec3::Y));
    stage.step(0.0);
    assert_near(pose(&stage, stage.head).translation(), goal);
}

#[test]
fn a_limb_that_cannot_be_solved_stays_finite() {
    for (scale, goal) in [(0.0, Vec3::ONE), (1.0, Vec3::NAN), (1.0, Vec3::X), (1.0, Vec3::MAX)] {
        let mut stage = Stage::new([]);
        let bones = [stage.root, stage.hips, stage.spine, stage.head];
        stage.world.get_mut::<Transform>(stage.hips).unwrap().scale *= scale;
        for node in bones {
            stage.world.entity_mut(node).insert((Reach::new(goal), Aim::new(Vec3::X, goal)));
        }
        stage.step(0.0);
        assert!(bones.iter().all(|&node| stage.local(node).is_finite()));
    }
}

#[test]
fn a_turn_is_not_taken_for_the_rest() {
    let turn = Values::Rotation(vec![Quat::from_rotation_z(0.1)]);
    let mut stage = Stage::new([clip("", [Track::new("head", [0.0], turn)])]);
    let head = stage.head;
    stage.world.entity_mut(head).insert(Aim::new(Vec3::X, Vec3::Y).with_limit(0.5));
    stage.step(0.1).player().play(0).unwrap();
    let facing = |stage: &Stage| stage.local(head).rotation * Vec3::X;
    assert_near(facing(stage.step(0.1).step(0.1)), Quat::from_rotation_z(0.6) * Vec3::X);
    stage.player().stop();
    stage.step(0.1).world.entity_mut(head).remove::<Aim>();
    assert_eq!(facing(stage.step(0.1)), Vec3::X);
}
