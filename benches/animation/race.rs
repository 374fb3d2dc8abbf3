//! Plays one scene in several apps, a frame of each in turn.

use std::time::Duration;

use bevy_app::App;
use bevy_ecs::schedule::{Schedules, SingleThreadedExecutor};
use bevy_orrery_dropin::OrreryTransformPlugin;
use bevy_orrery_dropin::animation::OrreryAnimationPlugin;
use bevy_transform::TransformPlugin;
use bevy_transform::systems::StaticTransformOptimizations;
use clap::ValueEnum;
use orrery_bench::{in_turns, quantile};

use crate::bevys::Bevys;
use crate::model::Model;
use crate::ours::Ours;
use crate::scenes::Scene;
use crate::show::{FADE_FRAMES, Lap, Show, Span, Troupe};

/// Our player keeps time in f64, and Bevy's in f32.
const TOLERANCE: f32 = 2e-3;
/// Bevy's clock drifts further from ours with each frame.
const MOST_FRAMES: usize = 900;

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Side {
    /// bevy_animation and bevy_transform, with its static optimisations off
    Bevy,
    /// The same with them on, which is the default
    BevyStatic,
    /// Our own components and player
    Ours,
    /// bevy_animation and the drop-in's propagation
    Propagation,
    /// Both plugins of the drop-in
    DropIn,
}

impl Side {
    fn stage(self, scene: &Scene, span: Span, rules: Rules) -> Show {
        let (mut app, model) = (App::new(), Model::new(scene));
        let troupe: Box<dyn Troupe> = match self {
            Self::Ours => Box::new(Ours::new(&mut app, model)),
            _ => Box::new(Bevys::new(&mut app, model, span)),
        };
        match self {
            Self::Bevy => app
                .add_plugins(TransformPlugin)
                .insert_resource(StaticTransformOptimizations::Disabled),
            Self::BevyStatic => app
                .add_plugins(TransformPlugin)
                .insert_resource(StaticTransformOptimizations::Enabled),
            Self::Ours => &mut app,
            Self::Propagation => app.add_plugins(OrreryTransformPlugin::default()),
            Self::DropIn => app
                .add_plugins((OrreryTransformPlugin::default(), OrreryAnimationPlugin::default())),
        };
        if rules.is_serial {
            for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
                schedule.set_executor(SingleThreadedExecutor::new());
            }
        }
        Show::new(app, troupe, scene, span)
    }
}

#[derive(Clone, Copy)]
pub struct Rules {
    /// After the warm-up.
    pub least_frames: usize,
    /// Quick scenes play more frames, for up to this long.
    pub patience: Duration,
    /// Whether systems take turns on one thread. Each can still call on the pool.
    pub is_serial: bool,
}

/// The frames of each side.
pub struct Outcome(Vec<(Side, Vec<Lap>)>);

impl Outcome {
    /// The median in milliseconds, of the best of those `sides` that ran.
    pub fn time(&self, sides: &[Side], part: impl Fn(&Lap) -> Duration) -> Option<f64> {
        let median = |(_, laps): &(Side, Vec<Lap>)| quantile(0.5, laps.iter().map(&part));
        self.0.iter().filter(|(side, _)| sides.contains(side)).map(median).reduce(f64::min)
    }
}

pub fn race(scene: &Scene, span: Span, sides: &[Side], rules: Rules) -> Result<Outcome, String> {
    let mut shows: Vec<_> =
        sides.iter().map(|&side| (side, side.stage(scene, span, rules))).collect();
    // Until as many are fading as ever will be.
    for (_, show) in &mut shows {
        (0..FADE_FRAMES).for_each(|_| _ = show.frame());
    }
    let mut laps: Vec<_> = sides.iter().map(|&side| (side, Vec::new())).collect();
    in_turns(sides.len(), rules.least_frames..=MOST_FRAMES, rules.patience, |side| {
        laps[side].1.push(shows[side].1.frame())
    });
    shows
        .windows(2)
        .try_for_each(|pair| compare(&shows[0], &pair[1]))
        .map_err(|fault| format!("{}: {fault}", scene.name))?;
    Ok(Outcome(laps))
}

fn compare((a, first): &(Side, Show), (b, second): &(Side, Show)) -> Result<(), String> {
    let is_exact = *a != Side::Ours
        && *b != Side::Ours
        && cfg!(all(target_arch = "x86_64", not(target_feature = "fma")));
    let tolerance = if is_exact { 0.0 } else { TOLERANCE };
    let (expected, found) = (first.numbers(), second.numbers());
    let errors = expected.iter().zip(&found).map(|(a, b)| (a - b).abs());
    let worst = errors.max_by(f32::total_cmp).unwrap_or(f32::NAN);
    if expected.len() != found.len() || worst.is_nan() || worst > tolerance {
        return Err(format!("the poses of {a:?} and {b:?} differ by {worst}"));
    }
    // One that falls on the last frame of a fade may or may not fire.
    let (expected, found) = (first.footsteps(), second.footsteps());
    if expected.abs_diff(found) > if is_exact { 0 } else { expected / 25 } {
        return Err(format!("{a:?} fired {expected} events, and {b:?} {found}"));
    }
    Ok(())
}
