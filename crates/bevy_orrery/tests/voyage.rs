//! The floating origin, interpolation, animation, attachments and the scene, all at once.

#[cfg(target_family = "wasm")]
#[macro_use]
extern crate orrery_testkit as wasm_bindgen_test;

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_orrery::animation::prelude::*;
use bevy_orrery::prelude::*;
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy};

const NEPTUNE: f64 = 4.5e12;
const WINDOW: Vec2 = Vec2::splat(1000.0);
/// A step is four frames long.
const FRAME: Duration = Duration::from_millis(25);
/// How far the ship flies along X and turns about Y in a step, and the arm about Z in a frame.
const FLIGHT: f64 = 64.0;
const TURN: f32 = 0.02;
const SWING: f32 = 0.025;

fn fly(mut ship: Single<&mut Transform64, With<Interpolated>>) {
    ship.translation.x += FLIGHT;
    ship.rotate_y(TURN.into());
}

struct Voyage {
    app: App,
    camera: Entity,
    tool: Entity,
    buoy: Entity,
}

fn launch() -> Voyage {
    let mut app = App::new();
    app.add_plugins((TimePlugin, OrreryPlugin::default(), OrreryScenePlugin::default()))
        .add_plugins((OrreryOriginPlugin::default(), OrreryInterpolationPlugin::default()))
        .add_plugins(OrreryAnimationPlugin::default())
        .insert_resource(Time::<Fixed>::from_duration(FRAME * 4))
        .insert_resource(TimeUpdateStrategy::ManualDuration(FRAME))
        .add_systems(FixedUpdate, fly);
    let world = app.world_mut();
    let ship = world.spawn((Transform64::from_xyz(NEPTUNE, 0.0, 0.0), Interpolated)).id();
    let cockpit = world.spawn((Rider::default(), Parent(ship))).id();
    let camera = (Camera::perspective(1.5), FloatingOrigin::default(), Parent(cockpit));
    let camera = world.spawn(camera).id();

    let swings = Values::Rotation(vec![Quat::IDENTITY, Quat::from_rotation_z(SWING * 80.0)]);
    let clip = Clip::new("wave", vec![Track::new("arm", [0.0, 2.0], swings)]).unwrap();
    let mut player = ClipPlayer::new([clip]);
    player.play("wave").unwrap();
    let pilot = world.spawn((Transform::from_xyz(0.0, 0.0, -2.0), player, Parent(cockpit))).id();
    let arm = world.spawn((Name::new("arm"), Transform::IDENTITY, Parent(pilot))).id();
    let inventory = world.spawn(Transform::from_xyz(7.0, 7.0, 7.0)).id();
    let tool = (Transform::from_xyz(0.5, 0.0, 0.0), Shape::Sphere { radius: 0.01 });
    let tool = world.spawn((tool, Parent(inventory), AttachedTo(arm))).id();
    let buoy = (Transform64::from_xyz(NEPTUNE + 300.0, 0.0, -2000.0), Rider::default());
    let buoy = world.spawn((buoy, Shape::Sphere { radius: 5.0 })).id();
    app.update();
    Voyage { app, camera, tool, buoy }
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs a clock")]
fn a_tool_in_a_far_pilots_hand_is_drawn_and_picked_right_while_the_origin_shifts() {
    let Voyage { mut app, camera, tool, buoy } = launch();
    let mut shifts = app.world().resource::<Messages<OriginShifted>>().get_cursor_current();
    let mut shifted = 0;
    for frame in 1..60 {
        app.update();
        let (world, index) = (app.world(), app.world().resource::<SceneIndex>());
        shifted += shifts.read(world.resource()).count();

        // What is drawn lags by a step.
        let steps = (frame as f32 / 4.0 - 1.0).max(0.0);
        let origin = world.resource::<Origin>();
        let ship = origin.to_relative(DVec3::X * (NEPTUNE + FLIGHT * f64::from(steps)));
        assert!(ship.length() <= 100.0);
        let in_ship = Quat::from_rotation_z(SWING * frame as f32) * Vec3::new(0.5, 0.0, -2.0);
        let places = [
            (tool, ship + Quat::from_rotation_y(TURN * steps) * in_ship, 0.01),
            (buoy, origin.to_relative(DVec3::new(NEPTUNE + 300.0, 0.0, -2000.0)), 5.0),
        ];

        let view = world.view(camera, WINDOW).unwrap();
        let list = index.draw_list(&view).unwrap();
        for (node, place, radius) in places {
            let mut drawn = list.batches.iter().flat_map(|batch| &batch.instances);
            let drawn = drawn.find(|it| it.path.node() == node).expect("it is in view");
            let found = Vec3::from(drawn.world_from_mesh.translation);
            assert!(found.abs_diff_eq(place, 1e-4), "frame {frame}: {found} for {place}");

            let hit =
                index.pick_pixel(&view, view.world_to_window(place).unwrap()).unwrap().unwrap();
            assert_eq!(hit.path.node(), node);
            assert!((hit.point.distance(place) / radius - 1.0).abs() < 0.02);

            let met = world.visit().flatten().find(|it| it.path.node() == node).unwrap();
            assert_eq!(Some(&met.transform), world.get(node));
        }
    }
    assert_eq!(shifted, 7);
}
