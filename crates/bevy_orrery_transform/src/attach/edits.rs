//! Checked edits of attachments.

use bevy_ecs::prelude::*;

use super::AttachedTo;
use crate::edits::{AllKinds, Spaces, clear_offset};
use crate::spaces::Source;
use crate::tree::line;
use crate::{NodeError, NodeMut, Transform, Transform2d, Transform64, WorldNodes};

impl NodeMut<'_, '_, Transform> {
    /// Makes the node follow `target`, and keeps its local transform. The two can be f32 or f64 nodes in
    /// any mix, or both 2D nodes.
    pub fn attach(&mut self, target: Entity) -> Result<(), NodeError> {
        check_target(self.target.world(), self.node, target)?;
        clear_offset::<Transform>(self.target.insert(AttachedTo(target)));
        Ok(())
    }

    /// Like [`attach`](Self::attach), but it keeps the node's pose in the world.
    pub fn attach_in_place(&mut self, target: Entity) -> Result<(), NodeError> {
        check_target(self.target.world(), self.node, target)?;
        AllKinds::new(self.target.world()).plan(self.node, Some(target))?.apply(self.target);
        if !self.target.is_despawned() {
            self.target.insert(AttachedTo(target));
        }
        Ok(())
    }

    /// Makes the node follow its parent again, and keeps its pose in the world.
    pub fn release_in_place(&mut self) -> Result<(), NodeError> {
        let (world, node) = (self.target.world(), self.node);
        world.get::<AttachedTo>(node).ok_or(NodeError::NotAttached(node))?;
        let owner = world.get(node).map(ChildOf::parent);
        owner.map_or(Ok(()), |owner| check_no_cycle(world, node, owner))?;
        AllKinds::new(world).plan(node, owner)?.apply(self.target);
        if !self.target.is_despawned() {
            self.target.remove::<AttachedTo>();
        }
        Ok(())
    }
}

fn check_target(world: &World, node: Entity, target: Entity) -> Result<(), NodeError> {
    // Whether it is a node in 3D, and in 2D.
    let kinds = |entity| {
        let it = world.get_entity(entity).map_err(|_| NodeError::Missing(entity))?;
        let is_3d = it.contains::<Transform>() || it.contains::<Transform64>();
        Ok((is_3d, it.contains::<Transform2d>()))
    };
    match (kinds(node)?, kinds(target)?) {
        ((false, false), _) => return Err(NodeError::NotANode(node)),
        ((true, false), (false, true)) | ((false, true), (true, false)) => {
            return Err(NodeError::OtherKind { node, target });
        }
        _ => check_no_cycle(world, node, target)?,
    }
    let mut spaces = Spaces::new(world);
    let (own, other) = (spaces.of(Some(node))?, spaces.of(Some(target))?);
    match own.or(other) {
        Some(root) if own != other => Err(NodeError::CrossesSharedSubtree { node, root }),
        _ => Ok(()),
    }
}

fn check_no_cycle(world: &World, node: Entity, parent: Entity) -> Result<(), NodeError> {
    match line(parent, |entity| world.poses().transform_parent(entity))?.contains(&node) {
        true => Err(NodeError::WouldCycle { node, parent }),
        false => Ok(()),
    }
}
