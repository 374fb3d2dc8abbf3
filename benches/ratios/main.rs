//! Prints how many times faster than Bevy a pass is, scene by scene, beside the targets.
//!
//! The rows are the scenes and the [`CHECKS`]. `--quick` leaves out the slower kernels and the single thread.

mod arrays;
mod chart;
mod edits;
mod kinds;
mod limits;
mod race;
mod stage;
mod table;

use std::path::PathBuf;

use orrery_bench::{is_quick, is_wanted};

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

#[derive(clap::Args)]
struct Arguments {
    /// Also draw the ratios, as SVG
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
}

fn main() {
    orrery_bench::main(|Arguments { chart }| {
        let rows =
            table::print(stage::SCENES.iter().filter(|scene| is_wanted(scene.name)), is_quick())?;
        if let Some(path) = chart {
            std::fs::write(path, chart::draw(&rows))?;
        }
        Ok(CHECKS.iter().filter(|(name, _)| is_wanted(name)).try_for_each(|(_, check)| check())?)
    });
}
