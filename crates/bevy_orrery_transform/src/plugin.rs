//! When passes run.

use std::marker::PhantomData;

use bevy_app::{App, PostStartup, PostUpdate};
use bevy_ecs::prelude::*;
use bevy_orrery_propagate::{Propagate, propagate};

/// The sets to order your systems against, in `PostStartup` and `PostUpdate`.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum OrrerySystems {
    /// Computes world transforms. Write local ones before it, and read world ones after it.
    Propagate,
    /// Updates what picks, bounds and draw lists are read from, if the scene's plugin is there.
    UpdateScene,
}

#[derive(Resource)]
struct HasPass<P: Propagate>(PhantomData<fn() -> P>);

/// Runs the pass of `P` in `set`, after start-up and after each update, unless a plugin saw to that.
pub fn add_pass<P: Propagate>(app: &mut App, set: impl SystemSet + Clone) {
    if app.world().contains_resource::<HasPass<P>>() {
        return;
    }
    app.insert_resource(HasPass::<P>(PhantomData));
    app.add_systems(PostStartup, propagate::<P>.in_set(set.clone()));
    app.add_systems(PostUpdate, propagate::<P>.in_set(set));
}

/// Puts our components in the app's type registry.
#[cfg(feature = "bevy_reflect")]
pub fn register_types(app: &mut App) {
    use crate::prelude::*;
    // A tuple brings its fields along.
    app.register_type::<(Parent, Children, Name, Shear, Inherit)>()
        .register_type::<(Transform, GlobalTransform, RestPose)>()
        .register_type::<(Transform64, GlobalTransform64, RestPose<Transform64>)>()
        .register_type::<(Transform2d, GlobalTransform2d, RestPose<Transform2d>)>();
}
