//! Checked edits of a node's pose and parent.

mod draft;
mod extension;
mod moves;
mod reparent;
mod rest;

use std::marker::PhantomData;

use bevy_ecs::prelude::*;

use crate::spaces::{Lineage, Member, Source, WorldPoses};
use crate::{NodeError, NodeKind, ReadPoses, Transform};
use draft::Draft;
pub use extension::{NodeCommands, NodeEdits, WorldNodes};
pub use rest::RestPose;

/// Edits one node of the kind `K`.
///
/// For the usual kind the same methods are on `EntityWorldMut` and `EntityCommands`. For another,
/// write `entity.as_kind::<Transform2d>()`.
///
/// Each edit works from the present local transforms, never from the last pass. It writes the
/// local transform, and adds or removes [`Shear`](crate::Shear); the next pass writes the global
/// one. An edit that fails changes nothing.
pub struct NodeMut<'a, 'w, K = Transform> {
    entity: &'a mut EntityWorldMut<'w>,
    kind: PhantomData<K>,
}

impl<'a, 'w, K: NodeKind> NodeMut<'a, 'w, K> {
    /// Edits `entity`.
    pub fn new(entity: &'a mut EntityWorldMut<'w>) -> Self {
        Self { entity, kind: PhantomData }
    }

    /// The node's pose in the world. It equals what the next pass gives.
    pub fn current_global_transform(&self) -> Result<K::Global, NodeError> {
        WorldPoses::<K>::new(self.entity.world()).current_global_transform(self.entity.id())
    }

    fn lineage(&self, entity: Option<Entity>) -> Result<Lineage<K>, NodeError> {
        Lineage::of(&WorldPoses::new(self.entity.world()), entity)
    }

    fn member(&self, entity: Entity) -> Result<Member<K>, NodeError> {
        WorldPoses::new(self.entity.world()).member(entity).ok_or(NodeError::Missing(entity))
    }

    fn draft(&self) -> Result<Draft<K>, NodeError> {
        let mut lineage = self.lineage(Some(self.entity.id()))?;
        let member = lineage.0.pop().ok_or(NodeError::Missing(self.entity.id()))?;
        Draft::new(&member, lineage.pose())
    }

    fn commit(&mut self, draft: &Draft<K>) -> Result<(), NodeError> {
        draft.check()?.write(self.entity);
        Ok(())
    }
}
