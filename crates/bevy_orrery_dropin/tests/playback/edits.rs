//! Edits in mid-play. [`Twins::play`] holds each frame against Bevy's.

use bevy_animation::prelude::*;
use bevy_animation::{AnimatedBy, AnimationTargetId};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;

use crate::curves::{keyed, plain_clip};
use crate::game::{BONES, Twins, id, node};

#[test]
fn a_bones_curves_are_removed_from_its_clips() {
    let mut twins = Twins::in_mid_play();
    twins.edit(|game| _ = game.clip(0).curves_mut().remove(&id(1))).play(3);
    twins.edit(|game| _ = game.clip(1).curves_mut().remove(&id(1)));
    assert!(!twins.moves(1) && twins.moves(2) && !twins.moves(1));
    assert_eq!((twins.report().fast, twins.report().idle), (2 * BONES - 2, 2));
}

#[test]
fn a_curve_is_replaced_by_one_that_may_get_its_address() {
    let mut twins = Twins::in_mid_play();
    for _ in 0..5 {
        twins.edit(|game| {
            let mut rng = game.rng.fork();
            let mut clip = game.clip(0);
            let curves = clip.curves_for_target_mut(id(2)).unwrap();
            curves.pop();
            curves.push(keyed(&mut rng, 3, 0));
        });
        assert_eq!(twins.play(1).report().fast, 2 * BONES);
        twins.play(2);
    }
}

#[test]
fn a_clip_is_removed_and_comes_back() {
    let mut twins = Twins::in_mid_play();
    for clip in 0..2 {
        assert!(twins.moves(0));
        twins.edit(|game| {
            let id = game.clips[clip].id();
            game.assets().remove(id).unwrap();
        });
    }
    assert!(!twins.moves(0) && !twins.moves(0));
    twins.edit(|game| {
        let (id, clip) = (game.clips[0].id(), plain_clip(&mut game.rng, BONES));
        game.assets().insert(id, clip).unwrap();
    });
    assert!(twins.play(2).moves(0));
}

#[test]
fn a_clip_is_loaded_late() {
    let mut twins = Twins::in_mid_play();
    twins.edit(|game| {
        let handle = game.assets::<AnimationClip>().reserve_handle();
        game.clips.push(handle.clone());
        let graph = game.add_graph(AnimationGraph::from_clip(handle).0);
        let player = game.spawn_rig(graph, BONES);
        game.player(player).play(node(1)).repeat();
    });
    assert!(!twins.play(3).moves(2 * BONES));
    twins.edit(|game| {
        let (id, clip) = (game.clips[2].id(), plain_clip(&mut game.rng, BONES));
        game.assets().insert(id, clip).unwrap();
    });
    assert!(twins.play(2).moves(2 * BONES));
    assert_eq!(twins.report().fast, 3 * BONES);
}

#[test]
fn a_bone_becomes_a_ragdolls_and_is_animated_again() {
    let mut twins = Twins::in_mid_play();
    twins.edit(|game| _ = game.bone(1).remove::<AnimatedBy>());
    assert!(!twins.moves(1) && twins.moves(2));
    twins.edit(|game| {
        let player = AnimatedBy(game.players[0]);
        game.bone(1).insert(player);
    });
    assert!(twins.moves(1));
}

#[test]
fn a_bone_is_given_to_another_player() {
    let mut twins = Twins::in_mid_play();
    twins.edit(|game| {
        let other = game.players[1];
        game.bone(1).get_mut::<AnimatedBy>().unwrap().0 = other;
    });
    twins.play(1);
    assert_eq!(twins.ours.values(1), twins.ours.values(BONES + 1));
}

#[test]
fn a_target_is_spawned_late_with_the_id_of_another() {
    let mut twins = Twins::in_mid_play();
    twins.edit(|game| _ = game.spawn_bone(0, 2)).play(1);
    assert_eq!(twins.ours.values(2), twins.ours.values(2 * BONES));
}

#[test]
fn targets_and_players_are_despawned() {
    let mut twins = Twins::in_mid_play();
    twins.edit(|game| game.bone(BONES - 1).despawn()).play(2);
    assert_eq!(twins.report().fast, 2 * BONES - 1);
    twins.edit(|game| _ = game.app.world_mut().despawn(game.players[0]));
    assert!(twins.moves(BONES));
    assert_eq!((twins.report().fast, twins.report().idle), (BONES, 0));
}

