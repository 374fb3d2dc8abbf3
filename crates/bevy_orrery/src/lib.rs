//! A fast scene graph for `bevy_ecs`: parent links in, world matrices out.
//!
//! ```
//! use bevy_app::App;
//! use bevy_orrery::prelude::*;
//!
//! let mut app = App::new();
//! app.add_plugins(OrreryPlugin::default());
//! let sun = app.world_mut().spawn(Transform::IDENTITY).id();
//! let earth = app.world_mut().spawn((Transform::from_xyz(150.0, 0.0, 0.0), Parent(sun))).id();
//! app.update();
//! let pose = app.world().get::<GlobalTransform>(earth).unwrap();
//! assert_eq!(pose.translation(), Vec3::new(150.0, 0.0, 0.0));
//! ```
//!
//! The plugin runs a pass in `PostStartup` and `PostUpdate`. For more, add the system
//! [`propagate::<Transform>`](propagate()) to any schedule. On a bare `World`, call
//! [`propagate_world::<Transform>`](propagate_world). [`PropagatePlugin`] adds the pass of a value
//! of your own.
//!
//! The features `animation`, `worlds`, `scene` and `gltf` each add the module of that name. `scene`
//! and `serde` together add `store`.

mod plugin;
#[cfg(all(feature = "scene", feature = "serde"))]
pub mod store;

#[cfg(feature = "animation")]
pub use bevy_orrery_animation as animation;
#[cfg(feature = "gltf")]
pub use bevy_orrery_gltf as gltf;
pub use bevy_orrery_propagate::{
    Folders, Kernel, ModifierSet, Modifiers, Propagate, propagate, propagate_world,
};
#[cfg(feature = "scene")]
pub use bevy_orrery_scene as scene;
#[cfg(feature = "worlds")]
pub use bevy_orrery_transform::worlds;
pub use bevy_orrery_transform::{
    Children, Conversion, GlobalTransform, GlobalTransform2d, GlobalTransform64, Hierarchy,
    HierarchyCommands, HierarchyEdits, Inherit, NodeCommands, NodeEdits, NodeError, NodeKind,
    NodeKind3d, NodeMut, OrrerySystems, Parent, PoseModifiers, Poses, PosesMut, PropagatePlugin,
    Ray, ReadPoses, RestPose, Shear, Space, Transform, Transform2d, Transform64, Walk, Walks,
    WorldNodes, WorldPoses, compose, decompose,
};
pub use glam;
pub use plugin::OrreryPlugin;

/// What nearly every program needs. It fits beside the preludes of `bevy_ecs` and `bevy_app`.
pub mod prelude {
    #[cfg(feature = "gltf")]
    pub use bevy_orrery_gltf::{Export, Gltf, GltfError, GltfNode, Import};
    #[cfg(feature = "scene")]
    pub use bevy_orrery_scene::prelude::*;
    pub use bevy_orrery_transform::prelude::*;

    pub use crate::{OrreryPlugin, propagate, propagate_world};
}
