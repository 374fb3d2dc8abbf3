//! Which node a track moves, as rigs differ and change.

use bevy_ecs::entity_disabling::Disabled;
use bevy_orrery_animation::{Alias, PlayedBy, bound_nodes};
use bevy_orrery_transform::RestPose;

use super::*;

fn playing() -> Stage {
    let places = [("hips", 2.0), ("hips/spine", 3.0), ("hips/spine/head", 4.0)];
    let mut stage = Stage::new([hold("", &places)]);
    stage.player().play(0).unwrap();
    stage.step(0.1).shows([2.0, 3.0, 4.0]);
    stage
}

fn push(stage: &mut Stage, node: Entity, x: f32) {
    stage.world.get_mut::<Transform>(node).unwrap().translation.x = x;
}

#[test]
fn a_clip_from_another_rig_binds_by_the_ends_of_its_paths() {
    let mut stage = Stage::new([]);
    let [left, right] = ["left", "right"].map(|it| bone(&mut stage.world, it, stage.spine));
    let folder = stage.world.spawn(ChildOf(right)).id();
    let hands = [left, folder].map(|arm| Some(bone(&mut stage.world, "hand", arm)));
    let paths = ["", "Rig/hips", "Rig/left/hand", "right/hand", "hand", "tail", "a/head", "b/head"];
    let clip = hold("", &paths.map(|path| (path, 0.0)));
    let wanted = [Some(stage.root), Some(stage.hips), hands[0], hands[1], None, None, None, None];
    assert_eq!(bound_nodes(&stage.world, stage.root, &clip), wanted);
}

#[test]
fn a_renamed_bone_is_let_go_and_its_successor_taken() {
    let mut stage = playing();
    let head = stage.head;
    stage.world.get_mut::<Name>(head).unwrap().set("hat");
    stage.step(0.1).shows([2.0, 3.0, 1.0]);
    push(&mut stage, head, 9.0);
    stage.step(0.1).shows([2.0, 3.0, 9.0]);
    stage.world.entity_mut(head).insert(Alias("head".into()));
    stage.step(0.1).shows([2.0, 3.0, 4.0]);
    stage.world.despawn(head);
    stage.step(0.1).head = bone(&mut stage.world, "head", stage.spine);
    stage.step(0.1).shows([2.0, 3.0, 4.0]);
}

#[test]
fn a_bone_is_played_as_long_as_it_is_in_the_rig() {
    let mut stage = playing();
    let Stage { root, spine, head, .. } = stage;
    bone(&mut stage.world, "head", root);
    stage.world.entity_mut(head).insert(ChildOf(root));
    push(&mut stage, head, 9.0);
    stage.step(0.1).shows([2.0, 3.0, 4.0]);
    stage.world.entity_mut(head).remove::<ChildOf>();
    stage.step(0.1).shows([2.0, 3.0, 4.0]);
    push(&mut stage, head, 9.0);
    stage.step(0.1).shows([2.0, 3.0, 9.0]);
    stage.world.entity_mut(head).insert(PlayedBy(spine));
    stage.step(0.1).shows([2.0, 3.0, 4.0]);
}

#[test]
fn an_edit_is_seen_although_no_step_ran_for_some_frames() {
    let mut stage = playing();
    let head = stage.head;
    stage.world.entity_mut(head).remove::<ChildOf>();
    (0..3).for_each(|_| stage.world.clear_trackers());
    push(&mut stage, head, 9.0);
    stage.step(0.1).shows([2.0, 3.0, 9.0]);
}

#[test]
fn a_node_belongs_to_the_nearest_player() {
    let mut stage = playing();
    let mut inner = ClipPlayer::new([hold("", &[("head", 7.0)])]);
    inner.play(0).unwrap();
    stage.world.entity_mut(stage.spine).insert(inner);
    stage.step(0.1).shows([2.0, 1.0, 7.0]);
    stage.world.entity_mut(stage.spine).remove::<ClipPlayer>();
    stage.step(0.1).shows([2.0, 3.0, 4.0]);
    stage.world.entity_mut(stage.root).insert(ChildOf(stage.head));
    stage.step(0.1).shows([2.0, 3.0, 4.0]);
}

#[test]
fn a_copy_plays_its_own_bones_and_knows_their_authored_pose() {
    let mut stage = playing();
    let copy = stage.world.entity_mut(stage.root).clone_and_spawn_with_opt_out(|builder| {
        builder.linked_cloning(true);
    });
    let hips = stage.world.get::<Children>(copy).unwrap()[0];
    stage.world.get_mut::<ClipPlayer>(copy).unwrap().stop();
    stage.step(0.1).shows([2.0, 3.0, 4.0]);
    assert_eq!(stage.x(hips), 1.0);
}

