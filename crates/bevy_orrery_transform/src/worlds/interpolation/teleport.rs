//! Moves an interpolated node with no poses in between.

use bevy_ecs::prelude::*;

use super::{Interpolate, Steps, rebase};
use crate::internals::Sealed;
use crate::worlds::offset::clear_offset;
use crate::{NodeError, NodeKind};

/// Jumps, on `EntityWorldMut`.
pub trait TeleportEdits: Sealed {
    /// Gives the node the local transform `to`, of any kind, and shows it at once, from within a
    /// fixed step too. If it fails it changes nothing.
    fn teleport<K: NodeKind<Local = L>, L: Interpolate<K>>(
        &mut self,
        to: L,
    ) -> Result<(), NodeError>;
}

impl TeleportEdits for EntityWorldMut<'_> {
    fn teleport<K: NodeKind<Local = L>, L: Interpolate<K>>(
        &mut self,
        to: L,
    ) -> Result<(), NodeError> {
        let node = self.id();
        self.world().get_entity(node).map_err(|_| NodeError::Missing(node))?;
        if !K::widen(&to).affine().is_finite() {
            return Err(NodeError::NotFinite(node));
        }
        *self.get_mut::<L>().ok_or(NodeError::NotANode(node))? = to;
        rebase(self, Steps::at_rest(to), to);
        clear_offset::<K>(self);
        Ok(())
    }
}

/// [`TeleportEdits`] on `EntityCommands`. Failures go to Bevy's error handler.
pub trait TeleportCommands: Sealed {
    /// See [`TeleportEdits::teleport`].
    fn teleport<K: NodeKind<Local = L>, L: Interpolate<K>>(&mut self, to: L) -> &mut Self;
}

impl TeleportCommands for EntityCommands<'_> {
    fn teleport<K: NodeKind<Local = L>, L: Interpolate<K>>(&mut self, to: L) -> &mut Self {
        self.queue(move |mut node: EntityWorldMut| node.teleport::<K, L>(to))
    }
}
