//! The two tables: animation and propagation alone, and the whole frame of a game.

use bevy_orrery::Kernel;
use bevy_tasks::ComputeTaskPool;

use crate::race::{Outcome, Rules, Side, race};
use crate::scenes::Scene;
use crate::show::{Lap, Span};
use orrery_bench::{heading, judged, line};

const BEVY: &[Side] = &[Side::Bevy, Side::BevyStatic];

pub fn print_parts(scenes: &[Scene], sides: &[Side], rules: Rules) -> Result<(), String> {
    let sides: Vec<_> = sides.iter().copied().filter(|&side| side != Side::Propagation).collect();
    for (row, scene) in scenes.iter().filter(|_| !sides.is_empty()).enumerate() {
        if row == 0 {
            orrery_bench::say!("\nAdvancing, sampling and propagating\n");
            let times = ["Scene", "Bevy ms", "Ours ms", "Drop-in ms"];
            heading(&[&times[..], &["Ours", "Target", "Drop-in", "Target", "With cues"]].concat());
        }
        let outcome = race(scene, Span::Animation, &sides, rules)?;
        let contenders = [Side::Ours, Side::DropIn];
        let mut cells = first_cells(scene, &outcome, contenders);
        for (side, target) in contenders.into_iter().zip(scene.targets) {
            cells.extend(ratio_and_target(&outcome, side, target));
        }
        // The worse of the two, if fades are started and characters spawned within the time.
        let whole = |side| ratio(&outcome, side, |lap| lap.edits + lap.span);
        let worse = contenders.into_iter().filter_map(whole).reduce(f64::min);
        cells.push(worse.map_or_else(String::new, |ratio| judged(ratio, 0.0)));
        line(cells);
    }
    Ok(())
}

pub fn print_frames(scenes: &[Scene], sides: &[Side], rules: Rules) -> Result<(), String> {
    let sides: Vec<_> = sides.iter().copied().filter(|&side| side != Side::Ours).collect();
    let games = scenes.iter().filter_map(|scene| Some((scene, scene.frame_target?)));
    for (row, (scene, target)) in games.filter(|_| !sides.is_empty()).enumerate() {
        if row == 0 {
            orrery_bench::say!(
                "\nThe whole frame of a headless Bevy game. Its targets are for --threads 2\n"
            );
            let times = ["Scene", "Stock ms", "Our pass ms", "Both ms"];
            heading(&[&times[..], &["Our pass", "Both", "Target"]].concat());
        }
        let outcome = race(scene, Span::Frame, &sides, rules)?;
        let mut cells = first_cells(scene, &outcome, [Side::Propagation, Side::DropIn]);
        let [pass, _] = ratio_and_target(&outcome, Side::Propagation, 0.0);
        cells.push(pass);
        let target = if ComputeTaskPool::get().thread_num() == 2 { target } else { 0.0 };
        cells.extend(ratio_and_target(&outcome, Side::DropIn, target));
        line(cells);
    }
    Ok(())
}

/// The scene's name, Bevy's time, and those of the `others`.
fn first_cells(scene: &Scene, outcome: &Outcome, others: [Side; 2]) -> Vec<String> {
    let times = [BEVY, &others[..1], &others[1..]].map(|sides| outcome.time(sides, |lap| lap.span));
    let times = times.map(|time| time.map_or_else(String::new, |time| format!("{time:.3}")));
    [scene.name.to_owned()].into_iter().chain(times).collect()
}

fn ratio(outcome: &Outcome, side: Side, part: fn(&Lap) -> std::time::Duration) -> Option<f64> {
    Some(outcome.time(BEVY, part)? / outcome.time(&[side], part)?)
}

/// Targets are for AVX-512, and a fifth lower without it.
fn ratio_and_target(outcome: &Outcome, side: Side, target: f64) -> [String; 2] {
    let target = if Kernel::best() == Kernel::Avx512 { target } else { target * 0.8 };
    let ratio = ratio(outcome, side, |lap| lap.span);
    let goal = if target > 0.0 { judged(target, 0.0) } else { String::new() };
    [ratio.map_or_else(String::new, |ratio| judged(ratio, target)), goal]
}
