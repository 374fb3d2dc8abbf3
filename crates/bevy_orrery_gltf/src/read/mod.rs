//! Imports a file in two steps: all is read and checked, and only then is anything spawned.

mod accessors;
mod buffers;
mod catalog;
mod container;
mod content;
mod document;
#[cfg(feature = "draco")]
mod draco;
mod geometry;
mod images;
mod materials;
mod meshes;
#[cfg(feature = "meshopt")]
mod meshopt;
mod node_parts;
mod report;
mod rig;
mod spawn;
mod tree;
mod uris;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use bevy_ecs::prelude::*;
use bevy_orrery_animation::Clip;
use bevy_orrery_scene::{SceneEdits, Shared};
use bevy_orrery_transform::{NodeError, Transform};
use bytes::Bytes;

use crate::budget::Budget;
use crate::list::List;
use crate::{GltfError, ReadOptions};
pub(crate) use catalog::INSTANCE_POSE;
pub(crate) use container::Chunks;
pub(crate) use content::Content;
use document::Document;
pub(crate) use geometry::Geometry;
pub(crate) use materials::default_material;
pub(crate) use meshes::Parts;
pub(crate) use node_parts::{exact_pose, fits_f32, pose};
pub(crate) use report::Notes;
pub use report::Omission;
pub(crate) use rig::Rig;
pub(crate) use spawn::Blueprint;
use tree::Tree;
pub(crate) use uris::Folders;
#[cfg(feature = "serde")]
pub(crate) use uris::is_embedded;

/// A parsed `.gltf` or `.glb` file, whose node tree is checked.
///
/// Its buffers and images are read at the first spawn of more than nodes. All spawns share its
/// meshes, materials, images and clips.
pub struct Gltf {
    file: Arc<File>,
    content: Mutex<Option<Arc<Content>>>,
    /// With the scene of its import, and whether that was of nodes only.
    last_spawned: Mutex<Option<KeptBlueprint>>,
}

/// What is known of a file once it is open.
pub(crate) struct File {
    pub document: Document,
    pub tree: Tree,
    /// The binary chunk of a `.glb`.
    pub binary: Option<Bytes>,
    /// Its chunks of other kinds, each with its header.
    pub other_chunks: Vec<Bytes>,
    folders: Folders,
    /// What is left once it is open.
    budget: Budget,
    notes: Notes,
}

/// What to spawn of a file, and where. By default that is all of its default scene, as roots.
#[derive(Clone, Debug, Default)]
pub struct Import {
    pub(crate) scene: Option<usize>,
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
    /// The one of the `roots` that has the `ClipPlayer`, unless the file has no animation. The player is
    /// idle, and has a clip for each of the file's animations, in their order.
    ///
    /// It moves the other roots too, so their clips go when this one is despawned.
    pub player: Option<Entity>,
    /// What the file holds that was not imported, or had to be mended.
    pub omissions: Vec<Omission>,
}

type KeptBlueprint = ((Option<usize>, bool), Arc<Blueprint>);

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

    /// Spawns only names and transforms. No buffer is read, no extension is required, and an export
    /// holds nothing else of the file.
    #[must_use]
    pub fn nodes_only(self) -> Self {
        Self { nodes_only: true, ..self }
    }
}

