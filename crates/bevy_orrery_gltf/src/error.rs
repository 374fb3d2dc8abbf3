//! Why a file was not read or written, and the limits.

use std::path::PathBuf;

use bevy_orrery_scene::SceneError;

/// The most bytes of a file, and of all the buffers that it names together: what a `.glb` can hold.
pub const MAX_BYTES: u64 = u32::MAX as u64;
/// The most entities that one import spawns, and the most nodes that one export writes.
pub const MAX_NODES: usize = 1 << 24;
/// The most numbers of geometry that one import decodes. That is some 40 million triangles.
pub const MAX_NUMBERS: usize = 1 << 29;

/// Why a file was not read or written. An import that fails spawns nothing, and an export that
/// fails leaves any old file as it was.
///
/// A `place` is a path into the file's JSON, such as `nodes[3].children[0]`.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GltfError {
    /// A file could not be opened, read or written.
    #[error("{path:?}: {cause}")]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// The file breaks a rule of glTF.
    #[error("{place}: {problem}")]
    #[non_exhaustive]
    Invalid {
        /// Where.
        place: String,
        /// What is wrong there.
        problem: String,
    },
    /// A buffer is outside the file's folder, or on the network.
    #[error("{place}: the URI {uri:?} is not a file within the model's folder")]
    #[non_exhaustive]
    ForeignUri {
        /// The buffer.
        place: String,
        /// What it names.
        uri: String,
    },
    /// The geometry cannot be read without this extension.
    #[error("the file requires the extension {0:?}, which is not supported")]
    Unsupported(String),
    /// The scene that was asked for is not there.
    #[error("there is no scene {wanted}: the file has {scenes}")]
    #[non_exhaustive]
    NoSuchScene {
        /// Its index.
        wanted: usize,
        /// How many the file has.
        scenes: usize,
    },
    /// One of the limits was reached.
    #[error("{place}: over the limit of {limit} {unit}")]
    #[non_exhaustive]
    TooLarge {
        /// Where it was reached.
        place: String,
        /// The limit.
        limit: u64,
        /// What it counts.
        unit: &'static str,
    },
    /// The name to save under ends in neither `.glb` nor `.gltf`.
    #[error("{0:?} must end in .glb or .gltf")]
    UnknownFormat(PathBuf),
    /// A node of the world has a number that glTF cannot hold.
    #[error("{node} cannot be exported: {problem}")]
    #[non_exhaustive]
    Unexportable {
        /// The path of its names.
        node: String,
        /// What is wrong with it.
        problem: String,
    },
    /// A fault in the world: a missing parent, a cycle or a broken path.
    #[error(transparent)]
    Scene(#[from] SceneError),
}

pub(crate) fn invalid(place: impl ToString, problem: impl ToString) -> GltfError {
    GltfError::Invalid { place: place.to_string(), problem: problem.to_string() }
}

pub(crate) fn too_large(place: impl ToString, limit: u64, unit: &'static str) -> GltfError {
    GltfError::TooLarge { place: place.to_string(), limit, unit }
}

/// The item of the file's list `name` that something at `place` refers to.
pub(crate) fn item<'a, T>(
    list: &'a [T],
    name: &str,
    index: usize,
    place: impl ToString,
) -> Result<&'a T, GltfError> {
    list.get(index).ok_or_else(|| {
        invalid(place, format!("there is no {name}[{index}]: the file has {}", list.len()))
    })
}
