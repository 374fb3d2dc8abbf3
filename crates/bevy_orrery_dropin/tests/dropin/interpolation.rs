//! Bevy's components between fixed steps.

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_orrery_dropin::interpolation::prelude::*;
use bevy_orrery_dropin::prelude::*;
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy};
use bevy_transform::prelude::*;

#[derive(Component)]
struct Runs;

/// The true positions that the steps found.
#[derive(Resource, Default)]
struct Seen(Vec<f32>);

fn run(mut runner: Single<&mut Transform, With<Runs>>, mut seen: ResMut<Seen>) {
    seen.0.push(runner.translation.x);
    runner.translation.x += 4.0;
}

fn x_after(app: &mut App, milliseconds: u64, node: Entity) -> f32 {
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(milliseconds)));
    app.update();
    app.world().get::<GlobalTransform>(node).unwrap().translation().x
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs a clock")]
fn a_runner_and_its_hat_are_smooth_through_a_reparent_and_a_teleport() {
    let mut app = App::new();
    app.add_plugins((TimePlugin, OrreryTransformPlugin::default()))
        .add_plugins(OrreryInterpolationPlugin::default())
        .insert_resource(Time::<Fixed>::from_hz(10.0))
        .init_resource::<Seen>()
        .add_systems(FixedUpdate, run);
    let at = |x| Transform::from_xyz(x, 0.0, 0.0);
    let road = app.world_mut().spawn(at(10.0)).id();
    let runner = app.world_mut().spawn((at(0.0), Interpolated, Runs, ChildOf(road))).id();
    let hat = app.world_mut().spawn((at(1.0), ChildOf(runner))).id();
    assert_eq!([0, 125, 50, 50].map(|time| x_after(&mut app, time, hat)), [11.0, 12.0, 14.0, 16.0]);

    app.world_mut().entity_mut(runner).detach_in_place().unwrap();
    assert_eq!([25, 75].map(|time| x_after(&mut app, time, hat)), [17.0, 20.0]);
    app.world_mut().entity_mut(runner).teleport(at(100.0)).unwrap();
    assert_eq!([25, 100].map(|time| x_after(&mut app, time, hat)), [101.0, 103.0]);
    assert_eq!(app.world().resource::<Seen>().0, [0.0, 4.0, 18.0, 100.0]);
}
