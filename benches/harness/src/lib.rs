//! What the benchmarks share. Sides take turns, a figure is a median, and one that misses its target has a `!`.

pub mod duel;
#[cfg_attr(target_family = "wasm", path = "node.rs")]
mod host;
pub mod shapes;
mod table;

use std::hint::black_box;
use std::num::NonZeroUsize;
use std::sync::OnceLock;
use std::time::Duration;

use bevy_orrery_propagate::Kernel;
use bevy_tasks::{ComputeTaskPool, TaskPoolBuilder};
use clap::{Args, Parser};
pub use host::write_line;
pub use table::{heading, judged, limited, line};
use web_time::Instant;

/// `println!`, which on wasm reaches Node.js too.
#[macro_export]
macro_rules! say {
    ($($text:tt)*) => { $crate::write_line(&format!($($text)*)) };
}

/// A figure that misses its target has a `!`.
#[derive(Parser)]
struct Arguments<Own: Args> {
    /// Run only the rows whose names contain one of these
    only: Vec<String>,
    /// Play fewer frames, or fewer sides
    #[arg(long)]
    quick: bool,
    /// The threads of the compute pool, which all sides share [default: one for each core]
    #[arg(long)]
    threads: Option<NonZeroUsize>,
    #[command(flatten)]
    own: Own,
    /// Passed by cargo
    #[arg(long, hide = true)]
    bench: bool,
}

/// The arguments of a benchmark that has none of its own.
#[derive(Args)]
pub struct NoArguments {}

static CHOICE: OnceLock<(Vec<String>, bool)> = OnceLock::new();

/// Reads the command line, starts the pool, and runs a benchmark.
pub fn main<Own: Args>(run: impl FnOnce(Own) -> Result<(), Box<dyn std::error::Error>>) {
    let outcome =
        Arguments::try_parse_from(host::start()).map_err(Box::from).and_then(|arguments| {
            let Arguments { only, quick, threads, own, .. } = arguments;
            CHOICE.get_or_init(|| (only, quick));
            let pool = threads
                .into_iter()
                .fold(TaskPoolBuilder::new(), |it, count| it.num_threads(count.get()));
            say!(
                "{} threads, {} kernel\n",
                ComputeTaskPool::get_or_init(|| pool.build()).thread_num(),
                Kernel::best()
            );
            run(own)
        });
    if let Err(error) = outcome {
        say!("{error}");
        host::fail();
    }
}

/// Whether the command line asks for the row with this name.
pub fn is_wanted(name: &str) -> bool {
    CHOICE
        .get()
        .is_none_or(|(only, _)| only.is_empty() || only.iter().any(|part| name.contains(part)))
}

/// Whether it has `--quick`.
pub fn is_quick() -> bool {
    CHOICE.get().is_some_and(|choice| choice.1)
}

/// What `work` returns, and how long it took.
pub fn time<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (black_box(work()), start.elapsed())
}

/// How long `work` took.
pub fn timed(work: impl FnOnce()) -> Duration {
    time(work).1
}

/// The time in milliseconds that this share of `times` stays within.
pub fn quantile(share: f64, times: impl IntoIterator<Item = Duration>) -> f64 {
    let mut times = Vec::from_iter(times);
    times.sort_unstable();
    times[((times.len() - 1) as f64 * share).round() as usize].as_secs_f64() * 1e3
}

/// Gives each of so many `sides` a `turn`, round after round. It plays the least of `rounds`, and then goes on
/// while `patience` lasts.
pub fn in_turns(
    sides: usize,
    rounds: std::ops::RangeInclusive<usize>,
    patience: Duration,
    mut turn: impl FnMut(usize),
) {
    let (start, mut order, mut rng) =
        (Instant::now(), Vec::from_iter(0..sides), fastrand::Rng::with_seed(1));
    for _ in
        (0..*rounds.end()).take_while(|round| round < rounds.start() || start.elapsed() < patience)
    {
        // A side's time depends on which one ran before it, by a tenth or so.
        rng.shuffle(&mut order);
        order.iter().for_each(|&side| turn(side));
    }
}
