//! The reads.

use bevy_ecs::entity::Entity;

use super::sources::Source;
use super::{Conversion, Lineage, Space};
use crate::{NodeError, NodeKind};

/// Reads that work from the present local transforms, and so need no pass. Each takes O(depth).
///
/// They are on `world.poses()` and on the system parameters [`Poses`](super::Poses) and
/// [`PosesMut`](super::PosesMut). A folder has the pose that it hands down.
pub trait ReadPoses<K: NodeKind>: Source<K> {
    /// The pose of `node` in the world. It equals what the next pass gives.
    fn current_global_transform(&self, node: Entity) -> Result<K::Global, NodeError> {
        Ok(Lineage::of(self, Some(node))?.global_or_identity())
    }

    /// The pose of `node` in the space of `reference`.
    ///
    /// It goes through their common ancestor, so it is as exact far from the origin as near it. Two
    /// nodes that ride apart share none.
    fn relative_transform(&self, node: Entity, reference: Entity) -> Result<K::Global, NodeError> {
        Ok(self.conversion(node, Space::Own, Space::Of(reference))?.transform())
    }

    /// What takes points, vectors, normals and rays from one space to another. `Space::Own` and
    /// `Space::Parent` are those of `node`.
    fn conversion(&self, node: Entity, from: Space, to: Space) -> Result<Conversion<K>, NodeError> {
        self.transform_parent(node).ok_or(NodeError::Missing(node))?;
        let lineage = |space| match space {
            Space::Own => Lineage::of(self, Some(node)),
            Space::Parent => {
                Lineage::above(self, self.member(node).ok_or(NodeError::Missing(node))?)
            }
            Space::World => Lineage::of(self, None),
            Space::Of(other) => Lineage::of(self, Some(other)),
        };
        lineage(from)?.relative_to(&lineage(to)?).map(Conversion::from_affine)
    }
}
