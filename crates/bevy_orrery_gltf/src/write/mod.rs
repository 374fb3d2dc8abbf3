//! Exports a scene. The files that it came from are the start, and the world's edits are patched in.

mod animations;
mod census;
mod copies;
mod data;
mod deformed;
mod draft;
mod extensions;
mod fittings;
mod geometry;
mod instances;
mod layout;
mod materials;
mod merged;
mod meshes;
mod new_clips;
mod new_skins;
mod nodes;
mod packing;
mod pieces;
mod poses;
mod present;
mod prune;
mod references;
mod rests;
mod rigs;
mod save;
mod scenes;
mod skins;
mod sources;
mod textures;

use std::collections::HashMap;
use std::fmt;
use std::path::Path;

use bevy_ecs::prelude::*;
use bevy_orrery_scene::{NodePath, ReadScene, SceneError, Visit};

use crate::{GltfError, json};
use census::Census;
use copies::FileCopy;
use draft::Draft;
use layout::Finished;
use sources::Source;

/// A scene in the terms of glTF, ready to be written.
///
/// It holds all that the files of its imported nodes had, with the world's edits. Uses are expanded,
/// though their meshes are stored once. The simple shapes become meshes, and a node with shear
/// becomes two. What a clip is moving goes out at rest; to export that pose, remove the `ClipPlayer`.
pub struct Export {
    file: Finished,
    losses: Vec<Loss>,
}

/// Something of the world, or of a file that was imported, that an export does not hold as it was.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Loss {
    /// What it is: a place in the JSON of its file, or a component.
    pub place: String,
    /// What became of it, and why.
    pub problem: String,
}

/// An export in the making.
struct Builder<'w> {
    world: &'w World,
    draft: Draft,
    sources: Vec<Source>,
    /// The first copy of each source is at that source's position.
    copies: Vec<FileCopy>,
    /// The copies that are no clones, by their spawn's serial and the uses that lead to them.
    originals: HashMap<(u64, Vec<Entity>), usize>,
    geometry: geometry::Encoded,
    materials: materials::Known,
    meshes: HashMap<pieces::MeshKey, usize>,
    rigs: rigs::Rigs,
    rests: rests::Rests,
    skinned: Vec<deformed::Skinned<'w>>,
}

impl Export {
    /// All nodes of `world` that are in the scene, hidden ones too.
    pub fn of_scene(world: &World) -> Result<Self, GltfError> {
        Self::of_visit(world, true, || Ok(world.visit()))
    }

    /// One occurrence and all below it, with the poses that they have in the world.
    ///
    /// Of an import that lies in it only in part, it holds what those nodes need.
    pub fn of_subtree(world: &World, top: impl Into<NodePath>) -> Result<Self, GltfError> {
        let top = top.into();
        Self::of_visit(world, false, || world.visit_from(&top))
    }

    fn of_visit<'w>(
        world: &'w World,
        is_scene: bool,
        visit: impl Fn() -> Result<Visit<'w, World>, SceneError>,
    ) -> Result<Self, GltfError> {
        let census = Census::take(world, visit()?)?;
        let mut draft = Draft::default();
        let mut builder = Builder {
            world,
            rests: rests::Rests::new(world, census.baked, &mut draft),
            draft,
            sources: Vec::new(),
            copies: Vec::new(),
            originals: HashMap::new(),
            geometry: geometry::Encoded::new(census.sizes),
            materials: materials::Known::default(),
            meshes: HashMap::new(),
            rigs: census.rigs,
            skinned: Vec::new(),
        };
        builder.add_sources(census.homes, is_scene);
        builder.add_occurrences(visit()?)?;
        builder.add_unspawned_nodes();
        builder.add_skins();
        builder.add_animations();
        builder.add_new_clips();
        builder.add_scenes();
        Ok(builder.draft.finish())
    }

    /// Gives the file a copyright notice, in the place of those of the files that were imported.
    #[must_use]
    pub fn with_copyright(mut self, notice: impl Into<String>) -> Self {
        json::set(&mut self.file.root, &["asset", "copyright"], Some(notice.into().into()));
        self
    }

    /// What could not be carried over. If it is empty, a save loses nothing.
    pub fn losses(&self) -> &[Loss] {
        &self.losses
    }

    /// The bytes of a `.glb` file.
    pub fn to_glb(&self) -> Result<Vec<u8>, GltfError> {
        Ok(self.file.glb()?.concat())
    }

    /// The text of a `.gltf` file, with its buffer and its images embedded.
    pub fn to_gltf(&self) -> String {
        self.file.embedded()
    }

    /// Writes one `.glb` or `.gltf` file, as the name says. It takes the place of any old one only
    /// once it is whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), GltfError> {
        save::one_file(&self.file, path.as_ref())
    }

    /// Like [`save`](Self::save), but a `.gltf` gets its buffer and its images as files beside it.
    ///
    /// None of those replaces a file: where a name is taken by other bytes, it gets a number.
    pub fn save_with_files(&self, path: impl AsRef<Path>) -> Result<(), GltfError> {
        save::with_files(&self.file, path.as_ref())
    }
}

impl Default for Export {
    fn default() -> Self {
        let mut draft = Draft::default();
        draft.add_main_scene(None, json::Object::new().into());
        draft.finish()
    }
}

impl fmt::Debug for Export {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Export").field("nodes", &self.file.node_count).finish_non_exhaustive()
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.place, self.problem)
    }
}
