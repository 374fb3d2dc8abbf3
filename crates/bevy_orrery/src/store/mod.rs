//! Snapshots of a scene, to save and open, to spawn again, or to restore in place as an undo does.
//!
//! ```
//! use bevy_ecs::prelude::*;
//! use bevy_orrery::prelude::*;
//!
//! let mut world = World::new();
//! let table = world.spawn((Name::new("table"), children![Shape::cuboid(2.0, 0.1, 1.0)])).id();
//! let text = serde_json::to_string(&StoredScene::of_scene(&world)?)?;
//!
//! let mut later = World::new();
//! let spawned = serde_json::from_str::<StoredScene>(&text)?.spawn(&mut later);
//! assert_eq!(later.get::<Name>(spawned.entities[&table]).unwrap().as_str(), "table");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod columns;
mod components;
mod context;
mod cost;
mod error;
mod file;
mod finite;
mod format;
mod geometry;
#[cfg_attr(not(feature = "gltf"), path = "no_imports.rs")]
mod imports;
mod library;
mod materials;
mod newcomers;
mod packing;
mod parts;
mod rigs;
mod spawn;
mod structure;
mod version_1;

use std::path::Path;

use bevy_ecs::prelude::*;
use bevy_orrery_scene::MemoryBudget;
use serde::{Deserialize, Deserializer};

use columns::Columns;
use components::Ours;
pub use components::{ComponentList, Components};
use context::Context;
pub use error::StoreError;
use imports::Imports;
pub use spawn::Spawned;
use structure::Structure;

/// A copy of a scene that is apart from any world, and that serde can write and read.
///
/// It holds the hierarchy, the shared subtrees and their uses, names, this library's components with
/// their authored poses, and the glTF files that nodes came from. What was shared stays shared. `Extra`
/// lists your own components.
///
/// Reading checks all of it, and refuses a component that this program does not know, by its name.
pub struct StoredScene<Extra: Components = ()> {
    structure: Structure,
    components: Columns<Ours>,
    extra: Columns<Extra>,
    context: Context,
    imports: Imports,
}

impl StoredScene {
    /// All nodes of `world`, with the folders above and below them, and all shared subtrees.
    pub fn of_scene(world: &World) -> Result<Self, StoreError> {
        Self::of(world, None)
    }

    /// `top`, all below it, and the shared subtrees that those use. `top` keeps its local transform.
    pub fn of_subtree(world: &World, top: Entity) -> Result<Self, StoreError> {
        Self::of(world, Some(top))
    }

    /// Reads what [`save`](Self::save) wrote.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, StoreError> {
        Self::open_with(path, MemoryBudget::default())
    }
}

impl<Extra: Components> StoredScene<Extra> {
    /// Like [`of_scene`](StoredScene::of_scene), with the components that `Extra` lists too.
    pub fn of_scene_with_extra(world: &World) -> Result<Self, StoreError> {
        Self::of(world, None)
    }

    /// Like [`of_subtree`](StoredScene::of_subtree), with the components that `Extra` lists too.
    pub fn of_subtree_with_extra(world: &World, top: Entity) -> Result<Self, StoreError> {
        Self::of(world, Some(top))
    }

    /// Reads a scene from any serde format, within another budget than the default.
    pub fn deserialize_with<'de, D: Deserializer<'de>>(
        from: D,
        budget: MemoryBudget,
    ) -> Result<Self, D::Error> {
        format::Incoming::deserialize(from)?.unpack(budget).map_err(serde::de::Error::custom)
    }

    fn of(world: &World, top: Option<Entity>) -> Result<Self, StoreError> {
        let (structure, mut entities) = Structure::of(world, top)?;
        let (len, imports) = (structure.len(), Imports::of(world, entities.iter().copied()));
        let components = Columns::of(world, &mut entities, len)?;
        let extra = Columns::of(world, &mut entities, len)?;
        Ok(Self {
            structure,
            components,
            extra,
            context: Context::of(world, entities, len, top),
            imports,
        })
    }
}

impl<Extra: Components> std::fmt::Debug for StoredScene<Extra> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "StoredScene of {} entities", self.structure.len())
    }
}
