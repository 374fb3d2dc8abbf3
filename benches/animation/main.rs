//! Prints how many times faster than Bevy animation is, scene by scene, beside the targets.

mod bevys;
mod model;
mod ours;
#[expect(dead_code, reason = "shared with another benchmark")]
#[path = "../ratios/print.rs"]
mod print;
mod race;
mod scenes;
#[expect(dead_code, reason = "shared with other benchmarks")]
#[path = "../stage/shapes.rs"]
mod shapes;
mod show;
mod skin;
mod tables;

use std::num::NonZeroUsize;
use std::process::ExitCode;
use std::time::Duration;

use bevy_orrery::Kernel;
use bevy_tasks::{ComputeTaskPool, TaskPoolBuilder};
use clap::{Parser, ValueEnum};

use race::{Rules, Side};
use scenes::SCENES;

/// Prints how many times faster than Bevy animation is. A figure that misses its target has a `!`.
#[derive(Parser)]
struct Arguments {
    /// Run only the rows whose names contain one of these. Those of whole frames are `frame/crowd` and so on, and the others `part/crowd`
    only: Vec<String>,
    /// Run only these sides. Each is checked against the first
    #[arg(long, value_delimiter = ',')]
    sides: Vec<Side>,
    /// Play fewer frames, and only the setting of bevy_transform that is for moving scenes
    #[arg(long)]
    quick: bool,
    /// The threads of the compute pool, which all sides share [default: one for each core]
    #[arg(long)]
    threads: Option<NonZeroUsize>,
    /// Run schedules on Bevy's single-threaded executor. The default one takes tens of microseconds to pass systems from thread to thread
    #[arg(long)]
    serial: bool,
    /// Passed by cargo
    #[arg(long, hide = true)]
    bench: bool,
}

fn run(Arguments { only, mut sides, quick, threads, serial, .. }: Arguments) -> Result<(), String> {
    let pool = threads.into_iter().fold(TaskPoolBuilder::new(), |it, n| it.num_threads(n.get()));
    let threads = ComputeTaskPool::get_or_init(|| pool.build()).thread_num();
    println!("{threads} threads, {} kernel", Kernel::best());
    if sides.is_empty() {
        sides.extend(Side::value_variants().iter().filter(|&&it| !quick || it != Side::BevyStatic));
    }
    let (least_frames, seconds) = if quick { (15, 0.5) } else { (41, 2.0) };
    let rules =
        Rules { least_frames, patience: Duration::from_secs_f64(seconds), is_serial: serial };
    let scenes = |table: &str| {
        let is_wanted = |name: String| only.is_empty() || only.iter().any(|it| name.contains(it));
        SCENES
            .into_iter()
            .filter(|it| is_wanted(format!("{table}/{}", it.name)))
            .collect::<Vec<_>>()
    };
    tables::print_parts(&scenes("part"), &sides, rules)?;
    tables::print_frames(&scenes("frame"), &sides, rules)
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
