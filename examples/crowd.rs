//! Moves every node of many copies of a glTF file's tree, or plays a clip on each, and times it.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use bevy_ecs::prelude::*;
use bevy_orrery::Kernel;
use bevy_orrery::animation::{ClipPlayer, WhichClip, animate};
use bevy_orrery::prelude::*;
use bevy_tasks::{ComputeTaskPool, TaskPool};
use clap::{Parser, value_parser};
use indicatif::ProgressIterator;

/// Some 15 GB of entities.
const MOST_NODES: usize = 50_000_000;

/// Moves every node of many copies of a glTF file's tree, or plays a clip on each, and times it.
#[derive(Parser)]
struct Arguments {
    /// A .gltf or .glb file
    file: PathBuf,
    /// How many copies to spawn
    #[arg(long, default_value_t = 100, value_parser = value_parser!(u32).range(1..))]
    copies: u32,
    /// How many frames to time
    #[arg(long, default_value_t = 100, value_parser = value_parser!(u32).range(1..))]
    frames: u32,
    /// Play the file's animation with this index or name, at another moment in each copy
    #[arg(long)]
    clip: Option<String>,
}

fn spawn_copies(
    world: &mut World,
    arguments: &Arguments,
) -> Result<Vec<Entity>, Box<dyn std::error::Error>> {
    let (file, mut roots) = (Gltf::open(&arguments.file)?, Vec::new());
    let whole = Import::default();
    let import = if arguments.clip.is_some() { whole } else { whole.nodes_only() };
    for copy in 0..arguments.copies {
        let imported = file.spawn(world, &import)?;
        match imported.nodes.iter().flatten().count().saturating_mul(arguments.copies as usize) {
            0 => return Err("the file's scene has no nodes".into()),
            1..=MOST_NODES => {}
            nodes => {
                return Err(
                    format!("that would be {nodes} nodes, and the limit is {MOST_NODES}").into()
                );
            }
        }
        let place = Vec3::new((copy % 32) as f32, 0.0, (copy / 32) as f32) * 100.0;
        for &root in &imported.roots {
            world.entity_mut(root).translate(place, Space::World)?;
        }
        if let Some(clip) = &arguments.clip {
            let player = imported.player.and_then(|root| world.get_mut::<ClipPlayer>(root));
            let mut player = player.ok_or("the file has no animation")?;
            let playback =
                player.play(clip.parse().map_or(WhichClip::Name(clip), WhichClip::Index))?;
            playback.seek(playback.duration() * copy as f32 / arguments.copies as f32)?;
        }
        roots.extend(imported.roots);
    }
    Ok(roots)
}

/// Counts the nodes whose pose is not the plain product of their ancestors' transforms.
fn count_wrong(world: &World, roots: &[Entity]) -> usize {
    let mut waiting: Vec<_> = roots.iter().map(|&root| (root, None)).collect();
    let mut wrong = 0;
    while let Some((node, parent)) = waiting.pop() {
        let (local, pose, shear, children) =
            world
                .entity(node)
                .components::<(&Transform, &GlobalTransform, Option<&Shear>, Option<&Children>)>();
        let mut product = parent
            .map_or(local.compute_affine(), |parent: Affine3A| parent * local.compute_affine());
        if shear.is_some() {
            // A node with shear is worked out in double precision, and has no plain product.
            product = world
                .poses()
                .current_global_transform(node)
                .map_or(Affine3A::NAN, |pose| pose.affine());
        }
        wrong += usize::from(pose.affine() != product);
        waiting.extend(children.into_iter().flatten().map(|&child| (child, Some(product))));
    }
    wrong
}

fn print_median(what: &str, mut times: Vec<Duration>, nodes: usize) {
    times.sort_unstable();
    let median = times[times.len() / 2].as_secs_f64();
    println!(
        "time per {what}: {:.3} ms (median of {}), {:.1} ns a node",
        median * 1e3,
        times.len(),
        median * 1e9 / nodes as f64
    );
}

fn run(arguments: &Arguments) -> Result<(), Box<dyn std::error::Error>> {
    let threads = ComputeTaskPool::get_or_init(TaskPool::default).thread_num();
    let mut world = World::new();
    let roots = spawn_copies(&mut world, arguments)?;
    propagate_world::<Transform>(&mut world);
    let mut nodes = world.query::<&mut Transform>();
    let frame = |frame: u32| {
        let sway = Quat::from_rotation_z((frame as f32 * 0.2).cos() * 0.01);
        let start = Instant::now();
        match arguments.clip {
            Some(_) => animate(&mut world, 1.0 / 60.0),
            None => nodes.iter_mut(&mut world).for_each(|mut node| node.rotate_local(sway)),
        }
        let moved = Instant::now();
        propagate_world::<Transform>(&mut world);
        (moved - start, moved.elapsed())
    };
    let (steps, passes) = (0..arguments.frames).progress().map(frame).unzip();
    let nodes = nodes.iter(&world).count();
    println!("nodes: {nodes}\nthreads: {threads}\nkernel: {}", Kernel::best());
    if arguments.clip.is_some() {
        print_median("step of the clips", steps, nodes);
    }
    print_median("pass", passes, nodes);
    match count_wrong(&world, &roots) {
        0 => println!("checked: all {nodes} matrices equal the plain product"),
        wrong => return Err(format!("{wrong} matrices differ from the plain product").into()),
    }
    Ok(())
}

fn main() -> ExitCode {
    if let Err(error) = run(&Arguments::parse()) {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
