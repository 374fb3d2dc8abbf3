//! A figure walks, fades to a run and looks at a balloon. Writes that as a GIF.

mod figure;
mod film;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use bevy_ecs::prelude::*;
use bevy_orrery::animation::prelude::*;
use bevy_orrery::prelude::*;
use clap::Parser;
use film::{Film, Limb};

const FRAMES_PER_SECOND: u16 = 25;
const SECONDS: u16 = 6;

/// Films a figure that walks, fades to a run and looks at a balloon.
#[derive(Parser)]
struct Arguments {
    /// The GIF to write
    #[arg(default_value = "walker.gif")]
    out: PathBuf,
}

#[derive(Resource, Default)]
struct Footsteps(u32);

fn run(out: &Path) -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::new();
    let (walker, head) = figure::spawn(&mut world)?;
    let balloon = world.spawn((Transform::IDENTITY, Limb::ball(0.11, [255, 190, 70]))).id();
    world.entity_mut(head).insert(Aim::new(Vec3::Z, balloon).with_limit(1.2));
    world.init_resource::<Footsteps>();
    world.add_observer(|event: On<ClipEvent>, mut footsteps: ResMut<Footsteps>| {
        // In a fade both clips have footsteps.
        footsteps.0 += u32::from(event.name() == "footstep" && event.weight > 0.5);
    });

    let (mut film, step) = (Film::new(FRAMES_PER_SECOND)?, f32::from(FRAMES_PER_SECOND).recip());
    let mut place = Vec3::ZERO;
    for frame in 0..FRAMES_PER_SECOND * SECONDS {
        let time = f32::from(frame) * step;
        let gait = if time < 2.0 { "Walk" } else { "Run" };
        let fade = if frame == 0 { 0.0 } else { 0.3 };
        world.get_mut::<ClipPlayer>(walker).ok_or("no player")?.fade_to(gait, fade)?;

        // The balloon drifts in, and catches the figure's eye.
        let near = ((time - 2.4) / 0.8).clamp(0.0, 1.0);
        let drift = Vec3::new(1.1 * (time * 1.7).sin(), 1.7 + 0.4 * (time * 2.3).cos(), 0.9);
        let away = Vec3::new(0.0, 2.0, 3.0) * (1.0 - near).powi(2);
        world.entity_mut(balloon).insert(Transform::from_translation(place + drift + away));
        world.get_mut::<Aim>(head).ok_or("no aim")?.weight = near;

        animate(&mut world, step);
        propagate_world::<Transform>(&mut world);
        place = world.get::<GlobalTransform>(walker).ok_or("no pose")?.translation();
        film.shoot(place, world.query::<(&Limb, &GlobalTransform)>().iter(&world))?;
    }
    let footsteps = world.resource::<Footsteps>().0;
    println!("In {SECONDS} s the figure took {footsteps} steps, and went {:.1} m.", place.z);
    std::fs::write(out, film.finish()?)?;
    println!("Wrote {}", std::path::absolute(out)?.display());
    Ok(())
}

fn main() -> ExitCode {
    if let Err(error) = run(&Arguments::parse().out) {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
