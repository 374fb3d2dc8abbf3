//! The way that a clip walks, handed to the player's node.

use std::f32::consts::FRAC_PI_2;

use bevy_orrery_transform::{ReadPoses, WorldNodes};
use glam::Quat;

use super::*;

fn walk(to: Vec3) -> Clip {
    let places = vec![Vec3::ZERO, to / 2.0 + Vec3::Y * 0.5, to];
    clip("", [Track::new("hips", [0.0, 0.5, 1.0], Values::Translation(places))])
}

fn stage(clips: impl IntoIterator<Item = Clip>, motion: RootMotion) -> Stage {
    let mut stage = Stage::new(clips);
    stage.world.entity_mut(stage.root).insert(motion);
    stage.player().play(0).unwrap();
    stage
}

#[test]
fn a_walk_goes_on_from_lap_to_lap() {
    for (step, steps) in [(0.3, 10), (3.0, 1), (-0.3, 10)] {
        let mut stage = stage([walk(Vec3::X * 2.0)], RootMotion::new("hips"));
        for done in 1..=steps {
            let time = step * done as f32;
            stage.step(step);
            assert_near(stage.local(stage.root).translation, Vec3::X * 2.0 * time);
            let height = 0.5 - (time.rem_euclid(1.0) - 0.5).abs();
            assert_near(stage.local(stage.hips).translation, Vec3::Y * height);
        }
    }
}

#[test]
fn it_can_be_left_to_physics_and_follows_a_blend() {
    let mut motion = RootMotion::new("hips");
    motion.moves_node = false;
    let mut stage = stage([walk(Vec3::X * 2.0), walk(Vec3::Z * 4.0)], motion);
    stage.player().blend([(0, 3.0), (1, 1.0)], 0.0).unwrap();
    assert_near(stage.step(0.5).player().travel().translation, Vec3::new(0.75, 0.0, 0.5));
    assert_eq!(stage.local(stage.root), Transform::IDENTITY);
    stage.player().pause();
    assert_eq!(stage.step(0.5).player().travel(), Transform::IDENTITY);
    stage.world.entity_mut(stage.root).remove::<RootMotion>();
    stage.step(0.0);
    assert_near(stage.local(stage.hips).translation, Vec3::new(0.75, 0.5, 0.5));
}

/// As exporters leave a rig: Z up and in centimetres, on the player's node or on one between.
#[test]
fn the_bone_moves_in_the_world_as_it_would_without_and_then_goes_on() {
    let z_up = Transform::from_rotation(Quat::from_rotation_x(-FRAC_PI_2));
    let z_up = z_up.with_scale(Vec3::splat(0.01));
    let places = vec![Vec3::new(30.0, 10.0, 90.0), Vec3::new(130.0, 110.0, 90.0)];
    let lean = Quat::from_rotation_x(0.4);
    let turns = vec![lean, Quat::from_rotation_z(FRAC_PI_2) * lean];
    let tracks = [Values::Translation(places), Values::Rotation(turns)];
    let quarter = clip("", tracks.map(|values| Track::new("hips/spine", [0.0, 1.0], values)));
    for is_on_player in [false, true] {
        let mut motion = RootMotion::new("spine");
        motion.turns = true;
        let mut stages =
            [stage([quarter.clone()], motion), stage([quarter.clone()], RootMotion::new("none"))];
        for stage in &mut stages {
            stage.world.entity_mut(stage.hips).insert(Transform::IDENTITY);
            stage.world.entity_mut(if is_on_player { stage.root } else { stage.hips }).insert(z_up);
        }
        let pose =
            |it: &Stage| it.world.poses().current_global_transform(it.spine).unwrap().affine();
        let start = pose(stages[0].step(0.0));
        for _ in 0..3 {
            let [with, without] = stages.each_mut().map(|stage| pose(stage.step(0.3)));
            assert!(with.abs_diff_eq(without, 1e-4), "{with} is not {without}");
        }
        assert_near(stages[0].local(stages[0].spine).translation, Vec3::new(30.0, 10.0, 90.0));
        // Four quarter turns close a circle.
        assert!(pose(stages[0].step(3.1)).abs_diff_eq(start, 1e-4));
    }
}

#[test]
fn if_the_players_own_node_walks_its_parent_is_moved() {
    let mut stage = Stage::new([]);
    let mut player = ClipPlayer::new([walk(Vec3::X * 2.0)]);
    player.play(0).unwrap();
    stage.world.entity_mut(stage.hips).insert((player, RootMotion::new("hips")));
    stage.step(1.25).step(1.25).shows([0.0, 1.0, 1.0]);
    assert_near(stage.local(stage.root).translation, Vec3::X * 5.0);
}
