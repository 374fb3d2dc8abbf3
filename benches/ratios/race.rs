//! Plays one scene in several apps, a frame of each in turn.

use std::ops::RangeInclusive;
use std::time::Duration;

use orrery_bench::{in_turns, quantile};

use crate::stage::{Frame, Role, Scene, Show, Twist};

const WARM_UP: usize = 3;
const FRAMES: RangeInclusive<usize> = 41..=1000;
const FLOOR_FRAMES: usize = 9;
/// Quick scenes play more frames, for up to this long.
const PATIENCE: Duration = Duration::from_secs(2);

/// The frames of one app.
#[derive(Default)]
pub struct Laps(pub Vec<Frame>);

impl Laps {
    /// The time in milliseconds that this share of the frames stays within.
    pub fn quantile(&self, share: f64, part: impl Fn(&Frame) -> Duration) -> f64 {
        quantile(share, self.0.iter().map(part))
    }

    pub fn pass(&self) -> f64 {
        self.quantile(0.5, |frame| frame.pass)
    }

    pub fn whole(&self) -> f64 {
        self.quantile(0.5, |frame| frame.edits + frame.pass)
    }
}

/// Bevy's two settings, then the other contenders.
pub struct Race {
    scene: Scene,
    shows: Vec<(Role, Box<dyn Show>)>,
}

/// The laps of a race.
pub struct Outcome {
    bevy: Vec<Laps>,
    pub others: Vec<Laps>,
}

impl Outcome {
    /// The time of the better of Bevy's settings.
    pub fn bevy(&self, time: impl Fn(&Laps) -> f64) -> f64 {
        self.bevy.iter().map(time).fold(f64::INFINITY, f64::min)
    }
}

impl Race {
    pub const BEVY: [Role; 2] = [Role::Bevy(true), Role::Bevy(false)];

    pub fn new(scene: &Scene, others: &[Role]) -> Self {
        let roles = Self::BEVY.iter().chain(others);
        Self { scene: *scene, shows: roles.map(|&role| (role, role.stage(scene))).collect() }
    }

    /// Adds a contender that plays a variation of the scene, which has the same nodes and movers.
    pub fn join(&mut self, scene: &Scene, role: Role) {
        self.shows.push((role, role.stage(scene)));
    }

    /// The apps other than Bevy.
    pub fn others(&self) -> impl Iterator<Item = &dyn Show> {
        self.shows[Self::BEVY.len()..].iter().map(|(_, show)| &**show)
    }

    /// Plays enough frames for a median.
    pub fn run(&mut self) -> Result<Outcome, String> {
        self.run_for(WARM_UP)?;
        self.play(FRAMES, 1)
    }

    /// The time of the floor, played in turn with the apps. It joins only for this: it touches every
    /// row, and so would empty the caches in a scene where the apps touch few.
    pub fn floor(&mut self) -> Result<f64, String> {
        self.join(&self.scene.clone(), Role::Floor);
        let outcome = self.run_for(FLOOR_FRAMES);
        self.shows.pop();
        Ok(outcome?.others.last().map_or(f64::NAN, Laps::pass))
    }

    pub fn run_for(&mut self, frames: usize) -> Result<Outcome, String> {
        self.run_in_turns(frames, 1)
    }

    /// Gives each app `turns` turns, of `in_a_row` frames each.
    pub fn run_in_turns(&mut self, turns: usize, in_a_row: usize) -> Result<Outcome, String> {
        self.play(turns..=turns, in_a_row)
    }

    fn play(&mut self, turns: RangeInclusive<usize>, in_a_row: usize) -> Result<Outcome, String> {
        let mut laps: Vec<_> = self.shows.iter().map(|_| Laps::default()).collect();
        in_turns(laps.len(), turns, PATIENCE, |app| {
            laps[app].0.extend((0..in_a_row).map(|_| self.shows[app].1.frame()))
        });
        self.compare()?;
        Ok(Outcome { others: laps.split_off(Self::BEVY.len()), bevy: laps })
    }

    fn compare(&self) -> Result<(), String> {
        let bevys = self.shows[0].1.matrices();
        let is_plain = !matches!(self.scene.twist, Twist::Sheared(_) | Twist::Upright(_));
        for (role, show) in &self.shows {
            let matrices = show.matrices();
            let is_right = match role {
                Role::Bevy(_) | Role::Floor | Role::DoubleFloor | Role::PlanarFloor => continue,
                Role::Arrays | Role::BareLoop => matrices == bevys,
                Role::Ours(_) | Role::DropIn(_) if is_plain => matrices == bevys,
                _ => matrices == show.current_matrices(),
            };
            if !(is_right && matrices.iter().all(|matrix| matrix.is_finite())) {
                return Err(format!("{}: our matrices are wrong", self.scene.name));
            }
        }
        Ok(())
    }
}
