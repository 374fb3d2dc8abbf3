//! Warns of a component that does nothing, because its plugin is not in the app.

use std::marker::PhantomData;

use bevy_app::{AppExit, First, Last};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleLabel;
use bevy_ecs::world::DeferredWorld;

/// Something that an app must have for a component to work.
pub trait Reminder: 'static {
    /// Whether it is there.
    fn is_met(world: &World) -> bool;

    /// What to say if it is not.
    fn warning() -> String;
}

/// Says that the check of `R` has been scheduled.
#[derive(Resource)]
struct Reminded<R: Reminder>(PhantomData<fn() -> R>);

/// Warns once if `world` is an app's, and `R` is not met by the end of the frame. It waits that long
/// since a program may add the plugin later, or call what the plugin would.
pub fn remind<R: Reminder>(mut world: DeferredWorld) {
    // Each app has those messages. Its order of schedules is out of the world while they run.
    let is_due = |world: &World| {
        !world.contains_resource::<Reminded<R>>() && world.contains_resource::<Messages<AppExit>>()
    };
    if !is_due(&world) {
        return;
    }
    world.commands().queue(move |world: &mut World| {
        if !is_due(world) {
            return;
        }
        world.insert_resource(Reminded::<R>(PhantomData));
        if !R::is_met(world)
            && let Some(mut schedules) = world.get_resource_mut::<Schedules>()
        {
            let is_in_last = schedules.get_temporarily_removed().contains(&Last.intern());
            let label = if is_in_last { First.intern() } else { Last.intern() };
            schedules.add_systems(label, warn::<R>.run_if(run_once).ambiguous_with_all());
        }
    });
}

fn warn<R: Reminder>(world: &mut World) {
    if !R::is_met(world) {
        log::warn!("{}", R::warning());
    }
}
