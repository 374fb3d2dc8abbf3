//! Times two sides by turns, and prints a row.

use std::hint::black_box;
use std::time::Instant;

/// In microseconds: ours, and the reference's.
pub type Times = [Vec<f64>; 2];

pub const ROUNDS: usize = 101;

/// How a row's ratio is given, and its target.
pub enum Ratio {
    /// The reference's time over ours, and the least that it should be.
    Faster(f64),
    /// Our time in units of the reference's, and the most that it should be.
    Costs(&'static str, Option<f64>),
}

/// Runs `work`, and notes how many microseconds it took.
pub fn timed<T>(times: &mut Vec<f64>, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = black_box(work());
    times.push(start.elapsed().as_secs_f64() * 1e6);
    result
}

pub fn heading() {
    println!("| Job | Reference µs | Ours µs | Target | Ratio | Of the means |");
    println!("| --- | ---: | ---: | ---: | ---: | ---: |");
}

/// Plays `round`, unless the command line names other jobs. Medians hide the frames in which a tree
/// is rebuilt, so the ratio of the means stands beside theirs.
pub fn row(job: &str, rounds: usize, ratio: Ratio, mut round: impl FnMut(&mut Times)) {
    if std::env::args()
        .skip(1)
        .find(|word| !word.starts_with('-'))
        .is_some_and(|word| !job.contains(&word))
    {
        return;
    }
    let mut times = Times::default();
    (0..rounds).for_each(|_| round(&mut times));
    let sums = times.each_ref().map(|times| times.iter().sum::<f64>());
    let medians @ [ours, reference] = times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[rounds / 2]
    });
    let costs = [medians, sums].map(|[ours, reference]| ours / reference);
    let (unit, target, [median, mean], is_missed) = match ratio {
        Ratio::Faster(least) => ("x", Some(least), costs.map(f64::recip), costs[0].recip() < least),
        Ratio::Costs(unit, most) => (unit, most, costs, most.is_some_and(|most| costs[0] > most)),
    };
    let target = target.map(|target| format!("{target}{unit}")).unwrap_or_default();
    let miss = if is_missed { " !" } else { "" };
    println!(
        "| {job} | {reference:.1} | {ours:.1} | {target} | {median:.2}{unit}{miss} | {mean:.2} |"
    );
}
