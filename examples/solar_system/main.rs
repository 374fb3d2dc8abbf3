//! A sun, an earth and a moon: prints where they are, then films them.

mod film;

use std::f32::consts::{FRAC_PI_2, TAU};
use std::path::PathBuf;
use std::process::ExitCode;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_orrery::prelude::*;
use clap::Parser;
use film::{Body, Film};

/// Frames in a year.
const FRAMES: usize = 180;

/// Prints where a sun, an earth and a moon are, then films them for a year.
#[derive(Parser)]
struct Arguments {
    /// The film to write
    #[arg(default_value = "solar_system.gif")]
    out: PathBuf,
}

/// How many times a year a node turns, with all that hangs from it.
#[derive(Component)]
struct Spin(f32);

fn spin(mut nodes: Query<(&mut Transform, &Spin)>) {
    for (mut transform, Spin(turns)) in &mut nodes {
        transform.rotate_z(turns * TAU / FRAMES as f32);
    }
}

fn spawn_bodies(world: &mut World) -> [Entity; 3] {
    let body = |name, radius, color| (Name::new(name), Body { radius, color });
    let orbit =
        Transform::from_xyz(150.0, 0.0, 0.0).with_rotation(Quat::from_rotation_z(FRAC_PI_2));
    let root = world.spawn(Transform::IDENTITY).id();
    let sun = world
        .spawn((body("sun", 28.0, [255, 200, 60]), Transform::IDENTITY, Spin(1.0), Parent(root)))
        .id();
    let orbit = world.spawn((orbit, Spin(6.0), Parent(sun))).id();
    let earth =
        world.spawn((body("earth", 11.0, [70, 150, 255]), Transform::IDENTITY, Parent(orbit))).id();
    let moon = world
        .spawn((
            body("moon", 5.0, [215, 215, 215]),
            Transform::from_xyz(50.0, 0.0, 0.0),
            Parent(orbit),
        ))
        .id();
    [sun, earth, moon]
}

fn main() -> ExitCode {
    let Arguments { out } = Arguments::parse();
    let mut app = App::new();
    app.add_plugins(OrreryPlugin::default());
    let bodies = spawn_bodies(app.world_mut());
    app.update();
    for body in app.world().entity(bodies) {
        let (name, pose) = body.components::<(&Name, &GlobalTransform)>();
        let Vec3 { x, y, z } = pose.translation();
        println!("{name}: {x:.1}, {y:.1}, {z:.1}");
    }

    app.add_systems(Update, spin);
    let mut film = Film::default();
    for _ in 0..FRAMES {
        film.record(
            app.world().entity(bodies).map(|body| body.components::<(&Body, &GlobalTransform)>()),
        );
        app.update();
    }
    if let Err(error) = film.save(&out) {
        eprintln!("error: cannot write {out:?}: {error}");
        return ExitCode::FAILURE;
    }
    println!("Wrote {FRAMES} frames to {}", std::path::absolute(&out).unwrap_or(out).display());
    ExitCode::SUCCESS
}
