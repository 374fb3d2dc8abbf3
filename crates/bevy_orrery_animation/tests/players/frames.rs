//! In an app, and what a frame costs.

use std::time::Duration;

use bevy_app::App;
use bevy_orrery_transform::{GlobalTransform, PropagatePlugin};
use bevy_time::{TimePlugin, TimeUpdateStrategy};

use super::*;

fn ramp() -> Clip {
    clip("", [slide("hips", &[(0.0, 0.0), (1.0, 1.0)]), slide("head", &[(0.0, 2.0)])])
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs a clock")]
fn an_app_shows_the_pose_in_the_same_frame() {
    orrery_testkit::start_threads();
    let mut app = App::new();
    app.add_plugins((TimePlugin, OrreryAnimationPlugin::default()));
    app.add_plugins(PropagatePlugin::<Transform>::default());
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(100)));
    // Enough for many threads.
    let (clip, world) = (ramp(), app.world_mut());
    let heads = (0..3000).map(|at| {
        let mut player = ClipPlayer::default();
        player.play(&clip).unwrap().set_speed(at as f32 / 3000.0).unwrap();
        let root = world.spawn((Transform::IDENTITY, player)).id();
        let hips = bone(world, "hips", root);
        bone(world, "head", hips)
    });
    let heads: Vec<_> = heads.collect();
    (0..6).for_each(|_| app.update());
    for (at, head) in heads.into_iter().enumerate() {
        let place = app.world().get::<GlobalTransform>(head).unwrap().translation();
        assert_near(place, Vec3::X * (2.0 + 0.5 * at as f32 / 3000.0));
    }
}

#[test]
fn only_what_moves_is_flagged() {
    let mut stage = Stage::new([ramp()]);
    stage.world.entity_mut(stage.spine).insert(Aim::new(Vec3::X, Vec3::Y).with_limit(0.1));
    let (hips, spine, head) = (stage.hips, stage.spine, stage.head);
    let mut changed = stage.world.query_filtered::<Entity, Changed<Transform>>();
    let mut flagged = |stage: &mut Stage| {
        stage.world.clear_trackers();
        let world = &stage.step(0.4).world;
        [hips, spine, head].map(|node| changed.get(world, node).is_ok())
    };
    stage.player().play(0).unwrap().set_repeat(Repeat::Once);
    assert_eq!(flagged(&mut stage), [true; 3]);
    stage.player().pause();
    assert_eq!(flagged(&mut stage), [false; 3]);
    stage.player().resume();
    assert!(matches!(flagged(&mut stage), [true, _, false]));
    assert!(flagged(&mut stage)[0]);
    assert_eq!(flagged(&mut stage), [false; 3]);
}

#[test]
fn a_steady_frame_allocates_nothing() {
    let steps = ramp().with_events([(0.5, "step")]).unwrap();
    let mut stage = Stage::new([steps, hold("", &[("spine", 3.0)])]);
    stage.world.entity_mut(stage.root).insert(RootMotion::new("hips"));
    stage.world.entity_mut(stage.head).insert(Reach::new(Vec3::ONE));
    stage.player().layer(1).set_mask(Mask::only("head")).blend([(0, 1.0), (1, 1.0)], 0.0).unwrap();
    let mut frames = || {
        for frame in 0..40 {
            stage.player().fade_to(frame / 10 % 2, 0.3).unwrap();
            stage.step(0.1);
        }
    };
    frames();
    assert_eq!(allocation_counter::measure(frames).count_total, 0);
}
