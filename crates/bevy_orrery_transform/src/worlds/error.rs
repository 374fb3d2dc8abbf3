//! Why an attachment or a setting of the origin was refused.

use bevy_ecs::entity::Entity;

use crate::NodeError;

/// Why an attachment or a setting of the origin was refused. Nothing has changed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum WorldsError {
    /// An entity is missing, or a pose cannot be worked out.
    #[error(transparent)]
    Node(#[from] NodeError),
    /// The node would follow itself, by way of attachments or parents.
    #[error("{node} cannot follow {target}, which is the node itself or follows it")]
    WouldCycle {
        /// The node that was to be attached or released.
        node: Entity,
        /// Its would-be target, or for a release its owner.
        target: Entity,
    },
    /// One end of the attachment is in a shared subtree, and the other is not in the same.
    #[error(
        "{node} cannot be attached to {target} across the edge of the shared subtree of {root}: \
         a node there has no one pose in the world"
    )]
    CrossesSharedSubtree {
        /// The node that was to be attached.
        node: Entity,
        /// Its would-be target.
        target: Entity,
        /// The top of the shared subtree.
        root: Entity,
    },
    /// The target is a node, but of a kind that has no say in the node's pose.
    #[error("{node} cannot follow {target}, which has another kind of transform")]
    OtherKind {
        /// The node that was to be attached.
        node: Entity,
        /// Its would-be target.
        target: Entity,
    },
    /// There is nothing to release the node from.
    #[error("{0} is not attached to anything")]
    NotAttached(Entity),
    /// The radius of a floating origin is negative, or not finite.
    #[error("the radius of a floating origin must be finite and not negative, but is {0}")]
    BadRadius(f64),
}
