//! Edits that set the authored pose outright, whatever the node shows.

use bevy_ecs::prelude::*;

use super::{NodeMut, clear_offset};
use crate::interpolation::{Steps, set_steps};
use crate::pose::{DrivenWeights, set_base};
use crate::{MorphWeights, NodeError, NodeKind, Transform, Walks};

impl<K: NodeKind> NodeMut<'_, '_, K> {
    /// Makes `to` the node's authored transform, and shows it at once. An interpolated node jumps there,
    /// from within a fixed step too.
    pub fn teleport(&mut self, to: K::Local) -> Result<(), NodeError> {
        self.member(self.node)?.local.ok_or(NodeError::NotANode(self.node))?;
        if !K::widen(&to).affine().is_finite() {
            return Err(NodeError::NotFinite(self.node));
        }
        self.target.get_mut::<K::Local>().into_iter().for_each(|mut local| *local = to);
        self.author(to, true);
        Ok(())
    }

    /// Makes `local`, which the node now shows, all that there is to its authored pose. If it `jumps`,
    /// that is so for the whole of its fixed step.
    pub(super) fn author(&mut self, local: K::Local, jumps: bool) {
        set_base(self.target, &local);
        if jumps {
            set_steps(self.target, Steps::<K>::at_rest(local), local);
        }
        clear_offset::<K>(self.target);
    }
}

impl NodeMut<'_, '_, Transform> {
    /// Makes `weights` the node's authored morph weights, whatever clips now show.
    pub fn set_weights(&mut self, weights: MorphWeights) -> Result<(), NodeError> {
        if let Some(mut driven) = self.target.get_mut::<DrivenWeights>() {
            driven.bypass_change_detection().rebase(weights.clone(), &weights);
        }
        self.target.insert(weights);
        Ok(())
    }

    /// Takes the transforms and morph weights that clips and constraints now give the entity, and all below it, as
    /// their authored ones. They keep those when nothing drives them any more, and a store or an export has them.
    /// A constraint that stays starts from the new pose.
    pub fn bake_pose(&mut self) -> Result<(), NodeError> {
        let subtree: Vec<_> = self.target.world().depth_first(self.node)?.collect();
        self.target
            .world_scope(|world| subtree.into_iter().for_each(|it| bake(world.entity_mut(it))));
        Ok(())
    }
}

/// Both components are flagged, so that a player takes the new base in.
fn bake(mut node: EntityWorldMut) {
    if let Some(local) = node.get_mut::<Transform>().map(|local| *local.into_inner()) {
        set_base(&mut node, &local);
    }
    if let Ok((weights, mut driven)) =
        node.get_components_mut::<(&mut MorphWeights, &mut DrivenWeights)>()
    {
        let weights = weights.into_inner();
        driven.bypass_change_detection().rebase(weights.clone(), weights);
    }
}
