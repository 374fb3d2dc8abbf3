//! Warns of a component that does nothing, because its plugin is not in the app.

use std::marker::PhantomData;

use bevy_app::{MainScheduleOrder, Plugin};
use bevy_ecs::prelude::*;

/// Says that the plugin `P` is there, or that its absence has been warned of.
#[derive(Resource)]
pub(super) struct Settled<P: Plugin>(PhantomData<P>);

impl<P: Plugin> Default for Settled<P> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

/// Whether `world` is an app's, and has not heard of `P`.
pub(super) fn is_due<P: Plugin>(world: &World) -> bool {
    !world.contains_resource::<Settled<P>>() && world.contains_resource::<MainScheduleOrder>()
}

/// Warns once, in an app without `P`, that `component` has no effect.
pub(super) fn remind<P: Plugin>(world: &mut World, component: &str) {
    if is_due::<P>(world) {
        world.init_resource::<Settled<P>>();
        let plugin = std::any::type_name::<P>().rsplit("::").next().unwrap_or_default();
        log::warn!("an entity has {component}, which has no effect until {plugin} is added");
    }
}
