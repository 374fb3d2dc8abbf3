//! When the scene is updated.

use bevy_app::{App, Plugin, PostStartup, PostUpdate};
use bevy_ecs::prelude::*;
use bevy_orrery_propagate::{propagate, propagate_world};
use bevy_orrery_transform::{OrrerySystems, PropagatePlugin, Transform};

use crate::upkeep::{mark_choices, upkeep, watch};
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
                choose.ambiguous_with_all(),
                propagate::<Visibility>,
                upkeep.after(OrrerySystems::Propagate),
            )
                .chain()
                .in_set(OrrerySystems::UpdateScene)
        };
        app.init_resource::<SceneIndex>().init_resource::<Selection>();
        watch(app.world_mut());
        app.add_systems(PostStartup, systems()).add_systems(PostUpdate, systems());
        #[cfg(feature = "bevy_reflect")]
        app.register_type::<(crate::Shape, crate::Material, crate::Light, crate::Camera)>()
            .register_type::<(Visibility, crate::SharedRoot, crate::Use, crate::Surface, crate::Strokes)>()
            .register_type::<(crate::deform::Skin, crate::deform::DeformedBy, crate::deform::MorphWeights)>()
            .register_type::<(crate::switch::Switch, crate::switch::Lod)>();
    }
}

/// Runs a pass and updates the scene now, with no app or schedule.
///
/// The result keeps `world` borrowed. To use both, read `world.resource::<SceneIndex>()` instead.
pub fn update_scene(world: &mut World) -> &SceneIndex {
    world.init_resource::<SceneIndex>();
    world.init_resource::<Selection>();
    watch(world);
    propagate_world::<Transform>(world);
    choose(world);
    propagate_world::<Visibility>(world);
    run(world, upkeep);
    world.resource()
}

/// It applies its own commands. Left to the schedule, they would flush those of other systems between
/// the pass and the upkeep, which would then find new nodes that have no pose yet.
fn choose(world: &mut World) {
    run(world, mark_choices);
}

fn run<M>(world: &mut World, system: impl IntoSystem<(), (), M> + Copy + 'static) {
    if world.run_system_cached(system).is_err() {
        // A cached system is an entity, which a program that despawns everything takes along.
        let _ = world.unregister_system_cached(system);
        world.run_system_cached(system).expect("its resources were just made");
    }
}