#[test]
fn a_target_is_disabled_and_enabled() {
    let mut twins = Twins::in_mid_play();
    assert!(!twins.edit(|game| _ = game.bone(1).insert(Disabled)).moves(1));
    assert!(twins.edit(|game| _ = game.bone(1).remove::<Disabled>()).moves(1));
}

#[test]
fn a_sparse_component_of_the_games_own_disables_a_target() {
    #[derive(Component)]
    #[component(storage = "SparseSet")]
    struct Asleep;

    let mut twins = Twins::new(0);
    twins.edit(|game| {
        game.app.world_mut().register_disabling_component::<Asleep>();
        let clip = plain_clip(&mut game.rng, BONES);
        let graph = AnimationGraph::from_clip(game.add_clip(clip)).0;
        let graph = game.add_graph(graph);
        game.spawn_rig(graph, BONES);
        game.player(0).play(node(1)).repeat();
    });
    assert!(twins.play(3).moves(1));
    assert!(!twins.edit(|game| _ = game.bone(1).insert(Asleep)).moves(1));
    twins.edit(|game| *game.bone(2).get_mut::<AnimationTargetId>().unwrap() = id(0)).play(1);
    assert!(twins.edit(|game| _ = game.bone(1).remove::<Asleep>()).moves(1));
}

#[test]
fn a_target_gets_another_id() {
    let mut twins = Twins::in_mid_play();
    twins.edit(|game| *game.bone(1).get_mut::<AnimationTargetId>().unwrap() = id(3)).play(1);
    assert_eq!(twins.ours.values(1), twins.ours.values(3));
    assert!(!twins.edit(|game| _ = game.bone(1).insert(id(99))).moves(1));
}

#[test]
fn a_player_gets_another_graph() {
    let mut twins = Twins::in_mid_play();
    twins.edit(|game| {
        let clip = plain_clip(&mut game.rng, 2);
        let graph = AnimationGraph::from_clip(game.add_clip(clip)).0;
        let graph = game.add_graph(graph);
        let handle = AnimationGraphHandle(game.graphs[graph].clone());
        game.app.world_mut().entity_mut(game.players[0]).insert(handle);
    });
    assert!(twins.play(2).moves(1) && !twins.moves(2));
}

#[test]
fn masks_and_mask_groups_change() {
    let mut twins = Twins::in_mid_play();
    twins.edit(|game| game.graph(0).add_target_to_mask_group(id(1), 5)).play(2);
    twins.edit(|game| _ = game.graph(0)[node(1)].add_mask_group(5)).play(2);
    // Bevy takes a frame to see the mask of a node, and none to see a group.
    twins.edit(|game| _ = game.graph(0)[node(0)].add_mask_group(5));
    assert!(twins.moves(1) && !twins.moves(1));
    assert!(!twins.edit(|game| game.graph(0).add_target_to_mask_group(id(2), 5)).moves(2));
}

#[test]
fn weights_and_edges_change() {
    let mut twins = Twins::in_mid_play();
    twins.edit(|game| game.graph(0)[node(1)].weight = 0.2).play(2);
    twins.edit(|game| {
        let mut graph = game.graph(0);
        let sum = graph.add_additive_blend(0.7, node(0));
        [1, 2].into_iter().for_each(|clip| graph.add_edge(sum, node(clip)));
    });
    twins.play(3).edit(|game| assert!(game.graph(0).remove_edge(node(0), node(2)))).play(3);
    assert_eq!(twins.report().fast, 2 * BONES);
}

#[test]
fn all_weights_are_zero() {
    let mut twins = Twins::in_mid_play();
    twins.edit(|game| {
        game.player(0).playing_animations_mut().for_each(|it| _ = it.1.set_weight(0.0))
    });
    assert!(!twins.moves(0));
    // Bevy divides by the sum of the nodes' weights.
    twins.edit(|game| [1, 2].into_iter().for_each(|it| game.graph(0)[node(it)].weight = 0.0));
    assert!(twins.play(2).ours.values(BONES)[0].is_nan());
}

#[test]
fn a_paused_player_still_overwrites_its_bones() {
    let mut twins = Twins::in_mid_play();
    let pose = twins.edit(|game| _ = game.player(0).pause_all()).play(1).ours.values(1);
    twins.edit(|game| game.bone(1).get_mut::<Transform>().unwrap().rotate_y(1.0)).play(1);
    assert_eq!(twins.ours.values(1), pose);
}
