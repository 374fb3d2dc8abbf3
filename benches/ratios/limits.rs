//! The targets beside the table: long churn, spawning, ten times the nodes, and jobs.

use bevy_orrery::Kernel;
use bevy_orrery_propagate::testing::Tuning;

use crate::race::{Laps, Race};
use crate::stage::{Group, Role, SCENES, Scene, rigs};
use crate::table::ratio_to_reach;
use orrery_bench::{heading, judged, limited, line};

const NAMES: [&str; 2] = ["ours", "drop-in"];

fn contenders() -> [Role; 2] {
    [Role::Ours(Tuning::default()), Role::DropIn(Tuning::default())]
}

pub fn drift() -> Result<(), String> {
    orrery_bench::say!("\nAfter 1,000 frames of churn, over 200 more:\n");
    heading(&["Scene", "App", "Ratio", "Worst 1%", "Bytes a node", "Since frame 800"]);
    for scene in SCENES.iter().filter(|scene| scene.group == Group::Churn) {
        let mut race = Race::new(scene, &contenders());
        race.run_for(800)?;
        let before: Vec<_> = race.others().map(|show| show.stats().bytes as f64).collect();
        race.run_for(200)?;
        let outcome = race.run_for(200)?;
        let (bevy, nodes) = (outcome.bevy(Laps::pass), (scene.shape)().len() as f64);
        for (app, (laps, show)) in outcome.others.iter().zip(race.others()).enumerate() {
            let bytes = show.stats().bytes as f64;
            line([
                scene.name.to_owned(),
                NAMES[app].to_owned(),
                judged(bevy / laps.pass(), ratio_to_reach(scene.target, Kernel::best(), 0.0)),
                judged(bevy / laps.quantile(0.99, |frame| frame.pass), 1.0),
                format!("{:.0}", bytes / nodes),
                limited(bytes / before[app], 2, 1.05),
            ]);
        }
    }
    Ok(())
}

pub fn spawn() -> Result<(), String> {
    orrery_bench::say!(
        "\nSpawning or despawning 250,000 nodes, and the next pass (at most 1.05 times Bevy's time):\n"
    );
    heading(&["Shape", "Bevy ms", "Ours", "Drop-in"]);
    let crowd = Scene { name: "rigs", shape: rigs::<3677>, ..Scene::named("humanoids_active") };
    for scene in [crowd, Scene::named("large_tree"), Scene::named("flat")] {
        let roles = [Race::BEVY, contenders()].concat();
        let mut laps: [[Laps; 4]; 2] = Default::default();
        for _ in 0..9 {
            for (side, role) in roles.iter().enumerate() {
                let mut show = role.stage(&scene);
                laps[0][side].0.push(show.opening());
                (0..3).for_each(|_| _ = show.frame());
                laps[1][side].0.push(show.closing());
            }
        }
        for (laps, edit) in laps.into_iter().zip(["spawn", "despawn"]) {
            let [on, off, ours, drop_in] = laps.map(|laps| laps.whole());
            let bevy = on.min(off);
            let [ours, drop_in] = [ours, drop_in].map(|time| limited(time / bevy, 2, 1.05));
            line([format!("{edit} {}", scene.name), format!("{bevy:.1}"), ours, drop_in]);
        }
    }
    Ok(())
}

/// Counts, and so means as much on a pool that is larger than the machine.
pub fn jobs() -> Result<(), String> {
    let threads = bevy_tasks::ComputeTaskPool::get().thread_num();
    orrery_bench::say!(
        "\nJobs in the largest wave (of 100,000 nodes, at least four for each thread):\n"
    );
    heading(&["Scene", "Nodes", "Jobs"]);
    let crowd = Scene { name: "rigs", shape: rigs::<1471>, ..Scene::named("humanoids_active") };
    for scene in [crowd, Scene::named("humanoids_active"), Scene::named("large_tree")] {
        let mut race = Race::new(&scene, &contenders()[..1]);
        race.run_for(3)?;
        let jobs = race.others().map(|show| show.stats().jobs).sum::<usize>();
        let mark = if jobs < 4 * threads { " !" } else { "" };
        line([scene.name.to_owned(), (scene.shape)().len().to_string(), format!("{jobs}{mark}")]);
    }
    Ok(())
}

pub fn scale() -> Result<(), String> {
    orrery_bench::say!("\nA full pass in units of the floor (growing at most 1.5 times):\n");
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
