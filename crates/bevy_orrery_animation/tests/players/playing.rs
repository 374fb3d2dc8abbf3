//! The clock: repeats, speeds, seeks, fades and blends.

use super::*;

/// Takes the hips from x = 0 to 1.
fn ramp(name: &str, seconds: f32) -> Clip {
    clip(name, [slide("hips", &[(0.0, 0.0), (seconds, 1.0)])])
}

#[test]
fn a_clip_played_once_ends_on_its_last_key() {
    let tracks = [slide("hips", &[(0.0, 0.0), (1.0, 1.0)]), slide("hips/spine", &[(0.5, 5.0)])];
    let mut stage = Stage::new([clip("", tracks)]);
    stage.player().play(0).unwrap().set_repeat(Repeat::Once);
    stage.step(0.1).shows([0.1, 5.0, 1.0]);
    stage.step(0.8).shows([0.9, 5.0, 1.0]);
    assert!(!stage.player().playback(0).unwrap().is_finished());
    stage.step(0.3).shows([1.0, 5.0, 1.0]);
    assert!(stage.player().play(0).unwrap().is_finished());
    stage.step(0.3).shows([1.0, 5.0, 1.0]);
    stage.player().play(0).unwrap().seek(0.0).unwrap();
    stage.step(0.3).shows([0.3, 5.0, 1.0]);
}

#[test]
fn each_repeat_runs_both_ways() {
    for (repeat, speed, places) in [
        (Repeat::Loop, 1.0, [0.4, 0.8, 0.2, 0.6, 0.0]),
        (Repeat::Loop, -2.0, [0.2, 0.4, 0.6, 0.8, 0.0]),
        (Repeat::Once, -1.0, [0.6, 0.2, 0.0, 0.0, 0.0]),
        (Repeat::PingPong, 1.0, [0.4, 0.8, 0.8, 0.4, 0.0]),
        (Repeat::PingPong, -1.0, [0.6, 0.2, 0.2, 0.6, 1.0]),
    ] {
        let mut stage = Stage::new([ramp("", 5.0)]);
        stage.player().play(0).unwrap().set_repeat(repeat).set_speed(speed).unwrap();
        for x in places {
            // A loop's last step lands on its seam.
            let seam = if repeat == Repeat::Loop && x == 0.0 { 1e-5 * speed } else { 0.0 };
            stage.step(2.0 + seam).shows([x, 1.0, 1.0]);
        }
    }
}

#[test]
fn a_pause_holds_clips_and_fades_but_shows_a_seek() {
    let mut stage = Stage::new([ramp("a", 1.0), hold("b", &[("hips", 10.0)])]);
    stage.player().play("a").unwrap();
    stage.player().pause();
    stage.step(0.5).shows([0.0, 1.0, 1.0]);
    stage.player().play("a").unwrap().seek(0.25).unwrap();
    stage.player().fade_to("b", 1.0).unwrap();
    stage.step(0.5).shows([0.25, 1.0, 1.0]);
    stage.player().resume();
    stage.step(0.5).shows([(0.75 + 10.0) / 2.0, 1.0, 1.0]);
}

#[test]
fn a_track_that_a_clip_lacks_counts_as_rest() {
    let mut stage = Stage::new([hold("a", &[("hips", 5.0)]), hold("b", &[("head", 2.0)])]);
    stage.player().play("a").unwrap();
    stage.step(0.1).shows([5.0, 1.0, 1.0]);
    stage.player().play("b").unwrap();
    stage.step(0.1).shows([1.0, 1.0, 2.0]);
    stage.player().blend([("a", 2.0), ("b", 2.0)], 0.0).unwrap();
    stage.step(0.1).shows([3.0, 1.0, 1.5]);
    stage.player().stop();
    stage.step(0.1).shows([1.0, 1.0, 1.0]);
}

#[test]
fn a_fade_is_even_and_can_be_turned_around() {
    let clips = [("a", 10.0), ("b", 20.0), ("c", 60.0)].map(|(it, x)| hold(it, &[("hips", x)]));
    let mut stage = Stage::new(clips);
    stage.player().fade_to("a", 1.0).unwrap();
    stage.step(0.5).shows([5.5, 1.0, 1.0]);
    stage.step(0.5).shows([10.0, 1.0, 1.0]);
    for x in [12.5, 15.0] {
        stage.player().fade_to("b", 1.0).unwrap();
        stage.step(0.25).shows([x, 1.0, 1.0]);
    }
    stage.player().fade_to("c", 2.0).unwrap();
    stage.step(1.0).shows([37.5, 1.0, 1.0]);
    stage.player().fade_to("a", 1.0).unwrap();
    stage.step(0.5).shows([23.75, 1.0, 1.0]);
    stage.step(9.0).shows([10.0, 1.0, 1.0]);
}

