//! The spaces and the poses above nodes, before and after a change of parent. Each ancestor is read once.

use bevy_ecs::prelude::*;

use super::{Checked, Draft};
use crate::far::Carrier;
use crate::spaces::{Member, Memo, Pose, Source};
use crate::tree::Descent;
use crate::{NodeError, NodeKind};

/// Marks the top of a shared subtree. The poses at and below it are not in the world, but in a space
/// that is shown in any number of places.
#[derive(Component, Default)]
#[component(clone_behavior = Ignore)]
pub struct OwnSpace;

/// Finds the spaces that entities are in.
pub(crate) struct Spaces<'w>(&'w World, Descent<Option<Entity>>);

impl<'w> Spaces<'w> {
    pub fn new(world: &'w World) -> Self {
        Self(world, Descent::default())
    }

    /// The top of the space of `entity`, unless that is the world.
    pub fn of(&mut self, entity: Option<Entity>) -> Result<Option<Entity>, NodeError> {
        let read = |entity: Entity| {
            let it = self.0.get_entity(entity).ok()?;
            Some((it.contains::<OwnSpace>().then_some(entity), it.get().map(ChildOf::parent)))
        };
        self.1.value(entity, None, read, |above, own| Ok(own.or(above)))
    }
}

/// Finds the poses of the entities of a source.
pub(crate) struct Ancestry<S, K: NodeKind>(pub S, Memo<K>);

impl<S: Source<K>, K: NodeKind> Ancestry<S, K> {
    pub fn new(source: S) -> Self {
        Self(source, Memo::default())
    }

    pub fn member(&mut self, entity: Entity) -> Option<Member<K>> {
        self.1.member(&self.0, entity)
    }

    pub fn of(&mut self, entity: Option<Entity>) -> Result<Pose, NodeError> {
        self.1.pose(&self.0, entity)
    }

    pub fn draft(&mut self, member: &Member<K>) -> Result<Draft<K>, NodeError> {
        Draft::new(member, self.of(member.parent)?)
    }

    /// The local transform that keeps `member` in place once it follows `parent`, or has
    /// `carrier`. `None` if it follows `parent` already.
    pub fn moved(
        &mut self,
        member: &Member<K>,
        parent: Option<Entity>,
        carrier: Option<&Carrier>,
    ) -> Result<Option<Checked<K::Local>>, NodeError> {
        let (above, mut draft) = (self.of(parent)?.or_carrier(carrier), self.draft(member)?);
        if member.parent == parent {
            return Ok(None);
        }
        draft.change_parent(parent, above)?;
        draft.check::<EntityWorldMut>().map(Some)
    }
}
