//! Variations on one scene: f64, 2D, modifiers, and a pass in safe code.

use bevy_orrery_propagate::testing::Tuning;

use crate::race::{Laps, Race};
use crate::stage::{Role, Scene, Twist};
use orrery_bench::{heading, judged, limited, line};

const NO_LIMIT: f64 = f64::INFINITY;

pub fn print() -> Result<(), String> {
    orrery_bench::say!(
        "\nVariations on humanoids_active, beside Bevy's plain nodes and one other yardstick:\n"
    );
    heading(&["Variation", "Bevy ms", "Ours ms", "Ratio", "Yardstick", "Times its time"]);
    let (plain, ours) = (Scene::named("humanoids_active"), Role::Ours(Tuning::default()));
    let alone = Role::Ours(Tuning { threads: 1, ..Tuning::default() });
    let (copy, pass) = ("a copy", "plain");
    let kinds = [
        ("Plain", Twist::None, ours, (copy, Role::Floor, NO_LIMIT)),
        ("f64", Twist::None, Role::Double, (copy, Role::DoubleFloor, 1.3)),
        ("2D", Twist::None, Role::Planar, (copy, Role::PlanarFloor, 1.3)),
        ("1% with Shear", Twist::Sheared(100), ours, (pass, ours, NO_LIMIT)),
        ("1% with Inherit", Twist::Upright(100), ours, (pass, ours, NO_LIMIT)),
        ("All with Inherit::ALL", Twist::InheritAll, ours, (pass, ours, 4.0)),
        ("Safe, 1 thread", Twist::None, Role::Safe, ("plain, 1 thread", alone, NO_LIMIT)),
    ];
    for (name, twist, role, (yardstick, other, limit)) in kinds {
        let mut race = Race::new(&plain.with(twist), &[role]);
        race.join(&plain, other);
        let outcome = race.run()?;
        let (bevy, time) = (outcome.bevy(Laps::pass), outcome.others[0].pass());
        let times = limited(time / outcome.others[1].pass(), 2, limit);
        let ratio = judged(bevy / time, 0.0);
        line([name, &format!("{bevy:.3}"), &format!("{time:.3}"), &ratio, yardstick, &times]);
    }
    Ok(())
}
