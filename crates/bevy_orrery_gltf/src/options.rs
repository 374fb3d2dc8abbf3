//! What a caller may change about reading a file.

use std::path::PathBuf;

use bevy_orrery_scene::MemoryBudget;

/// How much memory a file may ask for, and where its other files may be.
///
/// ```no_run
/// # use bevy_orrery_gltf::{Gltf, ReadOptions};
/// # use bevy_orrery_scene::MemoryBudget;
/// let options = ReadOptions::default().budget(MemoryBudget::of_bytes(200 << 20)).within("assets");
/// let file = Gltf::open_with("assets/props/crate.gltf", &options)?;
/// # Ok::<(), bevy_orrery_gltf::GltfError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    pub(crate) budget: MemoryBudget,
    pub(crate) within: Option<PathBuf>,
}

impl ReadOptions {
    /// The budget for the file, its buffers and images, and any one spawn of it.
    #[must_use]
    pub fn budget(self, budget: MemoryBudget) -> Self {
        Self { budget, ..self }
    }

    /// Lets buffers and images lie anywhere within `folder`, besides the model's own. A model that
    /// is read from memory is taken to be in it.
    #[must_use]
    pub fn within(self, folder: impl Into<PathBuf>) -> Self {
        Self { within: Some(folder.into()), ..self }
    }
}
