//! Prints the nodes of a glTF file with their world positions, and casts rays at it.

#[cfg(test)]
mod expected;
mod report;

use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use bevy_ecs::prelude::*;
use bevy_orrery::prelude::*;
use clap::Parser;

/// Prints the nodes of a glTF file with their world positions.
#[derive(Parser)]
struct Arguments {
    /// A .gltf or .glb file
    file: PathBuf,
    /// Print JSON: world matrices, bounds, rays and cameras
    #[arg(long)]
    json: bool,
    /// Find what a ray hits first; may be given many times
    #[arg(long, value_name = "OX,OY,OZ,DX,DY,DZ", value_parser = ray, allow_hyphen_values = true)]
    ray: Vec<Ray>,
    /// The scene to show, in place of the default one
    #[arg(long, value_name = "INDEX")]
    scene: Option<usize>,
    /// Read no geometry or cameras for the JSON, as for a compressed file
    #[arg(long, conflicts_with = "ray")]
    nodes_only: bool,
}

fn ray(text: &str) -> Result<Ray, String> {
    let numbers: Result<Vec<f32>, _> =
        text.split(',').map(|number| number.trim().parse()).collect();
    match numbers.map_err(|error| error.to_string())?[..] {
        [_, _, _, 0.0, 0.0, 0.0] => Err("the direction is zero".into()),
        ref all @ [_, _, _, _, _, _] if all.iter().all(|number| number.is_finite()) => {
            Ok(Ray::new(Vec3::from_slice(all), Vec3::from_slice(&all[3..])))
        }
        _ => Err("a ray is six finite numbers".into()),
    }
}

fn run(arguments: &Arguments) -> Result<String, Box<dyn std::error::Error>> {
    let mut import =
        arguments.scene.map_or(Import::default(), |scene| Import::default().scene(scene));
    if arguments.nodes_only || !arguments.json && arguments.ray.is_empty() {
        import = import.nodes_only();
    }
    let mut world = World::new();
    let imported = Gltf::open(&arguments.file)?.spawn(&mut world, &import)?;
    update_scene(&mut world);
    let text = if arguments.json {
        report::json(&world, &arguments.ray)?.to_string() + "\n"
    } else {
        report::text(&world, &arguments.ray)?
    };
    if !arguments.json && !imported.omissions.is_empty() {
        let omissions: Vec<_> = imported.omissions.iter().map(ToString::to_string).collect();
        eprintln!("not imported: {}", omissions.join(", "));
    }
    Ok(text)
}

fn main() -> ExitCode {
    let printed = run(&Arguments::parse()).and_then(|text| {
        match std::io::stdout().write_all(text.as_bytes()) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(()),
        }
    });
    printed.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
