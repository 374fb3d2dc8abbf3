//! Our pass beside a loop over plain arrays, on one thread and with warm caches.

use bevy_orrery::Kernel;
use bevy_orrery_propagate::testing::Tuning;

use crate::race::{Laps, Race};
use crate::stage::{Role, Scene};
use orrery_bench::{heading, limited, line};

const SCENES: [&str; 5] =
    ["large_tree", "deep_tree", "update_shallow", "humanoids_active", "small"];
/// Each side runs this many frames in a row, so that its caches are as warm as they get.
const IN_A_ROW: usize = 11;
const TURNS: usize = 7;

pub fn print() -> Result<(), String> {
    let limit = if Kernel::best() == Kernel::Avx512 { 0.65 } else { 0.85 };
    orrery_bench::say!(
        "\nOne thread and warm caches, in units of the time of plain arrays (at most {limit}):\n"
    );
    heading(&["Scene", "Arrays ms", "Bare loop", "Ours", "Drop-in"]);
    let alone = Tuning { threads: 1, ..Tuning::default() };
    for name in SCENES {
        let roles = [Role::Arrays, Role::Ours(alone), Role::DropIn(alone), Role::BareLoop];
        let outcome = Race::new(&Scene::named(name), &roles).run_in_turns(TURNS, IN_A_ROW)?;
        let arrays = outcome.others[0].pass();
        let times = |laps: &Laps| limited(laps.pass() / arrays, 2, limit);
        line([
            name.to_owned(),
            format!("{arrays:.4}"),
            format!("{:.2}", outcome.others[3].pass() / arrays),
            times(&outcome.others[1]),
            times(&outcome.others[2]),
        ]);
    }
    Ok(())
}
