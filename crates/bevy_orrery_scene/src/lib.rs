//! Shapes, skins, lights, cameras, shared subtrees, switches, bounds, picking, spatial queries, a draw
//! list and manipulators, with no window and no GPU.
//!
//! Most programs use this through the `scene` feature of `bevy_orrery`.
//!
//! ```
//! use bevy_ecs::world::World;
//! use bevy_orrery_scene::prelude::*;
//! use bevy_orrery_transform::prelude::*;
//!
//! let mut world = World::new();
//! let ball = world.spawn((Shape::Sphere { radius: 1.0 }, Transform::from_scale(Vec3::splat(2.0)))).id();
//! let hit = update_scene(&mut world).pick(Ray::new(Vec3::Z * 10.0, Vec3::NEG_Z))?.unwrap();
//! assert_eq!((hit.path.node(), hit.distance.round()), (ball, 8.0));
//! # Ok::<(), SceneError>(())
//! ```

mod aabb;
mod budget;
mod cast;
mod contact;
pub mod deform;
mod error;
mod graph;
mod index;
pub mod manipulate;
#[cfg(feature = "serde")]
pub mod migration;
mod nodes;
mod plugin;
pub mod query;
mod reachability;
mod spatial;
pub mod switch;
mod upkeep;
mod view;
mod walk;

pub use aabb::Aabb;
pub use budget::MemoryBudget;
pub use error::{MAX_DRAWN, MAX_NESTING, MAX_SEARCHED, SceneError};
pub use graph::{
    NodePath, Occurrence, ReadScene, Scene, SceneCommands, SceneEdits, Selection, Visit,
};
pub use index::{Batch, DrawList, Hit, Instance, PlacedLight, RayCast, SceneIndex, StrokeBatch};
pub use nodes::{
    ActiveCamera, Camera, InheritedVisibility, Lens, Light, LightKind, Material, MaterialDetails,
    Mesh, Shape, Shared, SharedRoot, Use, Viewport, Visibility,
};
pub use nodes::{
    AlphaMode, Attribute, AttributeFormat, Filter, Image, NumberType, Sampler, StrokeKind, Strokes,
    Texture, VertexData, Wrap,
};
pub use plugin::{OrreryScenePlugin, update_scene};
pub use view::{DepthRange, View};

/// The interface to the other crates of `bevy_orrery`. It is no part of the public API.
#[doc(hidden)]
pub mod internals {
    pub use crate::budget::cost;
}

/// All that a program with a scene names. It fits beside the preludes of `bevy_ecs` and `bevy_app`.
pub mod prelude {
    pub use crate::deform::{DeformedBy, Skin};
    pub use crate::query::Coverage;
    pub use crate::switch::{Lod, Switch};
    pub use crate::{
        Aabb, ActiveCamera, AlphaMode, Attribute, Camera, DepthRange, DrawList, Hit, Image,
        InheritedVisibility, Lens, Light, LightKind, Material, MemoryBudget, Mesh, NodePath,
        OrreryScenePlugin, RayCast, ReadScene, Scene, SceneCommands, SceneEdits, SceneError,
        SceneIndex, Selection, Shape, Shared, StrokeKind, Strokes, Texture, Use, VertexData, View,
        Visibility, manipulate, update_scene,
    };
}
