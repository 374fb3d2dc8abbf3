//! Our pass beside a loop over plain arrays, on one thread and with warm caches.

use bevy_orrery_propagate::testing::Tuning;

use crate::print::{heading, limited, line};
use crate::race::{Laps, Race};
use crate::stage::{Role, Scene};

const SCENES: [&str; 5] =
    ["large_tree", "deep_tree", "update_shallow", "humanoids_active", "small"];
/// Each side runs this many frames in a row, so that its caches are as warm as they get.
const IN_A_ROW: usize = 11;
const TURNS: usize = 7;

pub fn print() -> Result<(), String> {
    println!("\nOne thread and warm caches, in units of the time of plain arrays (at most 1):\n");
    heading(&["Scene", "Arrays ms", "Ours", "Drop-in"]);
    let alone = Tuning { threads: 1, ..Tuning::default() };
    for name in SCENES {
        let roles = [Role::Arrays, Role::Ours(alone), Role::DropIn(alone)];
        let outcome = Race::new(&Scene::named(name), &roles).run_in_turns(TURNS, IN_A_ROW)?;
        let arrays = outcome.others[0].pass();
        let times = |laps: &Laps| limited(laps.pass() / arrays, 2, 1.0);
        line([
            name.to_owned(),
            format!("{arrays:.4}"),
            times(&outcome.others[1]),
            times(&outcome.others[2]),
        ]);
    }
    Ok(())
}
