//! What is on the fast path, and why the rest is not.

use bevy_animation::animated_field;
use bevy_animation::prelude::*;
use bevy_curve::{Curve, Interval};
use bevy_mesh::morph::MorphWeights;
use bevy_orrery_dropin::animation::SlowReason;
use bevy_reflect::Reflect;
use bevy_transform::components::Transform;
use glam::Vec3;

use crate::curves::{TYPES, eased, glowing, keyed, weights};
use crate::game::{BONES, Game, Twins, id, node};

/// Checks that the bone with id 1 of each rig is slow, and no other.
#[track_caller]
fn assert_slow(twins: &mut Twins, reason: SlowReason) {
    let mut slow = twins.play(3).report().slow;
    slow.sort_by_key(|target| target.entity.index_u32());
    let slow: Vec<_> = slow.iter().map(|it| (it.entity, it.reason, it.clip.is_some())).collect();
    assert_eq!(slow, [1, BONES + 1].map(|bone| (twins.ours.bones[bone], reason, true)));
    assert_eq!(twins.report().fast, 2 * BONES - 2);
}

fn set_curves(game: &mut Game, curves: Vec<VariableCurve>) {
    game.clip(0).curves_mut().insert(id(1), curves);
}

/// This fails if a release of Bevy prints its curves differently.
#[test]
fn the_curves_of_bevys_gltf_loader_are_on_the_fast_path() {
    let mut twins = Twins::in_mid_play();
    for curve in (0..TYPES).flat_map(|curve_type| (0..4).map(move |it| (it, curve_type))) {
        twins.edit(|game| {
            let curve = keyed(&mut game.rng, curve.0, curve.1);
            set_curves(game, vec![curve]);
        });
        // In cubic morph weights, Bevy 0.20 swaps each key with its in-tangent.
        let slow = if curve == (3, TYPES - 1) { 2 } else { 0 };
        assert_eq!(twins.play(20).report().slow.len(), slow, "{curve:?}");
    }
}

#[test]
fn a_property_of_the_games_own_is_slow_only_while_its_clip_plays() {
    let mut twins = Twins::in_mid_play();
    twins.edit(|game| {
        let curve = glowing(&mut game.rng);
        game.clip(0).add_variable_curve_to_target(id(1), curve);
    });
    assert_slow(&mut twins, SlowReason::OtherProperty);
    assert_ne!(twins.ours.values(1).last(), Some(&0.0));
    assert_eq!(twins.report().slow[0].clip, Some(twins.ours.clips[0].id()));
    let text = twins.report().to_string();
    assert!(text.starts_with("animation targets: 6 fast, 0 idle, 2 slow\n  2, such as "), "{text}");

    twins.edit(|game| _ = game.player(0).stop(node(1))).edit(|game| _ = game.player(1).stop_all());
    let report = twins.play(1).report();
    assert_eq!((report.fast, report.idle, report.slow), (BONES, BONES, vec![]));
}

#[test]
fn a_curve_without_keys_is_slow() {
    let mut twins = Twins::in_mid_play();
    twins.edit(|game| {
        let curve = eased(&mut game.rng);
        set_curves(game, vec![curve]);
    });
    assert_slow(&mut twins, SlowReason::UnknownCurve);
}

#[test]
fn a_curve_that_only_prints_like_a_known_one_is_slow() {
    #[derive(Clone, Debug, Reflect)]
    struct UnevenSampleAutoCurve {
        times: Vec<f32>,
    }
    impl Curve<Vec3> for UnevenSampleAutoCurve {
        fn domain(&self) -> Interval {
            Interval::UNIT
        }
        fn sample_unchecked(&self, time: f32) -> Vec3 {
            Vec3::splat(time * time * (3.0 - 2.0 * time))
        }
    }

    let curve = UnevenSampleAutoCurve { times: vec![0.0, 1.0] };
    let curve = VariableCurve::new(AnimatableCurve::new(animated_field!(Transform::scale), curve));
    let mut twins = Twins::in_mid_play();
    assert_slow(twins.edit(|game| set_curves(game, vec![curve.clone()])), SlowReason::UnknownCurve);
}

#[test]
fn curves_that_do_not_fit_together_are_slow() {
    let mut twins = Twins::in_mid_play();
    twins.edit(|game| {
        let curves = vec![keyed(&mut game.rng, 0, 0), keyed(&mut game.rng, 0, 0)];
        set_curves(game, curves);
    });
    assert_slow(&mut twins, SlowReason::ConflictingCurves);
    twins.edit(|game| {
        let fewer = weights(&mut game.rng, vec![0.0, 1.0], 0, 2);
        set_curves(game, vec![fewer]);
    });
    assert_slow(&mut twins, SlowReason::ConflictingCurves);
}

#[test]
fn a_missing_component_gets_one_warning() {
    let mut twins = Twins::in_mid_play();
    twins.edit(|game| _ = game.bone(1).remove::<MorphWeights>());
    let warnings = orrery_testkit::warnings_of(|| assert!(twins.play(3).moves(1)));
    let wanted = format!("target {} lacks", twins.ours.bones[1]);
    assert_eq!(warnings.iter().filter(|warning| warning.contains(&wanted)).count(), 1);
}

#[test]
fn a_clip_node_with_children_is_slow() {
    let mut twins = Twins::in_mid_play();
    let report = twins.edit(|game| game.graph(0).add_edge(node(1), node(2))).play(3).report();
    assert_eq!((report.fast, report.slow[0].reason), (0, SlowReason::IrregularGraph));
}

#[test]
fn a_clip_that_is_edited_in_every_frame_is_slow_until_it_rests() {
    let mut twins = Twins::in_mid_play();
    for frame in 0..4 {
        twins.edit(|game| {
            let curve = keyed(&mut game.rng, 0, 0);
            set_curves(game, vec![curve]);
        });
        let reason = twins.play(1).report().slow.first().map(|slow| slow.reason);
        assert_eq!(reason, (frame > 0).then_some(SlowReason::RestlessClip));
    }
    assert_eq!(twins.play(1).report().fast, 2 * BONES);
}
