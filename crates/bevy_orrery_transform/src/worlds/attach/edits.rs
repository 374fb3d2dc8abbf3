//! Checked edits of attachments.

use bevy_ecs::prelude::*;

use super::AttachedTo;
use crate::edits::Spaces;
use crate::internals::Sealed;
use crate::spaces::Source;
use crate::tree::line;
use crate::worlds::WorldsError;
use crate::worlds::mover::AllKinds;
use crate::{NodeError, WorldNodes};

/// Checked edits of attachments, on `EntityWorldMut`, for f32, f64 and 2D nodes alike. One that
/// fails changes nothing.
pub trait AttachEdits: Sealed {
    /// Makes the node follow `target`, and keeps its local transform.
    fn attach(&mut self, target: Entity) -> Result<(), WorldsError>;

    /// Makes the node follow `target`, and keeps its pose in the world.
    fn attach_in_place(&mut self, target: Entity) -> Result<(), WorldsError>;

    /// Makes the node follow its parent again, and keeps its pose in the world.
    fn release_in_place(&mut self) -> Result<(), WorldsError>;
}

impl AttachEdits for EntityWorldMut<'_> {
    fn attach(&mut self, target: Entity) -> Result<(), WorldsError> {
        check_target(self.world(), self.id(), target)?;
        self.insert(AttachedTo(target));
        Ok(())
    }

    fn attach_in_place(&mut self, target: Entity) -> Result<(), WorldsError> {
        check_target(self.world(), self.id(), target)?;
        AllKinds::new(self.world()).plan(self.id(), Some(target))?.apply(self);
        if !self.is_despawned() {
            self.insert(AttachedTo(target));
        }
        Ok(())
    }

    fn release_in_place(&mut self) -> Result<(), WorldsError> {
        let (world, node) = (self.world(), self.id());
        world.get::<AttachedTo>(node).ok_or(WorldsError::NotAttached(node))?;
        let owner = world.get(node).map(ChildOf::parent);
        owner.map_or(Ok(()), |owner| check_no_cycle(world, node, owner))?;
        AllKinds::new(world).plan(node, owner)?.apply(self);
        if !self.is_despawned() {
            self.remove::<AttachedTo>();
        }
        Ok(())
    }
}

fn check_target(world: &World, node: Entity, target: Entity) -> Result<(), WorldsError> {
    world.get_entity(node).map_err(|_| NodeError::Missing(node))?;
    check_no_cycle(world, node, target)?;
    let mut spaces = Spaces::new(world);
    let (own, other) = (spaces.of(Some(node))?, spaces.of(Some(target))?);
    match own.or(other) {
        Some(root) if own != other => Err(WorldsError::CrossesSharedSubtree { node, target, root }),
        _ => Ok(()),
    }
}

fn check_no_cycle(world: &World, node: Entity, target: Entity) -> Result<(), WorldsError> {
    match line(target, |entity| world.poses().transform_parent(entity))?.contains(&node) {
        true => Err(WorldsError::WouldCycle { node, target }),
        false => Ok(()),
    }
}

/// [`AttachEdits`] on `EntityCommands`. Failures go to Bevy's error handler.
pub trait AttachCommands: Sealed {
    /// See [`AttachEdits::attach`].
    fn attach(&mut self, target: Entity) -> &mut Self;

    /// See [`AttachEdits::attach_in_place`].
    fn attach_in_place(&mut self, target: Entity) -> &mut Self;

    /// See [`AttachEdits::release_in_place`].
    fn release_in_place(&mut self) -> &mut Self;
}

impl AttachCommands for EntityCommands<'_> {
    fn attach(&mut self, target: Entity) -> &mut Self {
        self.queue(move |mut node: EntityWorldMut| node.attach(target))
    }

    fn attach_in_place(&mut self, target: Entity) -> &mut Self {
        self.queue(move |mut node: EntityWorldMut| node.attach_in_place(target))
    }

    fn release_in_place(&mut self) -> &mut Self {
        self.queue(|mut node: EntityWorldMut| node.release_in_place())
    }
}
