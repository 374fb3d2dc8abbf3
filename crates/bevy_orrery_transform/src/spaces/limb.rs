//! The last few nodes of a lineage, to try other rotations on.

use bevy_ecs::entity::Entity;
use glam::{DAffine3, DMat3};
use smallvec::SmallVec;

use super::{Lineage, Pose};
use crate::decomposed::Decomposed;
use crate::{NodeKind, PoseModifiers};

/// Some nodes, each of which carries the next.
pub struct Limb {
    /// The pose that the first one builds on.
    pub above: DAffine3,
    /// From the top down.
    pub joints: SmallVec<[Joint; 3]>,
}

/// One node of a [`Limb`].
pub struct Joint {
    /// Its entity.
    pub node: Entity,
    /// Its local transform, with its shear.
    pub local: Decomposed,
    modifiers: PoseModifiers,
}

impl Joint {
    /// Its pose in the world, if that of its parent is `above`.
    pub fn pose(&self, above: &DAffine3) -> DAffine3 {
        self.modifiers.inherited(above).carry(&self.local.affine())
    }

    /// The axes, in the world, of the space in which it turns.
    pub fn axes_above(&self, above: &DAffine3) -> DMat3 {
        self.modifiers.inherited(above).axes
    }
}

impl<K: NodeKind> Lineage<K> {
    /// Its entities, from the top down.
    pub fn entities(&self) -> impl DoubleEndedIterator<Item = Entity> {
        self.0.iter().map(|member| member.entity)
    }

    /// Its last entity and the nodes above that, `count` in all. Folders between them are passed over.
    /// `None` if the last is no node, there are too few, or one does not move with the one above it.
    pub fn limb(&self, count: usize) -> Option<Limb> {
        self.0.last()?.local?;
        let nodes = self.0.iter().enumerate().filter(|(_, member)| member.local.is_some());
        let (first, top) = nodes.clone().nth_back(count.checked_sub(1)?)?;
        let joints: SmallVec<[Joint; 3]> = self.0[first..]
            .iter()
            .filter_map(|it| {
                Some(Joint { node: it.entity, local: it.decomposed()?, modifiers: it.modifiers })
            })
            .collect();
        let above = Pose::through(&self.0[..first]).or_carrier(top.carrier.as_deref()).affine;
        joints[1..]
            .iter()
            .all(|it| it.modifiers.inherit.translation)
            .then_some(Limb { above, joints })
    }
}
