//! A table of jobs, each timed by turns for us and for one reference.

use std::time::Duration;

use crate::{is_quick, is_wanted, quantile, say, time};

/// Ours, and the reference's.
pub type Times = [Vec<Duration>; 2];

/// Enough for a steady median.
pub const ROUNDS: usize = 101;

/// How a row's ratio is given, and its target.
#[derive(Clone, Copy)]
pub enum Ratio {
    /// The reference's time over ours, and the least that it should be.
    Faster(f64),
    /// Our time in units of the reference's, and the most that it should be.
    Costs(&'static str, Option<f64>),
}

/// Runs `work`, and notes how long it took.
pub fn timed<T>(times: &mut Vec<Duration>, work: impl FnOnce() -> T) -> T {
    let (result, took) = time(work);
    times.push(took);
    result
}

/// Starts the table.
pub fn heading() {
    say!("| Job | Reference µs | Ours µs | Target | Ratio | Of the means |");
    say!("| --- | ---: | ---: | ---: | ---: | ---: |");
}

/// Plays `round`, unless the command line names other jobs. Medians hide the frames in which a tree
/// is rebuilt, so the ratio of the means stands beside theirs.
pub fn row(job: &str, rounds: usize, ratio: Ratio, mut round: impl FnMut(&mut Times)) {
    if !is_wanted(job) {
        return;
    }
    let mut times = Times::default();
    (0..if is_quick() { rounds.min(31) } else { rounds }).for_each(|_| round(&mut times));
    let sums = times.each_ref().map(|times| times.iter().sum::<Duration>().as_secs_f64());
    let medians @ [ours, reference] = times.map(|times| quantile(0.5, times) * 1e3);
    let costs = [medians, sums].map(|[ours, reference]| ours / reference);
    let (unit, target, [median, mean], is_missed) = match ratio {
        Ratio::Faster(least) => ("x", Some(least), costs.map(f64::recip), costs[0].recip() < least),
        Ratio::Costs(unit, most) => (unit, most, costs, most.is_some_and(|most| costs[0] > most)),
    };
    let target = target.map(|target| format!("{target}{unit}")).unwrap_or_default();
    let miss = if is_missed { " !" } else { "" };
    say!("| {job} | {reference:.1} | {ours:.1} | {target} | {median:.2}{unit}{miss} | {mean:.2} |");
}
