//! The plugin of the passes.

use std::any::TypeId;
use std::marker::PhantomData;

use bevy_app::{App, Plugin};
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_orrery_propagate::internals::has_run;
use bevy_orrery_propagate::{Propagate, propagate};
use bevy_orrery_transform::internals::plugins::{Reminder, remind};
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
            warn_if_needed::<Transform64>(app);
        }
        if self.planar {
            app.add_plugins(PropagatePlugin::<Transform2d>::default());
        } else {
            warn_if_needed::<Transform2d>(app);
        }
        #[cfg(feature = "bevy_reflect")]
        bevy_orrery_transform::internals::plugins::register_types(app);
        #[cfg(all(feature = "bevy_reflect", feature = "gltf"))]
        {
            use bevy_orrery_gltf::{Extras, GltfNode, MeshLabel};
            app.register_type::<(GltfNode, Extras, MeshLabel)>();
        }
    }
}

/// Warns of the first node of the kind `K`, unless the program runs that pass by other means.
/// Until there is such a node, no schedule has a system for this.
fn warn_if_needed<K: Propagate>(app: &mut App) {
    app.add_observer(|add: On<Add<K::Local>>, mut world: DeferredWorld| {
        world.commands().entity(add.observer()).try_despawn();
        remind::<PassOf<K>>(world);
    });
}

struct PassOf<K>(PhantomData<K>);

impl<K: Propagate> Reminder for PassOf<K> {
    /// Whether the pass has run, or waits in a schedule.
    fn is_met(world: &World) -> bool {
        let pass = propagate::<K>.into_system_set();
        let mut schedules = world.get_resource::<Schedules>().into_iter().flat_map(Schedules::iter);
        has_run::<K>(world) || schedules.any(|(_, it)| it.graph().system_sets.contains(pass))
    }

    fn warning() -> String {
        let is_double = TypeId::of::<K>() == TypeId::of::<Transform64>();
        let (kind, call) =
            if is_double { ("Transform64", "with_f64") } else { ("Transform2d", "with_2d") };
        format!(
            "there is a {kind}, but its pass is not on, so its world transform is never computed. \
Add OrreryPlugins, or write: OrreryPlugin::default().{call}()"
        )
    }
}
