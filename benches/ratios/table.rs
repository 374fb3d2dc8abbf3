//! The table of ratios.

use bevy_orrery::Kernel;
use bevy_orrery_propagate::testing::Tuning;

use crate::race::{Laps, Race};
use crate::stage::{Group, Role, Scene, Target};
use orrery_bench::{heading, judged, line};

/// The geometric mean that the stress scenes should reach.
const STRESS_TARGET: Target = Target::Bevy(18.0, 11.0);

/// One column of ratios.
struct Column {
    title: &'static str,
    role: Role,
}

impl Column {
    /// The ratio to Bevy that `target` asks of this column, where the floor's is `floor`.
    fn target(&self, target: Target, floor: f64) -> f64 {
        match self.role {
            Role::Ours(tuning) | Role::DropIn(tuning) if tuning.threads > 1 => {
                ratio_to_reach(target, tuning.kernel, floor)
            }
            _ => 0.0,
        }
    }
}

/// The portable kernel has no target.
pub fn ratio_to_reach(target: Target, kernel: Kernel, floor: f64) -> f64 {
    match (target, kernel) {
        (Target::Bevy(ratio, _), Kernel::Avx512) | (Target::Bevy(_, ratio), Kernel::Avx2) => ratio,
        (Target::Level, _) if kernel == Kernel::best() => 1.05,
        (Target::Floor(times), _) if kernel == Kernel::best() => floor / times,
        _ => 0.0,
    }
}

/// WebAssembly has a target of its own for the stress scenes.
fn mean_to_reach(column: &Column) -> f64 {
    match column.role {
        Role::Ours(tuning) | Role::DropIn(tuning) if tuning.kernel == Kernel::Simd128 => 6.0,
        _ => column.target(STRESS_TARGET, 0.0),
    }
}

fn columns(quick: bool) -> Vec<Column> {
    let best = Tuning::default();
    let on = |kernel| Tuning { kernel, ..best };
    let mut columns = vec![("Ours", Role::Ours(best)), ("Drop-in", Role::DropIn(best))];
    if !quick && Kernel::best() == Kernel::Avx512 {
        columns.push(("Ours, AVX2", Role::Ours(on(Kernel::Avx2))));
        columns.push(("Drop-in, AVX2", Role::DropIn(on(Kernel::Avx2))));
    }
    if !quick {
        columns.push(("Portable", Role::Ours(on(Kernel::Portable))));
        columns.push(("1 thread", Role::Ours(Tuning { threads: 1, ..best })));
    }
    columns.into_iter().map(|(title, role)| Column { title, role }).collect()
}

/// The ratios of a scene: ours, the drop-in's, then those of the other columns.
pub struct Row {
    pub scene: Scene,
    pub ratios: Vec<f64>,
}

pub fn print<'a>(scenes: impl Iterator<Item = &'a Scene>, quick: bool) -> Result<Vec<Row>, String> {
    let columns = columns(quick);
    let mut titles = vec!["Scene", "Nodes", "Bevy ms", "Ours ms", "Floor ms", "Target"];
    titles.extend(columns.iter().map(|column| column.title));
    titles.extend(["Whole frame", "Bytes a node"]);
    let mut rows = Vec::new();
    for scene in scenes {
        if rows.is_empty() {
            heading(&titles);
        }
        rows.push(print_scene(scene, &columns)?);
    }
    for (title, group) in
        [("**Mean of stress**", Group::Stress), ("**Mean of untidy**", Group::Untidy)]
    {
        let rows: Vec<_> = rows.iter().filter(|row| row.scene.group == group).collect();
        if rows.len() == crate::stage::SCENES.iter().filter(|scene| scene.group == group).count() {
            let mut cells = [title, "", "", "", "", ""].map(String::from).to_vec();
            cells.extend(columns.iter().enumerate().map(|(position, column)| {
                let logs: f64 = rows.iter().map(|row| row.ratios[position].ln()).sum();
                let target = if group == Group::Stress { mean_to_reach(column) } else { 0.0 };
                judged((logs / rows.len() as f64).exp(), target)
            }));
            line(cells.iter().map(String::as_str).chain(["", ""]));
        }
    }
    Ok(rows)
}

fn print_scene(scene: &Scene, columns: &[Column]) -> Result<Row, String> {
    let roles: Vec<_> = columns.iter().map(|column| column.role).collect();
    let mut race = Race::new(scene, &roles[..2]);
    let outcome = race.run()?;
    let (floor, laps) = (race.floor()?, &outcome.others);
    let (bevy, nodes) = (outcome.bevy(Laps::pass), (scene.shape)().len());
    let mut ratios: Vec<_> = laps.iter().map(|laps| bevy / laps.pass()).collect();
    // Two at a time, so that our apps never outnumber Bevy's and keep each other's code warm.
    for pair in roles[2..].chunks(2) {
        let outcome = Race::new(scene, pair).run()?;
        ratios.extend(outcome.others.iter().map(|laps| outcome.bevy(Laps::pass) / laps.pass()));
    }

    let mut cells = vec![scene.name.to_owned(), nodes.to_string()];
    cells.extend([bevy, laps[0].pass(), floor].map(|time| format!("{time:.3}")));
    let target = |column: &Column| column.target(scene.target, bevy / floor);
    cells.push(
        Some(target(&columns[0]))
            .filter(|&ratio| ratio > 0.0)
            .map_or_else(String::new, |ratio| judged(ratio, 0.0)),
    );
    cells.extend(columns.iter().zip(&ratios).map(|(column, &ratio)| judged(ratio, target(column))));
    // These two show the worse of our components and the drop-in.
    cells.push(judged(outcome.bevy(Laps::whole) / laps[0].whole().max(laps[1].whole()), 1.0));
    let bytes = race.others().map(|show| show.stats().bytes).max().unwrap_or(0);
    cells.push(format!("{:.0}", bytes as f64 / nodes as f64));
    line(cells);
    Ok(Row { scene: *scene, ratios })
}
