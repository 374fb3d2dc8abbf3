//! Why a scene was not stored, read or restored.

use std::path::PathBuf;

use bevy_ecs::entity::Entity;
use bevy_orrery_transform::NodeError;

/// Why a scene was not stored, read or restored. A call that fails changes no world and no file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StoreError {
    /// A node is missing, or is on a cycle of parents.
    #[error(transparent)]
    Node(#[from] NodeError),
    /// A [`Components`](super::Components) lists two components under this name.
    #[error("two stored components have the name {0:?}")]
    SameName(&'static str),
    /// A text format cannot hold a number of this component.
    #[error(
        "the {component} of {node} ({name:?}) has a NaN or an infinity, which only a binary format can hold"
    )]
    #[non_exhaustive]
    NotFinite {
        /// The entity, as it was stored.
        node: Entity,
        /// Its `Name`, if it has one.
        name: String,
        /// The name that the component is stored under.
        component: &'static str,
    },
    /// The data is no stored scene, or is damaged; or a component of your own does not read back.
    #[error("{0}")]
    Format(String),
    /// The [`MemoryBudget`](bevy_orrery_scene::MemoryBudget) does not allow this scene.
    #[error("the stored scene's {what} go over the memory budget of {limit} bytes")]
    #[non_exhaustive]
    TooLarge {
        /// What there is too much of.
        what: &'static str,
        /// The budget, in bytes.
        limit: u64,
    },
    /// The scene was to be restored in a world that it was not stored from.
    #[error("the scene is of another world, or of another run of the program: spawn it instead")]
    OtherWorld,
    /// A file could not be read or written.
    #[error("{path:?}: {cause}")]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
}

pub(super) fn damaged(problem: impl ToString) -> StoreError {
    StoreError::Format(problem.to_string())
}
