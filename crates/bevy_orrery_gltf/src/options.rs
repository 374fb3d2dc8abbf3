//! The limits, and what a caller may change about reading a file.

use std::path::PathBuf;

use crate::GltfError;
use crate::error::too_large;

/// The most bytes of a file, and of all the buffers and images that it names together: what a
/// `.glb` can hold.
pub const MAX_BYTES: u64 = u32::MAX as u64;
/// The most nodes of a file or of an export, and the most entities that one import spawns.
pub const MAX_NODES: usize = 1 << 24;
/// The most numbers of geometry and animation that one import decodes. That is some 40 million triangles.
pub const MAX_NUMBERS: usize = 1 << 29;
/// The most vertices of one primitive.
pub const MAX_VERTICES: usize = 1 << 26;

/// How much a file may ask for, and where its other files may be. A limit can only be lowered.
///
/// ```no_run
/// # use bevy_orrery_gltf::{Gltf, ReadOptions};
/// let options = ReadOptions::default().max_nodes(100_000).max_bytes(50 << 20).within("assets");
/// let file = Gltf::open_with("assets/props/crate.gltf", &options)?;
/// # Ok::<(), bevy_orrery_gltf::GltfError>(())
/// ```
#[derive(Clone, Debug)]
pub struct ReadOptions {
    pub(crate) bytes: Budget,
    pub(crate) nodes: Budget,
    pub(crate) numbers: Budget,
    pub(crate) within: Option<PathBuf>,
}

impl ReadOptions {
    /// A limit in the place of [`MAX_BYTES`].
    #[must_use]
    pub fn max_bytes(self, limit: u64) -> Self {
        Self { bytes: Budget::new(limit.min(MAX_BYTES), "bytes"), ..self }
    }

    /// A limit in the place of [`MAX_NODES`].
    #[must_use]
    pub fn max_nodes(self, limit: usize) -> Self {
        Self { nodes: Budget::new(limit.min(MAX_NODES) as u64, "nodes"), ..self }
    }

    /// A limit in the place of [`MAX_NUMBERS`].
    #[must_use]
    pub fn max_numbers(self, limit: usize) -> Self {
        Self { numbers: Budget::new(limit.min(MAX_NUMBERS) as u64, "numbers"), ..self }
    }

    /// Lets buffers and images lie anywhere within `folder`, besides the model's own. A model that
    /// is read from memory is taken to be in it.
    #[must_use]
    pub fn within(self, folder: impl Into<PathBuf>) -> Self {
        Self { within: Some(folder.into()), ..self }
    }
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self {
            bytes: Budget::new(MAX_BYTES, "bytes"),
            nodes: Budget::new(MAX_NODES as u64, "nodes"),
            numbers: Budget::new(MAX_NUMBERS as u64, "numbers"),
            within: None,
        }
    }
}

/// A limit, and how much of it is left.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    limit: u64,
    left: u64,
    unit: &'static str,
}

impl Budget {
    pub const fn new(limit: u64, unit: &'static str) -> Self {
        Self { limit, left: limit, unit }
    }

    #[cfg(feature = "draco")]
    pub fn left(&self) -> u64 {
        self.left
    }

    /// The error for something at `place` that goes past the limit.
    pub fn exceeded(&self, place: impl ToString) -> GltfError {
        too_large(place, self.limit, self.unit)
    }

    /// Fails unless `amount` is left.
    pub fn allows(&self, amount: u64, place: impl ToString) -> Result<(), GltfError> {
        if amount <= self.left { Ok(()) } else { Err(self.exceeded(place)) }
    }

    /// Takes `amount` from what is left.
    pub fn spend(&mut self, amount: u64, place: impl ToString) -> Result<(), GltfError> {
        self.allows(amount, place)?;
        self.left -= amount;
        Ok(())
    }
}
