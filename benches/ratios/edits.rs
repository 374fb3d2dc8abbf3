//! What one structural edit adds to a frame.

use bevy_orrery_propagate::testing::Tuning;

use crate::race::{Laps, Race};
use crate::stage::{Movers, RIG, Role, Scene, Twist};
use orrery_bench::{heading, line};

const EDITS: usize = 20 * RIG;

pub fn print() -> Result<(), String> {
    orrery_bench::say!(
        "\nMicroseconds that an edit adds to a whole frame, where nothing else moves:\n"
    );
    heading(&["Edit", "Bevy", "Ours", "Drop-in"]);
    let idle = Scene { movers: Movers::Share(0.0), ..Scene::named("spawn_churn") };
    let frames = |twist| {
        let roles = [Role::Ours(Tuning::default()), Role::DropIn(Tuning::default())];
        let outcome = Race::new(&idle.with(twist), &roles).run()?;
        let [ours, drop_in] = [0, 1].map(|app| outcome.others[app].whole());
        Ok::<_, String>([outcome.bevy(Laps::whole), ours, drop_in])
    };
    let without = frames(Twist::None)?;
    for (name, twist) in [
        ("Despawn and spawn a node", Twist::Respawn(EDITS / RIG)),
        ("Reparent a bone", Twist::Reparent(EDITS)),
        ("Add or remove a component", Twist::Retag(EDITS)),
    ] {
        let with = frames(twist)?;
        let added = [0, 1, 2].map(|app| (with[app] - without[app]) * 1e3 / EDITS as f64);
        line([name.to_owned()].into_iter().chain(added.map(|time| format!("{time:.2}"))));
    }
    Ok(())
}
