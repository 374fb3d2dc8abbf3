//! When passes run.

use bevy_app::{App, PostStartup, PostUpdate};
use bevy_ecs::schedule::{IntoScheduleConfigs, SystemSet};
use bevy_orrery_propagate::{Propagate, propagate};

/// The sets to order your systems against, in `PostStartup` and `PostUpdate`.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum OrrerySystems {
    /// Computes world transforms. Write local ones before it, and read world ones after it.
    Propagate,
}

/// Runs the pass of `P` in `set`, after start-up and after each update.
pub fn add_pass<P: Propagate>(app: &mut App, set: impl SystemSet + Clone) {
    app.add_systems(PostStartup, propagate::<P>.in_set(set.clone()));
    app.add_systems(PostUpdate, propagate::<P>.in_set(set));
}
