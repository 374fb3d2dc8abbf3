//! Prints what the floating origin, interpolation and attachments cost, in plain passes, beside the
//! targets.
mod crowd;

use crowd::{Crowd, Feature, Motion};
use orrery_bench::duel::{ROUNDS, Ratio, heading, row};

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
    orrery_bench::main(|orrery_bench::NoArguments {}| {
        print();
        Ok(())
    });
}

fn print() {
    heading();
    for (job, feature, motion, target) in ROWS {
        let mut sides = None;
        row(job, ROUNDS, Ratio::Costs(" passes", target), |times| {
            let has_steps = feature == Feature::Interpolation;
            let [ours, plain] = sides.get_or_insert_with(|| {
                [feature, Feature::None].map(|feature| Crowd::new(feature, motion, has_steps))
            });
            times[0].push(ours.frame());
            times[1].push(plain.frame());
        });
        sides.iter_mut().for_each(|[ours, plain]| ours.compare(plain));
    }
}
