//! What stands in for `worlds/seam.rs` without the feature `worlds`. That file says what each does.
#![expect(clippy::extra_unused_type_parameters, reason = "the signatures are that file's")]

use bevy_ecs::prelude::*;
use bevy_orrery_propagate::{ModifierSet, Modifiers};
use glam::DVec3;

pub(crate) use crate::edits::write_to as apply;
use crate::edits::{Checked, Footings};
use crate::spaces::{Carrier, Source};
use crate::{NodeError, NodeKind, WorldPoses};

pub(crate) type Data<'a> = ();

pub(crate) fn register<K>(_: &mut ModifierSet) {}

pub(crate) fn before_unscheduled_pass(_: &mut World) {}

#[inline]
pub(crate) fn carried_global<K: NodeKind>(_: &K::Local, _: Modifiers) -> Option<K::Global> {
    None
}

pub(crate) fn target<K>(_: EntityRef) -> Option<Entity> {
    None
}

pub(crate) fn carrier<K>(_: &World, _: EntityRef) -> Option<Box<Carrier>> {
    None
}

pub(crate) fn from_data<K>((): Data) -> (Option<Entity>, Option<Box<Carrier>>) {
    (None, None)
}

pub(crate) fn stands_apart(_: EntityRef) -> bool {
    false
}

pub(crate) fn take_excess<K>(_: &mut EntityWorldMut, _: DVec3) -> DVec3 {
    DVec3::ZERO
}

pub(crate) fn clear_offset<K>(_: &mut EntityWorldMut) {}

pub(crate) fn with_offset<K: NodeKind>(_: &EntityWorldMut, local: K::Local) -> K::Local {
    local
}

/// There are no attachments.
pub fn attachment_across(_: &World, _: Entity) -> Option<Entity> {
    None
}

pub(crate) struct Mover<'w, K>(Footings<WorldPoses<'w, K>>);

impl<'w, K: NodeKind> Mover<'w, K> {
    pub fn new(world: &'w World) -> Self {
        Self(Footings::new(WorldPoses::new(world)))
    }

    pub fn plan(
        &mut self,
        node: Entity,
        parent: Option<Entity>,
    ) -> Result<Option<Checked<K::Local>>, NodeError> {
        let member = self.0.0.member(node).ok_or(NodeError::Missing(node))?;
        self.0.moved(&member, parent, None)
    }
}
