//! The plugin that takes the place of Bevy's.

use bevy_app::{App, Plugin, PreStartup, ValidateParentHasComponentPlugin};
use bevy_ecs::schedule::IntoScheduleConfigs;
use bevy_orrery_transform::PropagatePlugin;
use bevy_transform::components::GlobalTransform;
use bevy_transform::systems::StaticTransformOptimizations;
use bevy_transform::{TransformPlugin, TransformSystems};

use crate::BevyTransform;
use crate::stand_ins::{MainPass, add_stand_ins};

/// Does all that Bevy's `TransformPlugin` does, faster.
///
/// The pass runs in `TransformSystems::Propagate` of `PostStartup` and `PostUpdate`. The
/// `StaticTransformOptimizations` resource is there for code that sets it, and has no effect.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct OrreryTransformPlugin {}

type ValidateParents = ValidateParentHasComponentPlugin<GlobalTransform>;

impl Plugin for OrreryTransformPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<StaticTransformOptimizations>();
        app.add_plugins((
            PropagatePlugin::<BevyTransform>::default().in_set(TransformSystems::Propagate),
            PropagatePlugin::<BevyTransform>::default().in_set(MainPass),
        ));
        // By then all plugins have added their systems.
        app.add_systems(PreStartup, add_stand_ins.ambiguous_with_all());
        #[cfg(feature = "bevy_reflect")]
        app.register_type::<crate::RestPose>();
        // Built in place, not added: the stock plugin, if it came later, would panic at finding it.
        if !app.is_plugin_added::<ValidateParents>() {
            ValidateParents::default().build(app);
        }
    }

    fn finish(&self, app: &mut App) {
        if app.is_plugin_added::<TransformPlugin>() {
            log::warn!(
                "Bevy's TransformPlugin runs beside OrreryTransformPlugin, so every transform is \
                 propagated twice. Write: DefaultPlugins.with_orrery()"
            );
        }
    }
}
