//! The hierarchy by itself, whatever kinds of node it holds.

mod bulk;
mod cloning;
mod copy;
mod descent;
mod walks;

pub(crate) use bulk::queue_to_leave;
pub use bulk::{HierarchyCommands, despawn_subtree, unlink_all};
pub use cloning::{ClonedLink, clone_and_map_late};
pub use copy::copy_subtree;
pub(crate) use descent::Descent;

pub use walks::{Hierarchy, Links, Relations, Walk, Walks, children_of};

use bevy_ecs::entity::Entity;
use smallvec::SmallVec;

use crate::NodeError;

/// An entity and its ancestors, nearest first.
pub(crate) type Line = SmallVec<[Entity; 32]>;

/// The line of `entity`. `parent` gives `None` for an entity that does not exist.
pub(crate) fn line(
    entity: Entity,
    parent: impl Fn(Entity) -> Option<Option<Entity>>,
) -> Result<Line, NodeError> {
    let mut next = parent(entity).ok_or(NodeError::Missing(entity))?;
    let mut line = Line::from_slice(&[entity]);
    // A link to an entity that is gone counts as none, as it does in a pass.
    while let Some((entity, above)) = next.and_then(|entity| Some((entity, parent(entity)?))) {
        // Floyd's test: on a cycle, some entity is also the one half as far along.
        if line[line.len() / 2] == entity {
            return Err(NodeError::Cycle(entity));
        }
        line.push(entity);
        next = above;
    }
    Ok(line)
}
