//! Variations on one scene: f64, 2D, modifiers, and a pass in safe code.

use bevy_orrery_propagate::internals::Tuning;

use crate::race::{Laps, Race};
use crate::stage::{Role, Scene, Twist};
use crate::table::{heading, judged, line};

pub fn print() -> Result<(), String> {
    println!("\nVariations on humanoids_active, beside Bevy's plain nodes:\n");
    heading(&["Variation", "Bevy ms", "Ours ms", "Ratio"]);
    let (plain, ours) = (Scene::named("humanoids_active"), Role::Ours(Tuning::default()));
    let kinds = [
        ("Plain", plain, ours),
        ("f64", plain, Role::Double),
        ("2D", plain, Role::Planar),
        ("1% with Shear", plain.with(Twist::Sheared(100)), ours),
        ("1% with Inherit", plain.with(Twist::Upright(100)), ours),
        ("Plain, 1 thread", plain, Role::Ours(Tuning { threads: 1, ..Tuning::default() })),
        ("Safe, 1 thread", plain, Role::Safe),
    ];
    for (name, scene, role) in kinds {
        let outcome = Race::new(&scene, &[role]).run()?;
        let (bevy, time) = (outcome.bevy(Laps::pass), outcome.others[0].pass());
        line([name, &format!("{bevy:.3}"), &format!("{time:.3}"), &judged(bevy / time, 0.0)]);
    }
    Ok(())
}