impl Gltf {
    /// Reads a file. Its content says which of the two formats it has, not its name.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, GltfError> {
        Self::open_with(path, &ReadOptions::default())
    }

    /// Like [`open`](Self::open), with another budget or a wider folder.
    pub fn open_with(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self, GltfError> {
        let (path, size) = (path.as_ref(), uris::file_size(path.as_ref())?);
        Budget::new(options.budget).read(size, format_args!("{path:?}"))?;
        let folder = path.parent().map(|folder| Path::new(".").join(folder));
        Self::new(uris::read_file(path, size)?, folder, options)
    }

    /// Parses a file that is in memory. It can have no buffer or image in another file.
    pub fn from_slice(bytes: &[u8]) -> Result<Self, GltfError> {
        Self::from_slice_with(bytes, &ReadOptions::default())
    }

    /// Like [`from_slice`](Self::from_slice), with another budget or a folder for its other files.
    pub fn from_slice_with(bytes: &[u8], options: &ReadOptions) -> Result<Self, GltfError> {
        Budget::new(options.budget).read(bytes.len() as u64, "the file")?;
        Self::new(Bytes::copy_from_slice(bytes), None, options)
    }

    fn new(
        bytes: Bytes,
        folder: Option<PathBuf>,
        options: &ReadOptions,
    ) -> Result<Self, GltfError> {
        let mut notes = Notes::default();
        let chunks = container::split(&bytes, &mut notes)?;
        drop(bytes);
        let folders = Folders { own: folder, wider: options.within.clone(), ..Folders::default() };
        Self::of_chunks(chunks, folders, Budget::new(options.budget), notes)
    }

    pub(crate) fn of_chunks(
        Chunks { text, binary, others }: Chunks,
        folders: Folders,
        mut budget: Budget,
        mut notes: Notes,
    ) -> Result<Self, GltfError> {
        let sizes = others.iter().chain(&binary).map(Bytes::len);
        budget.read(sizes.fold(text.len(), |all, size| all + size) as u64, "the file")?;
        let document = Document::parse(text, &mut budget, &mut notes)?;
        let tree = Tree::new(&document, &mut notes)?;
        let file = File { document, tree, binary, other_chunks: others, folders, budget, notes };
        Ok(Self { file: Arc::new(file), content: Mutex::default(), last_spawned: Mutex::default() })
    }

    /// How many scenes the file has. One with none is taken to have a scene of all its nodes.
    pub fn scene_count(&self) -> usize {
        self.file.tree.scenes.len().max(1)
    }

    /// The file's copyright notice.
    pub fn copyright(&self) -> Option<&str> {
        self.file.document.root["asset"]["copyright"].as_str()
    }

    /// The clips that a spawn's player gets, to play on another rig with like names. Of `import`,
    /// only the scene counts.
    ///
    /// A spawn lists a bad track and goes on without it. Here it is an error, which names the track.
    /// So it is if the file has animations, and none moves a node of the scene. A sound channel that cannot be
    /// played is left out, and [`omissions`](Self::omissions) lists it.
    pub fn clips(&self, import: &Import) -> Result<Vec<Clip>, GltfError> {
        let whole = Import { scene: import.scene, ..Import::default() };
        Blueprint::new(self, &whole)?.rig().whole_clips(self.file.document.len(List::Animations))
    }

    /// What a spawn would list in [`Imported::omissions`].
    pub fn omissions(&self, import: &Import) -> Result<Vec<Omission>, GltfError> {
        Ok(Blueprint::new(self, import)?.notes.0.into_iter().collect())
    }

    /// Spawns a scene of the file. Each node's pose is its `RestPose` too.
    pub fn spawn(&self, world: &mut World, import: &Import) -> Result<Imported, GltfError> {
        if let Some(parent) = import.parent.filter(|&parent| world.get_entity(parent).is_err()) {
            return Err(NodeError::Missing(parent).into());
        }
        Ok(self.blueprint(import)?.spawn(world, import.parent))
    }

    /// Spawns a scene of the file as a shared subtree, to be used any number of times. Its root is
    /// a new node, which takes the place of any parent that `import` names.
    pub fn spawn_shared(
        &self,
        world: &mut World,
        import: &Import,
    ) -> Result<(Shared, Imported), GltfError> {
        let blueprint = self.blueprint(import)?;
        let root = world.spawn(Transform::IDENTITY).id();
        Ok((world.share(root)?, blueprint.spawn(world, Some(root))))
    }

    fn blueprint(&self, import: &Import) -> Result<Arc<Blueprint>, GltfError> {
        let mut kept = self.last_spawned.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        let key = (import.scene, import.nodes_only);
        match kept.as_ref().filter(|it| it.0 == key) {
            Some((_, blueprint)) => Ok(blueprint.clone()),
            None => Ok(kept.insert((key, Arc::new(Blueprint::new(self, import)?))).1.clone()),
        }
    }
}

impl std::fmt::Debug for Gltf {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Gltf").field("nodes", &self.file.tree.nodes.len()).finish_non_exhaustive()
    }
}
