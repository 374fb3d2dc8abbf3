//! The plugin that users add.

use bevy_app::{App, First, Last, Plugin};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleLabel;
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
        {
            use bevy_orrery_gltf::{Extras, GltfNode, MaterialLabel, MeshLabel};
            app.register_type::<(GltfNode, Extras, MeshLabel, MaterialLabel)>();
        }
    }
}

/// Warns of the first node of the kind `K`, unless the program runs that pass by other means.
/// Until there is such a node, no schedule has a system for this.
fn warn_if_needed<K: Propagate>(app: &mut App, kind: &'static str, call: &'static str) {
    let warn = move |world: &mut World| {
        if !has_pass::<K>(world) {
            log::warn!(
                "there is a {kind}, but its pass is not on, so its world transform is never \
                 computed. Write: OrreryPlugin::default().{call}()"
            );
        }
    };
    // A pass that the program calls by itself shows only when it has run.
    let warn_after_this_frame = move |world: &mut World| {
        if !has_pass::<K>(world)
            && let Some(mut schedules) = world.get_resource_mut::<Schedules>()
        {
            let is_in_last = schedules.get_temporarily_removed().contains(&Last.intern());
            let label = if is_in_last { First.intern() } else { Last.intern() };
            schedules.add_systems(label, warn.run_if(run_once).ambiguous_with_all());
        }
    };
    app.add_observer(
        move |add: On<Add<K::Local>>, mut commands: Commands, mut seen: Local<bool>| {
            if !std::mem::replace(&mut *seen, true) {
                commands.queue(warn_after_this_frame);
                commands.entity(add.observer()).try_despawn();
            }
        },
    );
}

/// Whether the pass of `K` has run, or waits in a schedule.
fn has_pass<K: Propagate>(world: &World) -> bool {
    let pass = propagate::<K>.into_system_set();
    let mut schedules = world.get_resource::<Schedules>().into_iter().flat_map(Schedules::iter);
    stats::<K>(world).bytes > 0 || schedules.any(|(_, it)| it.graph().system_sets.contains(pass))
}
