//! Prints how many times faster than Bevy a pass is, scene by scene, beside the targets.

// First, so that its `print!` and `println!` take the place of the standard ones.
#[cfg(target_family = "wasm")]
#[macro_use]
mod node;

mod arrays;
mod chart;
mod edits;
mod kinds;
mod limits;
mod print;
mod race;
#[path = "../stage/mod.rs"]
mod stage;
mod table;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use bevy_orrery::Kernel;
use clap::Parser;

type Check = fn() -> Result<(), String>;

const CHECKS: [(&str, Check); 7] = [
    ("arrays", arrays::print),
    ("kinds", kinds::print),
    ("edits", edits::print),
    ("drift", limits::drift),
    ("spawn", limits::spawn),
    ("scale", limits::scale),
    ("jobs", limits::jobs),
];

/// Prints how many times faster than Bevy a pass is. A figure that misses its target has a `!`.
#[derive(Parser)]
struct Arguments {
    /// Run only the scenes and checks (arrays, kinds, edits, drift, spawn, scale, jobs) whose names contain one of these
    only: Vec<String>,
    /// Leave out the slower kernels and the single thread
    #[arg(long)]
    quick: bool,
    /// The threads of the compute pool, which Bevy and we share [default: one for each core]
    #[arg(long)]
    threads: Option<NonZeroUsize>,
    /// Also draw the ratios, as SVG
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// Passed by cargo
    #[arg(long, hide = true)]
    bench: bool,
}

fn run(arguments: &Arguments) -> Result<(), Box<dyn std::error::Error>> {
    let only = &arguments.only;
    let wanted = |name: &str| only.is_empty() || only.iter().any(|part| name.contains(part));
    println!("{} threads, {} kernel\n", stage::start_threads(arguments.threads), Kernel::best());
    let scenes = stage::SCENES.iter().filter(|scene| wanted(scene.name));
    let rows = table::print(scenes, arguments.quick)?;
    if let Some(path) = &arguments.chart {
        std::fs::write(path, chart::draw(&rows))?;
    }
    for (_, check) in CHECKS.iter().filter(|(name, _)| wanted(name)) {
        check()?;
    }
    Ok(())
}

#[cfg(target_family = "wasm")]
fn main() {
    node::run(run);
}

#[cfg(not(target_family = "wasm"))]
fn main() -> std::process::ExitCode {
    use std::process::ExitCode;

    match run(&Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
