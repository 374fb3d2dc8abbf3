//! Why a read, an edit or a walk failed.

use bevy_ecs::entity::Entity;

/// Why a read, an edit or a walk failed. An edit that fails changes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NodeError {
    /// The entity was despawned, or never spawned.
    #[error("the entity {0} does not exist")]
    Missing(Entity),
    /// The entity lacks the transform component of the kind in question.
    #[error("the entity {0} has no transform of this kind")]
    NotANode(Entity),
    /// The parent links from this entity lead back to it.
    #[error("the entity {0} is its own ancestor")]
    Cycle(Entity),
    /// The new parent or target is the node itself, lies below it, or follows it.
    #[error("{node} cannot follow {parent}, which is the node itself, lies below it or follows it")]
    WouldCycle {
        /// The node that was to move.
        node: Entity,
        /// Its would-be parent or target.
        parent: Entity,
    },
    /// The entity's pose has a zero scale, or a number that is not finite.
    #[error("the pose of {0} cannot be inverted: it has a zero scale or is not finite")]
    NotInvertible(Entity),
    /// The edit would give this node a NaN or an infinity.
    #[error("the edit would give {0} a transform that is not finite")]
    NotFinite(Entity),
    /// The result needs other shear, which Bevy's `Transform` cannot hold, and
    /// [`PosesMut`](crate::PosesMut) cannot write.
    #[error(
        "{0} would need shear, which Bevy's Transform cannot hold and PosesMut cannot write: \
         a scale above it is uneven"
    )]
    WouldShear(Entity),
    /// Under Bevy's rules no pass places this entity, or what is below it.
    #[error("{0} lacks a Transform or a GlobalTransform, so no pass places it or what is below it")]
    Unplaced(Entity),
    /// The node was never placed, so there is nothing to return to.
    #[error("the node {0} has no rest pose")]
    NoRestPose(Entity),
    /// The node was to enter or leave a shared subtree in place, or an attachment would lead across
    /// the subtree's edge.
    #[error(
        "{node} cannot cross the edge of the shared subtree of {root}, in place or by an attachment: \
         a node there has no one pose in the world"
    )]
    CrossesSharedSubtree {
        /// The node that was to move.
        node: Entity,
        /// The top of the shared subtree.
        root: Entity,
    },
    /// A 2D node was to be attached to a 3D one, or the other way round.
    #[error("{node} cannot follow {target}: one is in 2D, and the other in 3D")]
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
    #[error("the radius of a floating origin must be finite and not negative")]
    BadRadius,
}
