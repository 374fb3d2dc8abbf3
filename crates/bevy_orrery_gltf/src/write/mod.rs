//! Exports a scene. The files that it came from are the start, and the world's edits are patched in.
//!
//! Each folder is one stage, in this order: [`survey`], [`sources`], [`nodes`] with their [`meshes`],
//! [`rigs`], [`scenes`] and [`file`]. All but the first write the [`Draft`].

mod copies;
mod draft;
mod extensions;
mod file;
mod merged;
mod meshes;
mod nodes;
mod references;
mod rigs;
mod scenes;
mod sources;
mod survey;

use std::fmt;
use std::path::Path;

use bevy_ecs::prelude::*;
use bevy_orrery_scene::{MemoryBudget, NodePath, ReadScene};

use crate::{GltfError, json};
use copies::Copies;
use draft::Draft;
use file::{Finished, save};
use nodes::NodeWriter;
use rigs::RigWriter;
use survey::Survey;

/// A scene in the terms of glTF, ready to be written.
///
/// It holds all that the files of its imported nodes had, with the world's edits. Uses are expanded,
/// though their meshes are stored once. The simple shapes become meshes, and a node with shear
/// becomes two. Nodes go out in their authored poses, without what clips and constraints do to them.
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

impl Export {
    /// All nodes of `world` that are in the scene, hidden ones too.
    pub fn of_scene(world: &World) -> Result<Self, GltfError> {
        Self::with_budget(world, None, MemoryBudget::default())
    }

    /// One occurrence and all below it, with the poses that they have in the world.
    ///
    /// Of an import that lies in it only in part, it holds what those nodes need.
    pub fn of_subtree(world: &World, top: impl Into<NodePath>) -> Result<Self, GltfError> {
        Self::with_budget(world, Some(&top.into()), MemoryBudget::default())
    }

    /// Like [`of_subtree`](Self::of_subtree), or with no `top` like [`of_scene`](Self::of_scene), within
    /// another budget than the default.
    pub fn with_budget(
        world: &World,
        top: Option<&NodePath>,
        budget: MemoryBudget,
    ) -> Result<Self, GltfError> {
        let (visit, is_scene) =
            (|| top.map_or_else(|| Ok(world.visit()), |top| world.visit_from(top)), top.is_none());
        survey::cost::admit(world, visit()?, budget)?;
        let Survey { homes, sizes, mut bindings } = Survey::take(world, visit()?)?;
        let mut draft = Draft::default();
        let (sources, mut copies) = (&sources::add(&mut draft, homes, is_scene), Copies::default());
        copies.add_homes(sources);
        let skinned =
            NodeWriter::new(world, &mut draft, sources, &mut copies, &mut bindings, sizes)
                .write(visit()?)?;
        RigWriter { world, draft: &mut draft, sources, copies: &mut copies, bindings: &bindings }
            .write(skinned);
        scenes::add(&mut draft, sources, &copies);
        Ok(draft.finish())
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
