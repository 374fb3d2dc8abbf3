//! Why a call failed, and the limits.

use bevy_ecs::entity::Entity;
use bevy_orrery_transform::NodeError;

/// How deeply uses of shared subtrees may nest.
pub const MAX_NESTING: usize = 256;
/// The most occurrences, of shapes, lights and uses together, that a draw list expands, or that a
/// query of a volume or of pixels does.
pub const MAX_DRAWN: usize = 1 << 24;
/// The most occurrences of uses that one pick, one search for the nearest shapes, or one exact box
/// looks into.
pub const MAX_SEARCHED: usize = 1 << 20;

/// Why a read or an edit of the scene failed. An edit that fails changes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SceneError {
    /// A fault in the hierarchy or a pose.
    #[error(transparent)]
    Node(#[from] NodeError),
    /// The entity is not in the subtree that the path so far leads to.
    #[error("the path does not lead to {0}: a path names each use on the way, outermost first")]
    BrokenPath(Entity),
    /// The shared subtree would come to hold a use of itself.
    #[error("{0} cannot use this shared subtree, which would then contain itself")]
    UseCycle(Entity),
    /// Uses nest more deeply than [`MAX_NESTING`].
    #[error("uses of shared subtrees nest more than {MAX_NESTING} deep")]
    TooDeep,
    /// The call would have to expand more occurrences than this limit.
    #[error("shared subtrees expand to more than {0} occurrences")]
    TooManyOccurrences(usize),
    /// The entity has no `Camera`.
    #[error("the entity {0} is not a camera")]
    NotACamera(Entity),
    /// There is no `ActiveCamera` resource.
    #[error("no camera is active")]
    NoActiveCamera,
    /// A number of the camera, its pose or the window makes no view.
    #[error("the camera makes no view: {0}")]
    BadCamera(&'static str),
    /// The entity has no `Use`, or what it uses is shared no more.
    #[error("the entity {0} is not a use of a shared subtree")]
    NotAUse(Entity),
    /// This node and the one that it is attached to would lie on two sides of a shared subtree's edge.
    #[error(
        "{0} is attached across the edge of the subtree that was to be shared: release it first"
    )]
    AttachedAcross(Entity),
    /// The edit would give a child to this node, whose `Switch` or `Lod` would then choose another.
    #[error(
        "{0} chooses among its children, so what it uses cannot become one: put the use on a node of its own"
    )]
    ChoosesChildren(Entity),
}

/// Counts down the occurrences that a call may still expand.
pub(crate) struct Budget {
    limit: usize,
    spent: usize,
}

impl Budget {
    pub fn new(limit: usize) -> Self {
        Self { limit, spent: 0 }
    }

    /// Pays for one occurrence.
    #[inline]
    pub fn spend(&mut self) -> Result<(), SceneError> {
        self.spent += 1;
        if self.spent > self.limit {
            Err(SceneError::TooManyOccurrences(self.limit))
        } else {
            Ok(())
        }
    }
}
