//! Reads and writes glTF 2.0 scenes.
//!
//! Most programs use this through the `gltf` feature of `bevy_orrery`.
//!
//! ```
//! use bevy_ecs::prelude::*;
//! use bevy_orrery_gltf::{Export, Gltf, Import};
//! use bevy_orrery_scene::Shape;
//!
//! let mut first = World::new();
//! first.spawn((Name::new("crate"), Shape::cuboid(1.0, 1.0, 1.0)));
//! let bytes = Export::of_scene(&first)?.to_glb()?;
//!
//! let mut second = World::new();
//! let imported = Gltf::from_slice(&bytes)?.spawn(&mut second, &Import::default())?;
//! assert_eq!(second.get::<Name>(imported.roots[0]).unwrap().as_str(), "crate");
//! # Ok::<(), bevy_orrery_gltf::GltfError>(())
//! ```

mod budget;
mod error;
mod json;
mod labels;
mod list;
mod options;
mod origin;
mod read;
mod schema;
#[cfg(feature = "serde")]
mod storing;
mod write;

pub use error::GltfError;
pub use labels::{Extras, MeshLabel};
pub use options::ReadOptions;
pub use origin::{GltfNode, GltfSource};
pub use read::{Gltf, Import, Imported, Omission};
pub use write::{Export, Loss};

/// The interface to the other crates of `bevy_orrery`. It is no part of the public API.
#[cfg(feature = "serde")]
#[doc(hidden)]
pub mod internals {
    pub use crate::storing::{Asset, AssetId, Imports, PackedImports};
}
