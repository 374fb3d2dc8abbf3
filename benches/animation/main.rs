//! Prints how many times faster than Bevy animation is, scene by scene, beside the targets.
//!
//! The rows of whole frames are `frame/crowd` and so on, and the others `part/crowd`. `--quick` plays fewer
//! frames, and only the setting of bevy_transform that is for moving scenes.

mod bevys;
mod model;
mod ours;
mod race;
mod scenes;
mod show;
mod skin;
mod tables;

use std::time::Duration;

use clap::ValueEnum;
use orrery_bench::{is_quick, is_wanted};
use race::{Rules, Side};
use scenes::SCENES;

#[derive(clap::Args)]
struct Arguments {
    /// Run only these sides. Each is checked against the first
    #[arg(long, value_delimiter = ',')]
    sides: Vec<Side>,
    /// Run schedules on Bevy's single-threaded executor. The default one takes tens of microseconds to pass systems from thread to thread
    #[arg(long)]
    serial: bool,
}

fn main() {
    orrery_bench::main(|Arguments { mut sides, serial }| {
        if sides.is_empty() {
            sides.extend(
                Side::value_variants().iter().filter(|&&it| !is_quick() || it != Side::BevyStatic),
            );
        }
        let (least_frames, seconds) = if is_quick() { (15, 0.5) } else { (41, 2.0) };
        let rules =
            Rules { least_frames, patience: Duration::from_secs_f64(seconds), is_serial: serial };
        let scenes = |table: &str| {
            Vec::from_iter(
                SCENES.into_iter().filter(|it| is_wanted(&format!("{table}/{}", it.name))),
            )
        };
        tables::print_parts(&scenes("part"), &sides, rules)?;
        Ok(tables::print_frames(&scenes("frame"), &sides, rules)?)
    });
}
