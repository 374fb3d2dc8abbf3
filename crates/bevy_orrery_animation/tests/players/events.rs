//! Events at times.

use super::*;

#[derive(Resource, Default)]
struct Heard(Vec<(String, f32)>);

fn stage(events: &[(f32, &str)]) -> Stage {
    let clip = hold("", &[("hips", 0.0)]).with_events(events.iter().copied()).unwrap();
    let mut stage = Stage::new([clip]);
    stage.world.init_resource::<Heard>();
    stage.world.entity_mut(stage.root).observe(|event: On<ClipEvent>, mut heard: ResMut<Heard>| {
        heard.0.push((event.name().into(), event.weight));
    });
    stage
}

fn heard(stage: &mut Stage) -> String {
    stage.world.resource_mut::<Heard>().0.drain(..).map(|(name, _)| name).collect()
}

#[test]
fn events_fire_in_order_however_the_time_is_cut() {
    for (repeat, speed, wanted) in [
        (Repeat::Loop, 1.0, "abczabczabcza"),
        (Repeat::Loop, -1.0, "zcbazcbazcbaz"),
        (Repeat::Once, 1.0, "abcz"),
        (Repeat::Once, -1.0, "zcba"),
        (Repeat::PingPong, 1.0, "abczcbabcz"),
        (Repeat::PingPong, -1.0, "zcbabczcba"),
    ] {
        for steps in [1, 2, 5, 25, 50, 77] {
            let mut stage = stage(&[(0.5, "b"), (0.0, "a"), (1.0, "z"), (0.75, "c")]);
            stage.player().play(0).unwrap().set_repeat(repeat).set_speed(speed).unwrap();
            (0..steps).for_each(|_| _ = stage.step(3.125 / steps as f32));
            assert_eq!(heard(&mut stage), wanted, "{repeat:?} at {speed} in {steps} steps");
        }
    }
}

#[test]
fn one_step_of_three_laps_fires_three_times_each_way() {
    for speed in [1.0, -1.0] {
        let mut stage = stage(&[(0.5, "x")]);
        stage.player().play(0).unwrap().set_speed(speed).unwrap();
        assert_eq!(heard(stage.step(3.0)), "xxx");
        assert_eq!(heard(stage.step(1e30)).len(), 1000);
    }
}

#[test]
fn a_seek_fires_nothing_and_a_fade_gives_its_weight() {
    let mut stage = stage(&[(0.25, "a"), (0.75, "b")]);
    stage.player().fade_to(0, 2.0).unwrap().seek(0.5).unwrap();
    assert_eq!(stage.step(0.5).world.resource::<Heard>().0, [("b".into(), 0.25)]);
}

#[test]
fn an_observer_may_despawn_the_player() {
    let mut stage = stage(&[(0.25, "a"), (0.5, "b")]);
    stage.world.add_observer(|event: On<ClipEvent>, mut commands: Commands| {
        commands.entity(event.entity).try_despawn();
    });
    stage.player().play(0).unwrap();
    stage.step(0.9).step(0.9);
    assert!(stage.world.get_entity(stage.hips).is_err());
}

#[test]
fn the_end_is_announced_once_and_an_observer_may_show_the_next_clip_at_once() {
    let mut stage = stage(&[(1.0, "z")]);
    stage.world.add_observer(|end: On<ClipFinished>, mut commands: Commands| {
        let (entity, layer) = (end.entity, end.layer);
        commands.queue(move |world: &mut World| {
            world.resource_mut::<Heard>().0.push((format!(" end {layer}"), 1.0));
            let next = clip("", [slide("head", &[(0.0, 5.0), (1.0, 6.0)])]);
            world.get_mut::<ClipPlayer>(entity).unwrap().play(&next).unwrap();
            animate(world, 0.0);
        });
    });
    stage.player().layer(2).play(0).unwrap().set_repeat(Repeat::Once);
    stage.step(0.6).step(0.6).shows([0.0, 1.0, 5.0]);
    stage.step(0.5).shows([0.0, 1.0, 5.5]);
    assert_eq!(heard(&mut stage), "z end 2");
}
