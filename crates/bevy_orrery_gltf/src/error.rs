//! Why a file was not read or written.

use std::path::PathBuf;

use bevy_orrery_scene::SceneError;
use bevy_orrery_transform::NodeError;

use crate::list::List;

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
    /// [`ReadOptions::within`](crate::ReadOptions::within) allows a wider folder.
    #[error(
        "{place}: the URI {uri:?} is not a file within the model's folder; \
         the option `within` allows a wider one"
    )]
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
    /// Clips were asked for, and the file's animations are all for something outside the scene.
    #[error("none of the file's {animations} animations moves a node of the scene")]
    #[non_exhaustive]
    NothingAnimated {
        /// How many the file has.
        animations: usize,
    },
    /// The [`MemoryBudget`](bevy_orrery_scene::MemoryBudget) does not allow this much.
    #[error("{place}: its {what} go over the memory budget of {limit} bytes")]
    #[non_exhaustive]
    TooLarge {
        /// Where the budget ran out.
        place: String,
        /// What there is too much of.
        what: &'static str,
        /// The budget, in bytes.
        limit: u64,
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
    /// A fault in the hierarchy: a missing parent, or a cycle.
    #[error(transparent)]
    Node(#[from] NodeError),
    /// Another fault in the scene, such as a broken path.
    #[error(transparent)]
    Scene(SceneError),
}

impl From<SceneError> for GltfError {
    fn from(error: SceneError) -> Self {
        match error {
            SceneError::Node(error) => Self::Node(error),
            other => Self::Scene(other),
        }
    }
}

pub(crate) fn invalid(place: impl ToString, problem: impl ToString) -> GltfError {
    GltfError::Invalid { place: place.to_string(), problem: problem.to_string() }
}

/// Something at `place` refers to an item that a list of `len` lacks.
pub(crate) fn no_item(list: List, index: usize, len: usize, place: impl ToString) -> GltfError {
    invalid(place, format!("there is no {}: the file has {len}", list.at(index)))
}

/// The outcome of reading the item of `list` that something at `place` refers to.
pub(crate) fn item<T>(
    items: &[Result<T, GltfError>],
    list: List,
    index: usize,
    place: impl ToString,
) -> Result<&T, GltfError> {
    let item = items.get(index).ok_or_else(|| no_item(list, index, items.len(), place))?;
    item.as_ref().map_err(|error| copy_of(error, list.at(index)))
}

/// An error that was kept of what is at `place`, for one more caller.
pub(crate) fn copy_of(error: &GltfError, place: impl ToString) -> GltfError {
    match error {
        GltfError::Io { path, cause } => {
            let cause = std::io::Error::new(cause.kind(), cause.to_string());
            GltfError::Io { path: path.clone(), cause }
        }
        GltfError::ForeignUri { place, uri } => {
            GltfError::ForeignUri { place: place.clone(), uri: uri.clone() }
        }
        GltfError::Invalid { place, problem } => invalid(place, problem),
        &GltfError::TooLarge { ref place, what, limit } => {
            GltfError::TooLarge { place: place.clone(), what, limit }
        }
        other => invalid(place, other),
    }
}
