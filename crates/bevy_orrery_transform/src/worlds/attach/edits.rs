//! Checked edits of attachments.

use bevy_ecs::prelude::*;
use glam::DVec3;

use super::AttachedTo;
use super::kinds::{AllKinds, Kinds};
use crate::edits::Spaces;
use crate::internals::Sealed;
use crate::spaces::Source;
use crate::tree::line;
use crate::worlds::offset::reseat;
use crate::worlds::{Rider, WorldsError};
use crate::{NodeError, WorldNodes};

/// Checked edits of attachments, on `EntityWorldMut`, for f32, f64 and 2D nodes alike. One that
/// fails changes nothing. An f32 node that is attached to an f64 node becomes a [`Rider`].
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
        let boards = check_target(self.world(), self.id(), target)?;
        let must_ride = boards || self.contains::<Rider>();
        self.insert(AttachedTo(target));
        if must_ride {
            reseat(self, DVec3::ZERO);
        }
        Ok(())
    }

    fn attach_in_place(&mut self, target: Entity) -> Result<(), WorldsError> {
        let boards = check_target(self.world(), self.id(), target)?;
        AllKinds::new(self.world()).boarding(boards).plan(self.id(), Some(target))?.apply(self);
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

/// Returns whether `node` must ride to follow `target`.
fn check_target(world: &World, node: Entity, target: Entity) -> Result<bool, WorldsError> {
    let kinds = |entity| world.get_entity(entity).map_err(|_| NodeError::Missing(entity));
    let (own, other) = (Kinds::moved(kinds(node)?), Kinds::of(kinds(target)?));
    if own == Kinds::NONE {
        return Err(NodeError::NotANode(node).into());
    }
    let boards = own.single && other.double && !other.single;
    if !(boards || other == Kinds::NONE || own.meets(other)) {
        return Err(WorldsError::OtherKind { node, target });
    }
    check_no_cycle(world, node, target)?;
    let mut spaces = Spaces::new(world);
    let (own, other) = (spaces.of(Some(node))?, spaces.of(Some(target))?);
    match own.or(other) {
        Some(root) if own != other => Err(WorldsError::CrossesSharedSubtree { node, target, root }),
        _ => Ok(boards),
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
