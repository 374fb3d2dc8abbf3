//! A fast scene graph for `bevy_ecs`: parent links in, world matrices out.
//!
//! ```
//! use bevy_app::App;
//! use bevy_orrery::prelude::*;
//!
//! let mut app = App::new();
//! app.add_plugins(OrreryPlugins);
//! let sun = app.world_mut().spawn(Transform::IDENTITY).id();
//! let earth = app.world_mut().spawn((Transform::from_xyz(150.0, 0.0, 0.0), Parent(sun))).id();
//! app.update();
//! let pose = app.world().get::<GlobalTransform>(earth).unwrap();
//! assert_eq!(pose.translation(), Vec3::new(150.0, 0.0, 0.0));
//! ```
//!
//! The plugins run a pass in `PostStartup` and `PostUpdate`. For more, add the system
//! [`propagate::<Transform>`](propagate()) to any schedule. On a bare `World`, call
//! [`propagate_world::<Transform>`](propagate_world). [`PropagatePlugin`] adds the pass of a value
//! of your own.
//!
//! The features `animation`, `scene` and `gltf` each add the module of that name, and `worlds` adds
//! interpolation to its module. `scene` and `serde` together add `store`.

mod group;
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
pub use bevy_orrery_transform::worlds;
pub use bevy_orrery_transform::{
    Children, Conversion, GlobalTransform, GlobalTransform2d, GlobalTransform64, Hierarchy,
    HierarchyCommands, Inherit, MorphWeights, NodeCommands, NodeEdits, NodeError, NodeKind,
    NodeKind3d, NodeMut, OrrerySystems, Parent, PoseModifiers, Poses, PosesMut, PropagatePlugin,
    Ray, ReadPoses, RestPose, Shear, Space, Transform, Transform2d, Transform64, Walk, Walks,
    WorldNodes, WorldPoses, compose, decompose,
};
pub use glam;
pub use group::OrreryPlugins;
pub use plugin::OrreryPlugin;

/// All that a program names of the features that are on. It fits beside the preludes of `bevy_ecs` and
/// `bevy_app`.
pub mod prelude {
    #[cfg(feature = "animation")]
    pub use bevy_orrery_animation::prelude::*;
    #[cfg(feature = "gltf")]
    pub use bevy_orrery_gltf::{Export, Extras, Gltf, GltfError, GltfNode, Import, ReadOptions};
    #[cfg(feature = "scene")]
    pub use bevy_orrery_scene::prelude::*;
    pub use bevy_orrery_transform::prelude::*;

    #[cfg(all(feature = "scene", feature = "serde"))]
    pub use crate::store::{StoreError, StoredScene};
    pub use crate::{OrreryPlugin, OrreryPlugins, propagate, propagate_world};
}