#[test]
fn a_fade_starts_from_the_authored_pose_and_not_from_the_rest_pose() {
    let mut stage = Stage::new([hold("", &[("hips", 10.0)])]);
    let rest = RestPose { transform: Transform::from_xyz(4.0, 0.0, 0.0), ..Default::default() };
    stage.world.entity_mut(stage.hips).insert(rest);
    stage.player().fade_to(0, 1.0).unwrap();
    stage.step(0.5).shows([5.5, 1.0, 1.0]);
}

#[test]
fn one_hand_does_not_stand_in_for_the_other_but_a_new_model_does() {
    let mut stage = Stage::new([hold("", &[("Rig/left/hand", 5.0)])]);
    let [left, right] = ["left", "right"].map(|side| {
        let arm = bone(&mut stage.world, side, stage.spine);
        bone(&mut stage.world, "hand", arm)
    });
    let clip = hold("both", &[("Rig/left/hand", 5.0), ("hips", 2.0)]);
    stage.player().play(&clip).unwrap();
    assert_eq!(stage.step(0.1).x(left), 5.0);
    stage.world.despawn(left);
    assert_eq!(stage.step(0.1).x(right), 1.0);
    stage.world.despawn(stage.hips);
    let other = bone(&mut stage.world, "hand", stage.root);
    assert_eq!(stage.step(0.1).x(other), 5.0);
}

#[test]
fn a_bone_goes_to_the_player_that_it_names_and_comes_back() {
    let mut stage = playing();
    let (head, mut other) = (stage.head, ClipPlayer::new([hold("", &[("a/head", 7.0)])]));
    other.play(0).unwrap();
    let other = stage.world.spawn(other).id();
    stage.world.entity_mut(head).insert(PlayedBy(other));
    stage.step(0.1).shows([2.0, 3.0, 7.0]);
    stage.world.entity_mut(head).remove::<PlayedBy>();
    stage.step(0.1).shows([2.0, 3.0, 4.0]);
    stage.world.entity_mut(head).insert((PlayedBy(other), ChildOf(other)));
    stage.step(0.1).shows([2.0, 3.0, 7.0]);
}

#[test]
fn a_player_may_be_edited_while_disabled_or_put_aside() {
    let (mut stage, other) = (playing(), hold("", &[("hips", 8.0)]));
    stage.world.entity_mut(stage.root).insert(Disabled);
    stage.player().play(&other).unwrap();
    stage.step(0.1).shows([8.0, 1.0, 1.0]);
    assert_eq!(stage.player().playback(0).unwrap().time(), 0.0);
    stage.world.entity_mut(stage.root).remove::<Disabled>();
    stage.step(0.1).shows([8.0, 1.0, 1.0]);
    let old = std::mem::take(stage.player());
    stage.player().play(&hold("", &[("hips", 9.0)])).unwrap();
    stage.step(0.1).shows([9.0, 1.0, 1.0]);
    *stage.player() = old;
    stage.step(0.1).step(0.1).shows([8.0, 1.0, 1.0]);
}

#[test]
fn a_bone_may_get_its_transform_late() {
    let mut stage = Stage::new([hold("", &[("hips", 5.0)])]);
    let (root, hips, clip) = (stage.root, stage.hips, stage.player().clips()[0].clone());
    stage.world.entity_mut(hips).remove::<Transform>();
    assert_eq!(bound_nodes(&stage.world, root, &clip), [None]);
    stage.player().play(0).unwrap();
    stage.step(0.1).world.entity_mut(hips).insert(Transform::from_xyz(3.0, 0.0, 0.0));
    stage.step(0.1).shows([5.0, 1.0, 1.0]);
    stage.player().stop();
    stage.step(0.1).shows([3.0, 1.0, 1.0]);
}

#[test]
fn a_write_below_a_paused_player_is_authored_and_shows_once_that_stops() {
    let mut stage = playing();
    let head = stage.head;
    stage.player().pause();
    push(&mut stage, head, 9.0);
    stage.player().play(0).unwrap();
    bone(&mut stage.world, "hat", head);
    stage.step(0.1).shows([2.0, 3.0, 4.0]);
    stage.player().stop();
    stage.step(0.1).shows([1.0, 1.0, 9.0]);
}

#[test]
fn a_clip_or_a_mask_that_fits_no_node_is_named_once() {
    for (track, mask, says) in [("tail", "hips", "the clip \"Wag\""), ("hips", "neck", "\"neck\"")]
    {
        let mut stage = Stage::new([hold("Wag", &[(track, 5.0)])]);
        stage.player().layer(0).set_mask(Mask::only(mask)).play(0).unwrap();
        let warnings = orrery_testkit::warnings_of(|| {
            stage.step(0.1);
            bone(&mut stage.world, "hat", stage.head);
            stage.step(0.1);
        });
        assert!(matches!(&warnings[..], [only] if only.contains(says)), "{warnings:?}");
    }
}
