//! The targets beside the table: long churn, spawning, and ten times the nodes.

use bevy_orrery::Kernel;
use bevy_orrery_propagate::internals::Tuning;

use crate::race::{Laps, Race};
use crate::stage::{Group, Role, SCENES, Scene, rigs};
use crate::table::{heading, judged, limited, line, target_for};

const NAMES: [&str; 2] = ["ours", "drop-in"];

fn contenders() -> [Role; 2] {
    [Role::Ours(Tuning::default()), Role::DropIn(Tuning::default())]
}

pub fn drift() -> Result<(), String> {
    println!("\nAfter 1,000 frames of churn, over 200 more:\n");
    heading(&["Scene", "App", "Target", "Ratio", "Worst 1%", "Bytes a node", "Since frame 800"]);
    for scene in SCENES.iter().filter(|scene| scene.group == Group::Churn) {
        let mut race = Race::new(scene, &contenders());
        race.run_for(800)?;
        let before: Vec<_> = race.others().map(|show| show.bytes() as f64).collect();
        race.run_for(200)?;
        let outcome = race.run_for(200)?;
        let (bevy, nodes) = (outcome.bevy(Laps::pass), (scene.shape)().len() as f64);
        for (app, (laps, show)) in outcome.others.iter().zip(race.others()).enumerate() {
            let (bytes, target) = (show.bytes() as f64, scene.targets[app]);
            line([
                scene.name.to_owned(),
                NAMES[app].to_owned(),
                format!("{target}x"),
                judged(bevy / laps.pass(), target_for(Kernel::best(), target)),
                judged(bevy / laps.quantile(0.99, |frame| frame.pass), 1.0),
                format!("{:.0}", bytes / nodes),
                limited(bytes / before[app], 2, 1.05),
            ]);
        }
    }
    Ok(())
}

pub fn spawn() -> Result<(), String> {
    println!("\nSpawning 250,000 nodes, and the first pass (at most 1.25 times Bevy's time):\n");
    heading(&["Shape", "Bevy ms", "Ours", "Drop-in"]);
    let crowd = Scene { name: "rigs", shape: rigs::<3677>, ..Scene::named("humanoids_active") };
    for scene in [crowd, Scene::named("large_tree"), Scene::named("flat")] {
        let roles = [Race::BEVY, contenders()].concat();
        let mut laps: [Laps; 4] = Default::default();
        for _ in 0..9 {
            for (role, laps) in roles.iter().zip(&mut laps) {
                laps.0.push(role.stage(&scene).opening());
            }
        }
        let [on, off, ours, drop_in] = laps.map(|laps| laps.whole());
        let bevy = on.min(off);
        let [ours, drop_in] = [ours, drop_in].map(|time| limited(time / bevy, 2, 1.25));
        line([scene.name.to_owned(), format!("{bevy:.1}"), ours, drop_in]);
    }
    Ok(())
}

pub fn scale() -> Result<(), String> {
    println!("\nA full pass in units of the floor (growing at most 1.5 times):\n");
    heading(&["App", "272,000 nodes", "2,720,000 nodes", "Growth"]);
    let over_floor = |scene: Scene| {
        let [ours, drop_in] = contenders();
        let outcome = Race::new(&scene, &[ours, drop_in, Role::Floor]).run()?;
        Ok::<_, String>([0, 1].map(|app| outcome.others[app].pass() / outcome.others[2].pass()))
    };
    let small = over_floor(Scene::named("humanoids_active"))?;
    let large = over_floor(Scene { shape: rigs::<40_000>, ..Scene::named("humanoids_active") })?;
    for (name, (small, large)) in NAMES.into_iter().zip(small.into_iter().zip(large)) {
        line([
            name,
            &format!("{small:.2}"),
            &format!("{large:.2}"),
            &limited(large / small, 2, 1.5),
        ]);
    }
    Ok(())
}
