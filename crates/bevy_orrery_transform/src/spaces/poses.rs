//! The reads.

use bevy_ecs::entity::Entity;

use super::Source;
use super::lineage::between;
use super::sources::AuthoredSource;
use super::{Conversion, Lineage, Space, plain};
use crate::far::locate;
use crate::{GlobalTransform64, NodeError, NodeKind, Transform};

/// Reads that work from the present local transforms, and so need no pass. Each takes O(depth).
///
/// They are on `world.poses()` and on the system parameters [`Poses`](super::Poses) and
/// [`PosesMut`](super::PosesMut). A folder has the pose that it hands down. In 3D each read
/// takes f32 and f64 nodes alike.
pub trait ReadPoses<K: NodeKind>: AuthoredSource<K> {
    /// The pose of `node` in the world. It equals what the next pass gives.
    fn current_global_transform(&self, node: Entity) -> Result<K::Global, NodeError> {
        Lineage::global_of(self, node)
    }

    /// The local transform of `node` as the program, a file or a fixed step last wrote it: without what
    /// clips, constraints and interpolation do. It is what a store and an export take. It takes O(1).
    fn authored_transform(&self, node: Entity) -> Result<K::Local, NodeError> {
        let member = self.bare_member(node).ok_or(NodeError::Missing(node))?;
        Ok(self.authored(node, member.local.ok_or(NodeError::NotANode(node))?))
    }

    /// The pose of `node` from the world's zero, wherever the [`Origin`](crate::worlds::Origin) is.
    ///
    /// An f32 node that follows no f64 node and no rider counts from the origin, and so moves when that
    /// shifts.
    fn absolute_transform(&self, node: Entity) -> Result<GlobalTransform64, NodeError>
    where
        Self: Source<Transform>,
    {
        Ok(locate(self, node)?.0)
    }

    /// The pose of `node` in the space of `reference`.
    ///
    /// It goes through their common ancestor, so it is as exact far from the origin as near it. An f32
    /// node shares none of the f64 nodes above it.
    fn relative_transform(&self, node: Entity, reference: Entity) -> Result<K::Global, NodeError> {
        Ok(self.conversion(node, Space::Own, Space::Of(reference))?.transform())
    }

    /// What takes points, vectors, normals and rays from one space to another. `Space::Own` and
    /// `Space::Parent` are those of `node`.
    fn conversion(&self, node: Entity, from: Space, to: Space) -> Result<Conversion<K>, NodeError> {
        if !matches!(from, Space::Own | Space::Parent) {
            self.transform_parent(node).ok_or(NodeError::Missing(node))?;
        }
        if let Some(to_from) = plain::branches(self, node, [from, to]).and_then(between) {
            return Ok(Conversion::from_affine(to_from));
        }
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
