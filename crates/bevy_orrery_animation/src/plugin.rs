//! When clips are played.

use bevy_app::{App, FixedMain, Plugin, PostUpdate, RunFixedMainLoop, RunFixedMainLoopSystems};
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_orrery_transform::OrrerySystems;
use bevy_orrery_transform::internals::plugins::{Reminder, remind};
use bevy_orrery_transform::internals::pose::PoseFrame;
use bevy_time::Time;

use crate::ik::constrain;
use crate::root_motion::{end_sharing, share_travel};
use crate::step::{has_stepped, step};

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
        use RunFixedMainLoopSystems::{AfterFixedMainLoop, FixedMainLoop};
        let constrain = (|world: &mut World| constrain(world, false))
            .run_if(resource_exists::<crate::ik::InUse>);
        let end_frame = PoseFrame::end.in_set(Propagate).ambiguous_with(Propagate);
        let end_sharing = end_sharing.after(FixedMainLoop).before(AfterFixedMainLoop);
        app.add_systems(PostUpdate, (play.in_set(Animate), constrain.in_set(Constrain), end_frame))
            .add_systems(
                FixedMain,
                share_travel.before(FixedMain::run_fixed_main).ambiguous_with_all(),
            )
            .add_systems(RunFixedMainLoop, end_sharing.ambiguous_with_all());
        #[cfg(feature = "bevy_reflect")]
        app.register_type::<(crate::ClipPlayer, crate::RootMotion, crate::AimUp)>()
            .register_type::<(crate::Alias, crate::PlayedBy, crate::Reach, crate::Aim)>();
    }
}

impl Reminder for OrreryAnimationPlugin {
    fn is_met(world: &World) -> bool {
        has_stepped(world)
    }

    fn warning() -> String {
        "an entity has a ClipPlayer, a Reach or an Aim, which has no effect until OrreryAnimationPlugin is added".into()
    }
}

/// The hook of the components that need the plugin.
pub(crate) fn check_plugin(world: DeferredWorld, _: HookContext) {
    remind::<OrreryAnimationPlugin>(world);
}

fn play(world: &mut World, mut has_warned: Local<bool>) {
    let seconds = world.get_resource::<Time>().map(Time::delta_secs);
    if seconds.is_none() && !std::mem::replace(&mut has_warned, true) {
        log::warn!("clips stand still, as there is no `Time`: add bevy_time's `TimePlugin`");
    }
    step(world, seconds.unwrap_or(0.0), false);
}

/// Advances each [`ClipPlayer`](crate::ClipPlayer) by `seconds`, poses its nodes and applies IK, with no app
/// or schedule. Run a pass afterwards. A write to a driven property before that pass lasts for this
/// frame alone.
///
/// A step of 0, or one that is not finite, shows edits such as a seek. A negative one runs clips
/// backwards.
pub fn animate(world: &mut World, seconds: f32) {
    step(world, seconds, true);
    constrain(world, true);
}
