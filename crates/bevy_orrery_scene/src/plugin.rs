//! When the scene is updated.

use bevy_app::{App, Plugin, PostStartup, PostUpdate};
use bevy_ecs::prelude::*;
use bevy_orrery_ecs::run_kept;
use bevy_orrery_propagate::{propagate, propagate_world};
use bevy_orrery_transform::{OrrerySystems, PropagatePlugin, Transform};

use crate::upkeep::{DrawnCameras, Journal, mark_choices, restore_visibility, upkeep};
use crate::{SceneIndex, Selection, Visibility};

/// Keeps [`InheritedVisibility`](crate::InheritedVisibility) and the [`SceneIndex`] up to date, in
/// [`OrrerySystems::UpdateScene`]. Add it beside `OrreryPlugin`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct OrreryScenePlugin {}

impl Plugin for OrreryScenePlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins(PropagatePlugin::<Transform>::default());
        let systems = || {
            (
                prepare.after(OrrerySystems::Animate).ambiguous_with_all(),
                propagate::<Visibility>,
                upkeep.after(OrrerySystems::Propagate),
            )
                .chain()
                .in_set(OrrerySystems::UpdateScene)
        };
        init_resources(app.world_mut());
        app.add_systems(PostStartup, systems()).add_systems(PostUpdate, systems());
        #[cfg(feature = "bevy_reflect")]
        app.register_type::<(crate::Shape, crate::Material, crate::Light, crate::Camera)>()
            .register_type::<(Visibility, crate::SharedRoot, crate::Use, crate::Strokes)>()
.register_type::<(crate::migration::SurfaceV1, crate::migration::MaterialLabelV1)>()
            .register_type::<(crate::deform::Skin, crate::deform::DeformedBy, crate::deform::MorphWeights)>()
            .register_type::<(crate::switch::Switch, crate::switch::Lod)>();
    }
}

/// Runs a pass and updates the scene now, with no app or schedule.
///
/// The result keeps `world` borrowed. To use both, read `world.resource::<SceneIndex>()` instead.
pub fn update_scene(world: &mut World) -> &SceneIndex {
    propagate_world::<Transform>(world);
    prepare(world);
    propagate_world::<Visibility>(world);
    run_kept(world, upkeep);
    world.resource()
}

/// It applies its own commands. Left to the schedule, they would flush those of other systems between
/// the pass and the upkeep, which would then find new nodes that have no pose yet.
fn prepare(world: &mut World) {
    init_resources(world);
    #[cfg(feature = "serde")]
    run_kept(world, crate::migration::merge_waiting);
    run_kept(world, restore_visibility);
    run_kept(world, mark_choices);
}

/// Resources are entities, which a program that despawns everything takes along.
fn init_resources(world: &mut World) {
    world.init_resource::<SceneIndex>();
    world.init_resource::<Selection>();
    world.init_resource::<Journal>();
    world.init_resource::<DrawnCameras>();
}
