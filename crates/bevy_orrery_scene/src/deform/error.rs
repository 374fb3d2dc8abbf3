//! Why a skin was refused, or vertices could not be read.

use bevy_ecs::entity::Entity;

use crate::SceneError;

/// Why a skin was refused, or vertices could not be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DeformError {
    /// A fault in the path or the hierarchy.
    #[error(transparent)]
    Scene(#[from] SceneError),
    /// The inverse bind matrices are not as many as the joints.
    #[error("a skin has {matrices} inverse bind matrices for {joints} joints")]
    BindCount {
        /// How many matrices there are.
        matrices: usize,
        /// How many joints there are.
        joints: usize,
    },
    /// The inverse bind matrix of this joint has a NaN or an infinity.
    #[error("the inverse bind matrix of joint {0} is not finite")]
    NotFinite(usize),
    /// A vertex has a weight for a joint that the skin lacks.
    #[error("vertex {vertex} follows joint {joint}, but the skin has {joints} joints")]
    JointOutOfRange {
        /// The first such vertex.
        vertex: usize,
        /// The index that it holds, or `u32::MAX` if that is negative or not whole.
        joint: u32,
        /// How many joints the skin has.
        joints: usize,
    },
    /// The entity has neither a `Shape` nor `Strokes`.
    #[error("the entity {0} has no vertices")]
    NoVertices(Entity),
}
