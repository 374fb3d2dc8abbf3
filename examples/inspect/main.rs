//! Prints the nodes of a glTF file with their world positions, poses it, casts rays at it, and exports it.

mod pose;
mod report;
#[cfg(test)]
mod tests;

use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use bevy_ecs::prelude::*;
use bevy_orrery::gltf::Omission;
use bevy_orrery::prelude::*;
use clap::Parser;

/// Prints the nodes of a glTF file with their world positions.
#[derive(Parser)]
struct Arguments {
    /// A .gltf or .glb file
    file: PathBuf,
    /// Print JSON: world matrices, morph weights, bounds, rays, cameras, clips and omissions
    #[arg(long)]
    json: bool,
    /// Find what a ray hits first; may be given many times
    #[arg(long, value_name = "OX,OY,OZ,DX,DY,DZ", value_parser = ray, allow_hyphen_values = true)]
    ray: Vec<Ray>,
    /// Pose the model by the file's animation with this index
    #[arg(long, value_name = "INDEX")]
    clip: Option<usize>,
    /// The moment of that animation, which is clamped to its ends [default: 0]
    #[arg(long, value_name = "SECONDS", requires = "clip")]
    #[arg(value_parser = pose::seconds, allow_hyphen_values = true)]
    time: Option<f32>,
    /// The scene to show, in place of the default one
    #[arg(long, value_name = "INDEX")]
    scene: Option<usize>,
    /// Read no geometry or cameras for the JSON or the export
    #[arg(long, conflicts_with_all = ["ray", "clip"])]
    nodes_only: bool,
    /// Write all that was imported to this .glb or .gltf file
    #[arg(long, value_name = "OUT")]
    export: Option<PathBuf>,
    /// Give an exported .gltf its buffer and images as files beside it
    #[arg(long, requires = "export")]
    with_files: bool,
    /// Let the model's buffers and images lie anywhere within this folder
    #[arg(long, value_name = "FOLDER")]
    within: Option<PathBuf>,
    /// Refuse a model that needs more memory than this, in place of the default budget
    #[arg(long, value_name = "BYTES")]
    max_memory: Option<u64>,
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

fn open(arguments: &Arguments) -> Result<Gltf, GltfError> {
    let mut options = ReadOptions::default()
        .budget(arguments.max_memory.map(MemoryBudget::of_bytes).unwrap_or_default());
    if let Some(folder) = &arguments.within {
        options = options.within(folder);
    }
    Gltf::open_with(&arguments.file, &options)
}

fn run(arguments: &Arguments) -> Result<String, Box<dyn std::error::Error>> {
    let mut import =
        arguments.scene.map_or(Import::default(), |scene| Import::default().scene(scene));
    let is_tree_enough = !arguments.json
        && arguments.ray.is_empty()
        && arguments.clip.is_none()
        && arguments.export.is_none();
    if arguments.nodes_only || is_tree_enough {
        import = import.nodes_only();
    }
    let mut world = World::new();
    let imported = open(arguments)?.spawn(&mut world, &import)?;
    if let Some(clip) = arguments.clip {
        pose::pose(&mut world, &imported, clip, arguments.time.unwrap_or(0.0))?;
    }
    let mut omissions = imported.omissions;
    omissions.retain(|omission| !is_tree_enough || matches!(omission, Omission::Repaired { .. }));
    if !arguments.json {
        omissions.iter().for_each(|omission| eprintln!("on import: {omission}"));
    }
    if let Some(out) = &arguments.export {
        let export = Export::of_scene(&world)?;
        if arguments.with_files { export.save_with_files(out) } else { export.save(out) }?;
        export.losses().iter().for_each(|loss| eprintln!("on export: {loss}"));
    }
    update_scene(&mut world);
    if !arguments.json {
        return report::text(&world, &arguments.ray);
    }
    let mut json = report::json(&world, &arguments.ray)?;
    json["omissions"] = omissions.iter().map(ToString::to_string).collect();
    Ok(json.to_string() + "\n")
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
