//! Imports a file in two steps: all is read and checked, and only then is anything spawned.

mod accessors;
mod buffers;
mod container;
mod content;
mod meshes;
mod report;
mod spawn;
mod tree;

use std::path::{Path, PathBuf};

use bevy_ecs::prelude::*;
use bevy_orrery_scene::{SceneEdits, SceneError, Shared};
use bevy_orrery_transform::{NodeError, Transform};

use crate::GltfError;
use crate::schema::Document;
pub use report::Omission;
use spawn::Blueprint;

/// A parsed `.gltf` or `.glb` file, whose node tree is checked. Its buffers are read when a spawn
/// needs them, and its images never.
pub struct Gltf {
    document: Document,
    /// The binary chunk of a `.glb`.
    binary: Option<Vec<u8>>,
    /// Where other files may be read from.
    folder: Option<PathBuf>,
}

/// What to spawn of a file, and where. By default that is all of its default scene, as roots.
#[derive(Clone, Debug, Default)]
pub struct Import {
    scene: Option<usize>,
    parent: Option<Entity>,
    nodes_only: bool,
}

/// What an import spawned.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imported {
    /// The scene's top nodes, in the file's order.
    pub roots: Vec<Entity>,
    /// For each node of the file, its entity, if it is in the scene.
    pub nodes: Vec<Option<Entity>>,
    /// What the file holds that was not imported.
    pub omissions: Vec<Omission>,
}

/// The index that a node had in its file.
///
/// A mesh with several primitives or instances gets a child for each, and those have none.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery",
    reflect(Component, Clone, Debug, PartialEq)
)]
pub struct GltfNode(pub usize);

impl Import {
    /// Spawns the scene with this index.
    #[must_use]
    pub fn scene(self, index: usize) -> Self {
        Self { scene: Some(index), ..self }
    }

    /// Makes the scene's top nodes children of `parent`.
    #[must_use]
    pub fn under(self, parent: Entity) -> Self {
        Self { parent: Some(parent), ..self }
    }

    /// Spawns only names and transforms. No buffer is read, and no extension is required.
    #[must_use]
    pub fn nodes_only(self) -> Self {
        Self { nodes_only: true, ..self }
    }
}

impl Gltf {
    /// Reads a file. Its content says which of the two formats it has, not its name.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, GltfError> {
        let path = path.as_ref();
        let folder = path.parent().map(|folder| Path::new(".").join(folder));
        Ok(Self { folder, ..Self::from_slice(&buffers::read_file(path, None)?)? })
    }

    /// Parses a file that is in memory. It can have no buffer in another file.
    pub fn from_slice(bytes: &[u8]) -> Result<Self, GltfError> {
        let (document, binary) = container::parse(bytes)?;
        tree::check(&document)?;
        Ok(Self { document, binary, folder: None })
    }

    /// How many scenes the file has. One with none is taken to have a scene of all its nodes.
    pub fn scene_count(&self) -> usize {
        self.document.scenes.len().max(1)
    }

    /// The file's copyright notice.
    pub fn copyright(&self) -> Option<&str> {
        self.document.asset.copyright.as_deref()
    }

    /// Spawns a scene of the file. Each node's pose is its `RestPose` too.
    pub fn spawn(&self, world: &mut World, import: &Import) -> Result<Imported, GltfError> {
        if let Some(parent) = import.parent.filter(|&parent| world.get_entity(parent).is_err()) {
            return Err(SceneError::from(NodeError::Missing(parent)).into());
        }
        Ok(Blueprint::new(self, import)?.spawn(world, import.parent))
    }

    /// Spawns a scene of the file as a shared subtree, to be used any number of times. Its root is
    /// a new node, which takes the place of any parent that `import` names.
    pub fn spawn_shared(
        &self,
        world: &mut World,
        import: &Import,
    ) -> Result<(Shared, Imported), GltfError> {
        let blueprint = Blueprint::new(self, import)?;
        let root = world.spawn(Transform::IDENTITY).id();
        Ok((world.share(root)?, blueprint.spawn(world, Some(root))))
    }
}

impl std::fmt::Debug for Gltf {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Gltf").field("nodes", &self.document.nodes.len()).finish_non_exhaustive()
    }
}
