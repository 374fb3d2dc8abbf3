//! When clips are played.

use bevy_app::{App, Plugin, PostUpdate};
use bevy_ecs::prelude::*;
use bevy_orrery_transform::OrrerySystems;
use bevy_time::Time;

use crate::ik::constrain;
use crate::step::step;

/// Plays each [`ClipPlayer`](crate::ClipPlayer) in [`OrrerySystems::Animate`], and applies IK in
/// [`OrrerySystems::Constrain`]. Both run in `PostUpdate`, ahead of the pass.
///
/// Add it beside `OrreryPlugin`, and bevy_time's `TimePlugin`, whose `Time` it goes by.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct OrreryAnimationPlugin {}

impl Plugin for OrreryAnimationPlugin {
    fn build(&self, app: &mut App) {
        use OrrerySystems::{Animate, Constrain, Propagate};
        app.configure_sets(PostUpdate, (Animate, Constrain, Propagate).chain());
        app.add_systems(PostUpdate, (play.in_set(Animate), constrain.in_set(Constrain)));
        #[cfg(feature = "bevy_reflect")]
        app.register_type::<(crate::ClipPlayer, crate::RootMotion, crate::MorphWeights)>()
            .register_type::<(crate::Alias, crate::PlayedBy, crate::Reach, crate::Aim)>();
    }
}

fn play(world: &mut World, mut has_warned: Local<bool>) {
    let seconds = world.get_resource::<Time>().map(Time::delta_secs);
    if seconds.is_none() && !std::mem::replace(&mut has_warned, true) {
        log::warn!("clips stand still, as there is no `Time`: add bevy_time's `TimePlugin`");
    }
    step(world, seconds.unwrap_or(0.0));
}

/// Advances each [`ClipPlayer`](crate::ClipPlayer) by `seconds`, poses its nodes and applies IK, with no app
/// or schedule. Run a pass afterwards.
///
/// A step of 0, or one that is not finite, shows edits such as a seek. A negative one runs clips
/// backwards.
pub fn animate(world: &mut World, seconds: f32) {
    step(world, seconds);
    constrain(world);
}
