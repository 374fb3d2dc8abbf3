//! A ship flies past Neptune in fixed steps, and its pilot waves a wrench. Prints what the pilot's
//! camera sees while the origin shifts, and where the wrench stays when the pilot lets go of it.

use std::error::Error;
use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_orrery::animation::prelude::*;
use bevy_orrery::prelude::*;
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy};

/// From the sun, in metres.
const NEPTUNE: DVec3 = DVec3::new(4.5e12, 0.0, 0.0);
const WINDOW: Vec2 = Vec2::new(1200.0, 800.0);
const DIAL: Vec3 = Vec3::new(-0.2, -0.15, -0.8);

/// Metres a second, and radians a second to the left.
#[derive(Component)]
struct Course(f64, f64);

/// Runs ten times a second. The frames in between are interpolated.
fn fly(mut ships: Query<(&mut Transform64, &Course)>, time: Res<Time>) {
    for (mut ship, &Course(speed, turn)) in &mut ships {
        let step = ship.forward() * speed * time.delta_secs_f64();
        ship.translation += step;
        ship.rotate_y(turn * time.delta_secs_f64());
    }
}

fn part(name: &'static str, at: Vec3) -> (Name, Transform) {
    (Name::new(name), Transform::from_translation(at))
}

/// Returns the camera, the dial and the wrench.
fn launch(world: &mut World) -> Result<[Entity; 3], Box<dyn Error>> {
    // With both transforms, an f64 node has a shape of its own.
    let neptune = (Name::new("Neptune"), Transform64::from_translation(NEPTUNE));
    let neptune = world.spawn((neptune, Rider::default(), Shape::Sphere { radius: 2.46e7 })).id();
    let orbit = (Name::new("ship"), Transform64::from_xyz(0.0, 0.0, 9e7), Parent(neptune));
    let ship = world.spawn((orbit, Course(170.0, 0.05), Interpolated)).id();
    let cockpit = world.spawn((Name::new("cockpit"), Rider::default(), Parent(ship))).id();
    let mut aboard = |name, at| world.spawn((part(name, at), Parent(cockpit))).id();
    let [camera, dial, pilot, locker] = [
        aboard("camera", Vec3::ZERO),
        aboard("dial", DIAL),
        aboard("pilot", Vec3::new(0.25, -0.3, -0.6)),
        aboard("locker", Vec3::Z),
    ];
    world.entity_mut(camera).insert((Camera::perspective(1.0), FloatingOrigin::default()));
    world.entity_mut(dial).insert(Shape::Sphere { radius: 0.03 });

    let swings = [0.4, -0.4, 0.4].map(Quat::from_rotation_z);
    let track = Track::new("arm", [0.0, 0.7, 1.4], Values::Rotation(swings.into()));
    let mut player = ClipPlayer::new([Clip::new("wave", vec![track])?]);
    player.play("wave")?.set_repeat(Repeat::Loop);
    world.entity_mut(pilot).insert(player);
    let arm = world.spawn((part("arm", Vec3::ZERO), Parent(pilot))).id();
    let hand = world.spawn((part("hand", Vec3::Y * 0.3), Parent(arm))).id();

    // The locker owns the wrench, and the hand holds it.
    let wrench = (part("wrench", Vec3::Y * 0.05), Shape::cuboid(0.02, 0.2, 0.02));
    let mut wrench = world.spawn((wrench, Parent(locker)));
    wrench.attach(hand)?;
    Ok([camera, dial, wrench.id()])
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut app = App::new();
    app.add_plugins((TimePlugin, OrreryPlugin::default(), OrreryScenePlugin::default()))
        .add_plugins((OrreryOriginPlugin::default(), OrreryInterpolationPlugin::default()))
        .add_plugins(OrreryAnimationPlugin::default())
        .insert_resource(Time::<Fixed>::from_hz(10.0))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 60))
        .add_systems(FixedUpdate, fly);
    let [camera, dial, wrench] = launch(app.world_mut())?;

    let mut shifts = app.world().resource::<Messages<OriginShifted>>().get_cursor();
    let mut tremor = 0.0_f32;
    for frame in 0..240 {
        app.update();
        let world = app.world();
        let drawn = |node| world.get::<GlobalTransform>(node).copied().unwrap_or_default();
        let seen = drawn(camera).affine().inverse().transform_point3(drawn(dial).translation());
        tremor = tremor.max(seen.distance(DIAL));
        for shift in shifts.read(world.resource()) {
            let view = world.view(camera, WINDOW)?;
            let pixel = view.world_to_window(drawn(wrench).translation()).ok_or("it is behind")?;
            let hit = world.resource::<SceneIndex>().pick_pixel(&view, pixel)?.ok_or("no hit")?;
            println!(
                "Frame {frame:3}: the origin moves {:.3e} m. Pixel {pixel:.0} shows {}.",
                shift.from.distance(shift.to),
                world.format_path(&hit.path)?
            );
        }
    }
    println!("Seen from the camera, the dial moved by at most {:.3} mm.", tremor * 1e3);

    app.world_mut().entity_mut(wrench).release_in_place()?;
    app.world_mut().entity_mut(wrench).detach_in_place()?;
    for when in ["The pilot drops the wrench", "Two seconds later it is"] {
        let position = app.world().absolute_transform(wrench)?.translation();
        let distance =
            app.world().poses().relative_transform(wrench, camera)?.translation().length();
        println!("{when} at {position:.3}, {distance:.1} m from the camera.");
        (0..120).for_each(|_| app.update());
    }
    Ok(())
}
