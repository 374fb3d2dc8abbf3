//! A few nodes in a row, to try other rotations on.

use bevy_ecs::entity::Entity;
use glam::{DAffine3, DMat3};
use smallvec::SmallVec;

use super::{Lineage, Source};
use crate::decomposed::Decomposed;
use crate::tree::line;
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

impl Limb {
    /// `tip` and the nodes above it, `count` in all. Folders between them are passed over. `None` if `tip` is
    /// no node, there are too few, one does not move with the one above it, or they are on a cycle.
    pub fn of<K: NodeKind>(source: &impl Source<K>, tip: Entity, count: usize) -> Option<Self> {
        let (mut joints, mut has_rider_below) = (SmallVec::<[Joint; 3]>::new(), false);
        for node in leaders(source, tip) {
            let member = source.member(node)?;
            let Some(mut local) = member.decomposed() else {
                (node != tip && !member.has_other).then_some(())?;
                continue;
            };
            let (modifiers, is_top) = (member.modifiers, joints.len() + 1 == count);
            let is_loose = if is_top {
                member.has_other && has_rider_below
            } else {
                member.has_other || !modifiers.inherit.translation
            };
            if is_loose {
                return None;
            }
            has_rider_below = member.carrier.is_some();
            if has_rider_below && !is_top {
                local.translation += source.far_link(node)?.rider?.offset;
            }
            joints.insert(0, Joint { node, local, modifiers });
            if is_top {
                return Some(Self { above: Lineage::above(source, member).ok()?.affine(), joints });
            }
        }
        None
    }
}

/// `entity` and all whose poses it builds on, nearest first. None if it is gone or on a cycle.
pub fn leaders<K: NodeKind>(
    source: &impl Source<K>,
    entity: Entity,
) -> impl Iterator<Item = Entity> {
    line(entity, |it| source.transform_parent(it)).unwrap_or_default().into_iter()
}
