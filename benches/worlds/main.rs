//! Prints what the floating origin, interpolation and attachments cost, in plain passes, beside the
//! targets. A word on the command line chooses rows, and `--quick` plays fewer frames.

mod crowd;
#[path = "../stage/shapes.rs"]
#[expect(dead_code, reason = "only the rigs are needed")]
mod shapes;
#[path = "../scene/table.rs"]
#[expect(dead_code, reason = "only costs are printed")]
mod table;

use bevy_tasks::{ComputeTaskPool, TaskPool};

use crowd::{Crowd, Feature, Motion};
use table::{ROUNDS, Ratio, heading, row};

/// A row's name, what it adds to the scene, what moves, and the most passes that it should cost.
const ROWS: [(&str, Feature, Motion, Option<f64>); 9] = [
    ("riders: the origin stays", Feature::Riders, Motion::Bones, Some(1.2)),
    ("riders: nothing moves", Feature::Riders, Motion::None, Some(2.0)),
    ("no riders: nothing moves, with the f64 pass on", Feature::Doubles, Motion::None, None),
    ("riders: only the origin moves", Feature::Riders, Motion::Origin, Some(1.5)),
    ("riders: only the f64 nodes move", Feature::Riders, Motion::Rigs, None),
    ("interpolated: every bone moves", Feature::Interpolation, Motion::Bones, Some(3.0)),
    ("interpolated: every bone turns too", Feature::Interpolation, Motion::TurningBones, None),
    ("interpolated: at rest", Feature::Interpolation, Motion::None, None),
    ("attached: 1% of the nodes", Feature::Attachments, Motion::Bones, Some(1.3)),
];

fn main() {
    let threads = ComputeTaskPool::get_or_init(TaskPool::default).thread_num();
    println!("{threads} threads, {} kernel\n", bevy_orrery::Kernel::best());
    let rounds = if std::env::args().any(|word| word == "--quick") { 31 } else { ROUNDS };
    heading();
    for (job, feature, motion, target) in ROWS {
        let (mut sides, mut played) = (None, 0);
        row(job, rounds, Ratio::Costs(" passes", target), |times| {
            let has_steps = feature == Feature::Interpolation;
            let [ours, plain] = sides.get_or_insert_with(|| {
                [feature, Feature::None].map(|feature| Crowd::new(feature, motion, has_steps))
            });
            times[0].push(ours.frame());
            times[1].push(plain.frame());
            played += 1;
            if played == rounds {
                ours.compare(plain);
            }
        });
    }
}