#[test]
fn the_clips_of_a_blend_stay_in_step() {
    let mut stage = Stage::new([ramp("walk", 3.0), ramp("run", 1.0)]);
    assert_eq!(stage.player().blend([("walk", 1.0), ("run", 1.0)], 0.0).unwrap().duration(), 2.0);
    stage.step(0.5).shows([0.25, 1.0, 1.0]);
    stage.player().blend([("run", 1.0), ("walk", 0.0)], 0.3).unwrap();
    stage.step(0.5).shows([0.75, 1.0, 1.0]);
    stage.player().play("walk").unwrap();
    stage.step(0.3).shows([0.85, 1.0, 1.0]);
}

#[test]
fn a_bad_request_changes_nothing() {
    let (mut stage, other) = (Stage::new([ramp("a", 1.0)]), ramp("b", 1.0));
    let player = stage.player();
    player.play("a").unwrap();
    let unknown = player.play("b").unwrap_err().to_string();
    assert_eq!(unknown, r#"the player has no clip named "b", only ["a"]"#);
    assert_eq!(player.play(1).unwrap_err(), AnimationError::NoSuchIndex(1));
    assert_eq!(player.blend([(&other, 0.0)], 0.0).unwrap_err(), AnimationError::EmptyBlend);
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        assert!(player.blend([(&other, 1.0), (&other, bad)], 0.0).is_err());
        assert!(player.fade_to(&other, bad).is_err());
        assert!(player.layer(0).fade_out(bad).is_err());
        assert!(player.layer(0).set_weight(bad).is_err());
        assert!(player.play("a").unwrap().seek(bad).is_err());
        assert!(player.play("a").unwrap().set_speed(bad).is_err());
    }
    assert_eq!(player.clips().len(), 1);
    stage.step(0.5).shows([0.5, 1.0, 1.0]);
    stage.step(f32::NAN).step(f32::INFINITY).shows([0.5, 1.0, 1.0]);
}

#[test]
fn no_step_is_too_long_and_no_clip_too_short() {
    for seconds in [0.0, f32::MIN_POSITIVE, 1.0, f32::MAX] {
        for repeat in [Repeat::Once, Repeat::Loop, Repeat::PingPong] {
            let mut stage = Stage::new([ramp("", seconds).with_events([(0.0, "")]).unwrap()]);
            stage.world.entity_mut(stage.root).insert(RootMotion::new("hips"));
            stage.player().play(0).unwrap().set_repeat(repeat).set_speed(f32::MAX).unwrap();
            for step in [f32::MAX, -f32::MAX, 0.01] {
                stage.step(step);
                assert!(stage.local(stage.root).is_finite());
                assert!((0.0..=seconds).contains(&stage.player().playback(0).unwrap().time()));
            }
        }
    }
}

#[test]
fn a_pose_in_a_blend_does_not_hurry_the_others() {
    let mut stage = Stage::new([clip("", [slide("hips", &[(0.0, 0.0)])]), ramp("", 2.0)]);
    stage.player().blend([(0, 3.0), (1, 1.0)], 0.0).unwrap();
    stage.step(1.0).shows([0.125, 1.0, 1.0]);
}

#[test]
fn a_clip_can_be_replaced_in_mid_play() {
    let mut stage = Stage::new([ramp("a", 1.0), ramp("b", 1.0)]);
    stage.player().play("b").unwrap();
    stage.step(0.5).player().pause();
    let longer = clip("b", [slide("head", &[(0.0, 0.0), (4.0, 8.0)])]);
    assert_eq!(stage.player().insert_clip(longer), 1);
    stage.step(0.0).shows([1.0, 1.0, 4.0]);
    assert_eq!(stage.player().playback(0).unwrap().time(), 2.0);
    assert_eq!(stage.player().insert_clip(ramp("c", 1.0)), 2);
}
