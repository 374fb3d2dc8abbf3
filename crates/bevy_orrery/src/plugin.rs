//! The plugin that users add.

use bevy_app::{App, Plugin, PostUpdate, PreStartup};
use bevy_ecs::prelude::*;
use bevy_orrery_propagate::internals::stats;
use bevy_orrery_propagate::{Propagate, propagate};
use bevy_orrery_transform::{PropagatePlugin, Transform, Transform2d, Transform64};

/// Keeps each [`GlobalTransform`](crate::GlobalTransform) up to date, in
/// [`OrrerySystems::Propagate`](crate::OrrerySystems::Propagate) of `PostStartup` and `PostUpdate`.
///
/// Large passes use Bevy's `ComputeTaskPool`. If nothing has started that pool by then, it gets a
/// thread for each core.
#[derive(Clone, Debug, Default)]
pub struct OrreryPlugin {
    double: bool,
    planar: bool,
}

impl OrreryPlugin {
    /// Also runs the pass of [`Transform64`].
    #[must_use]
    pub fn with_f64(self) -> Self {
        Self { double: true, ..self }
    }

    /// Also runs the pass of [`Transform2d`].
    #[must_use]
    pub fn with_2d(self) -> Self {
        Self { planar: true, ..self }
    }
}

impl Plugin for OrreryPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins(PropagatePlugin::<Transform>::default());
        if self.double {
            app.add_plugins(PropagatePlugin::<Transform64>::default());
        } else {
            warn_if_needed::<Transform64>(app, "Transform64", "with_f64");
        }
        if self.planar {
            app.add_plugins(PropagatePlugin::<Transform2d>::default());
        } else {
            warn_if_needed::<Transform2d>(app, "Transform2d", "with_2d");
        }
        #[cfg(feature = "bevy_reflect")]
        bevy_orrery_transform::internals::register_types(app);
        #[cfg(all(feature = "bevy_reflect", feature = "gltf"))]
        app.register_type::<bevy_orrery_gltf::GltfNode>();
    }
}

/// Warns at the first node of the kind `K`, unless the program runs that pass by other means.
fn warn_if_needed<K: Propagate>(app: &mut App, kind: &'static str, call: &'static str) {
    let first_node = |nodes: Query<(), With<K::Local>>, mut seen: Local<bool>| {
        !*seen && !nodes.is_empty() && !std::mem::replace(&mut *seen, true)
    };
    let warn = move |world: &mut World| {
        let has_run = stats::<K>(world).bytes > 0;
        if !has_run {
            log::warn!(
                "there is a {kind}, but its pass is not on, so its world transform is never \
                 computed. Write: OrreryPlugin::default().{call}()"
            );
        }
    };
    // By then all plugins have added their systems.
    app.add_systems(PreStartup, move |mut schedules: ResMut<Schedules>| {
        let pass = propagate::<K>.into_system_set();
        if !schedules.iter().any(|(_, schedule)| schedule.graph().system_sets.contains(pass)) {
            // An exclusive system would hold up all others in each frame, even when it is skipped.
            let queue = move |mut commands: Commands| commands.queue(warn);
            schedules.add_systems(PostUpdate, queue.run_if(first_node));
        }
    });
}
