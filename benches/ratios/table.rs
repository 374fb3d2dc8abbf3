//! The table of ratios.

use bevy_orrery::Kernel;
use bevy_orrery_propagate::internals::Tuning;

use crate::race::{Laps, Race};
use crate::stage::{Group, Role, Scene};

const MOST_BYTES_A_NODE: f64 = 48.0;

/// One column of ratios.
struct Column {
    title: &'static str,
    role: Role,
}

impl Column {
    /// What becomes of the targets for our components and the drop-in in this column.
    fn target(&self, [ours, drop_in]: [f64; 2]) -> f64 {
        let (target, tuning) = match self.role {
            Role::Ours(tuning) => (ours, tuning),
            Role::DropIn(tuning) => (drop_in, tuning),
            _ => return 0.0,
        };
        if tuning.threads == 1 { 0.0 } else { target_for(tuning.kernel, target) }
    }
}

/// Targets are a fifth lower with AVX2, unless they only ask to be level. Other CPUs have none.
pub fn target_for(kernel: Kernel, target: f64) -> f64 {
    match kernel {
        Kernel::Avx512 => target,
        Kernel::Avx2 if target < 1.0 => target,
        Kernel::Avx2 => target * 0.8,
        _ => 0.0,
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

/// A ratio, marked if it misses its target.
pub fn judged(ratio: f64, target: f64) -> String {
    let digits = if ratio < 2.0 { 2 } else { usize::from(ratio < 100.0) };
    format!("{ratio:.digits$}x{}", if ratio < target { " !" } else { "" })
}

/// A figure, marked if it is over its limit.
pub fn limited(figure: f64, digits: usize, limit: f64) -> String {
    format!("{figure:.digits$}{}", if figure > limit { " !" } else { "" })
}

/// Prints a line of a Markdown table.
pub fn line(cells: impl IntoIterator<Item = impl AsRef<str>>) {
    for (position, cell) in cells.into_iter().enumerate() {
        match position {
            0 => print!("| {:<18} |", cell.as_ref()),
            _ => print!(" {:>8} |", cell.as_ref()),
        }
    }
    println!();
}

pub fn heading(titles: &[&str]) {
    line(titles);
    line((0..titles.len()).map(|position| if position == 0 { "---" } else { "---:" }));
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
    let means =
        [("**Mean of stress**", Group::Stress, 10.0), ("**Mean of untidy**", Group::Untidy, 6.0)];
    for (title, group, target) in means {
        let rows: Vec<_> = rows.iter().filter(|row| row.scene.group == group).collect();
        if rows.len() == crate::stage::SCENES.iter().filter(|scene| scene.group == group).count() {
            let mut cells =
                [title, "", "", "", "", &format!("{target}x")].map(String::from).to_vec();
            cells.extend(columns.iter().enumerate().map(|(position, column)| {
                let logs: f64 = rows.iter().map(|row| row.ratios[position].ln()).sum();
                judged((logs / rows.len() as f64).exp(), column.target([target; 2]))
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
    cells.push(match scene.targets {
        [ours, drop_in] if ours == drop_in => format!("{ours}x"),
        [ours, drop_in] => format!("{ours}x, {drop_in}x"),
    });
    let judge = |(column, &ratio): (&Column, _)| judged(ratio, column.target(scene.targets));
    cells.extend(columns.iter().zip(&ratios).map(judge));
    // These two show the worse of our components and the drop-in.
    let whole = outcome.bevy(Laps::whole) / laps[0].whole().max(laps[1].whole());
    cells.push(judged(whole, scene.targets[0].min(1.0)));
    let bytes = race.others().map(|show| show.bytes()).max().unwrap_or(0);
    let limit = if scene.group == Group::Churn { f64::INFINITY } else { MOST_BYTES_A_NODE };
    cells.push(limited(bytes as f64 / nodes as f64, 0, limit));
    line(cells);
    Ok(Row { scene: *scene, ratios })
}
