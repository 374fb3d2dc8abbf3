//! What edits read from and write to: an entity of a world, or a system's queries.

use bevy_ecs::prelude::*;
use glam::DVec3;

use super::draft::Checked;
use crate::far::FarLink;
use crate::modifiers::set_modifier;
use crate::spaces::plain::PlainLine;
use crate::spaces::{Member, Source};
use crate::{NodeError, NodeKind, PosesMut, WorldPoses};

/// Where a [`NodeMut`](super::NodeMut) finds its node.
pub trait Target<K: NodeKind>: Source<K> {
    /// Whether it can give a node another [`Shear`](crate::Shear).
    const WRITES_SHEAR: bool;

    /// Adds a `translation` that is too long for f32 to the offset of the node, which can ride, if it can write that.
    /// Returns what it added.
    fn take_excess(&mut self, _translation: DVec3) -> DVec3 {
        DVec3::ZERO
    }

    /// Gives `node` the result of an edit.
    fn write(&mut self, node: Entity, checked: Checked<K::Local>) -> Result<(), NodeError>;
}

impl<K: NodeKind> Source<K> for EntityWorldMut<'_> {
    #[inline]
    fn plain_line<'a>(&'a self, node: Entity, line: &mut PlainLine<'a, K>) -> bool {
        WorldPoses::<K>::new(self.world()).climb(node, line)
    }

    fn bare_member(&self, entity: Entity) -> Option<Member<K>> {
        WorldPoses::new(self.world()).bare_member(entity)
    }

    fn far_link(&self, entity: Entity) -> Option<FarLink> {
        WorldPoses::<K>::new(self.world()).far_link(entity)
    }

    fn origin(&self) -> DVec3 {
        WorldPoses::<K>::new(self.world()).origin()
    }

    fn transform_parent(&self, entity: Entity) -> Option<Option<Entity>> {
        WorldPoses::<K>::new(self.world()).transform_parent(entity)
    }
}

impl<K: NodeKind> Target<K> for EntityWorldMut<'_> {
    const WRITES_SHEAR: bool = K::MODIFIERS;

    fn take_excess(&mut self, translation: DVec3) -> DVec3 {
        super::offset::take_excess::<K>(self, translation)
    }

    fn write(&mut self, _: Entity, checked: Checked<K::Local>) -> Result<(), NodeError> {
        write_to::<K>(self, checked);
        Ok(())
    }
}

pub(crate) fn write_to<K: NodeKind>(node: &mut EntityWorldMut, checked: Checked<K::Local>) {
    // An observer of an earlier write may have despawned it.
    if node.is_despawned() {
        return;
    }
    match node.get_mut::<K::Local>() {
        Some(mut local) => *local = checked.local,
        None => _ = node.insert(checked.local),
    }
    if let Some(shear) = checked.shear {
        set_modifier(node, shear);
    }
}

impl<K: NodeKind> Target<K> for PosesMut<'_, '_, K> {
    // Write access would conflict with users' queries for `Shear`. And to put the write off until
    // the next sync point would show other systems a transform with the wrong shear.
    const WRITES_SHEAR: bool = false;

    fn write(&mut self, node: Entity, checked: Checked<K::Local>) -> Result<(), NodeError> {
        *self.transform_mut(node)? = checked.local;
        Ok(())
    }
}
