//! A node and its ancestors, and the pose that they add up to.

use bevy_ecs::entity::Entity;
use bevy_orrery_propagate::Folders;
use glam::{DAffine3, DVec3};
use smallvec::SmallVec;

use super::sources::Source;
use crate::NodeError;
use crate::kinds::{NodeKind, compose};
use crate::modifiers::{Inherit, Shear};
use crate::parts::Parts;
use crate::tree::line;

/// What one entity adds to the poses below it.
pub struct Member<K: NodeKind> {
    pub(crate) entity: Entity,
    pub(crate) parent: Option<Entity>,
    /// `None` for a folder.
    pub(crate) local: Option<K::Local>,
    pub(crate) has_global: bool,
    pub(crate) shear: Shear,
    pub(crate) inherit: Inherit,
}

impl<K: NodeKind> Member<K> {
    /// What it hands down, given what its parent does. A pass computes the very same.
    pub fn global(&self, above: Option<K::Global>) -> Option<K::Global> {
        let Self { local, shear, inherit, .. } = self;
        local
            .map(|local| compose::<K>(above.as_ref(), &local, Some(shear), Some(inherit)))
            .or(above)
    }

    pub(crate) fn parts(&self) -> Option<Parts> {
        Some(Parts { shear: self.shear, ..K::widen(self.local.as_ref()?) })
    }

    /// Fails if a pass would leave this entity and all below it alone.
    pub(crate) fn placed(self) -> Result<Self, NodeError> {
        let is_placed =
            K::FOLDERS == Folders::Transparent || self.local.is_some() && self.has_global;
        if is_placed { Ok(self) } else { Err(NodeError::Unplaced(self.entity)) }
    }
}

/// A pose in double precision.
#[derive(Clone, Copy)]
pub(crate) struct Pose {
    pub affine: DAffine3,
    /// The product of the signs of the scales that made it, which says where a mirror belongs.
    pub signs: DVec3,
}

impl Pose {
    pub const IDENTITY: Self = Self { affine: DAffine3::IDENTITY, signs: DVec3::ONE };

    /// The pose of `member`, if this is its parent's.
    pub fn then<K: NodeKind>(self, member: &Member<K>) -> Self {
        member.parts().map_or(self, |parts| Self {
            affine: member.inherit.seat(&self.affine).carry(&parts.affine()),
            signs: self.signs_for(member.inherit) * parts.scale.signum(),
        })
    }

    pub fn signs_for(&self, inherit: Inherit) -> DVec3 {
        if inherit.scale { self.signs } else { DVec3::ONE }
    }

    pub fn through<K: NodeKind>(members: &[Member<K>]) -> Self {
        members.iter().fold(Self::IDENTITY, Self::then)
    }
}

/// The entities from a root down to one of them. That of the world is empty.
pub struct Lineage<K: NodeKind>(pub(crate) SmallVec<[Member<K>; 8]>);

impl<K: NodeKind> Lineage<K> {
    /// The lineage of `entity`, or of the world.
    pub fn of(
        source: &(impl Source<K> + ?Sized),
        entity: Option<Entity>,
    ) -> Result<Self, NodeError> {
        let line = entity.map(|entity| line(entity, |entity| source.parent(entity))).transpose()?;
        let members = line.iter().flatten().rev().filter_map(|&entity| source.member(entity));
        members.map(Member::placed).collect::<Result<_, _>>().map(Self)
    }

    /// The very value that a pass computes, unless there are only folders.
    pub fn global(&self) -> Option<K::Global> {
        self.0.iter().fold(None, |above, member| member.global(above))
    }

    pub(crate) fn pose(&self) -> Pose {
        Pose::through(&self.0)
    }

    /// The pose, worked out in double precision.
    pub fn affine(&self) -> DAffine3 {
        self.pose().affine
    }

    /// What takes points from this space to `target`.
    ///
    /// It leaves out the ancestors that the two share, so their size and distance cost no precision.
    pub fn relative_to(&self, target: &Self) -> Result<DAffine3, NodeError> {
        let shared = self.0.iter().zip(&target.0).take_while(|(a, b)| a.entity == b.entity).count();
        let mut branches = self.0[shared..].iter().chain(&target.0[shared..]);
        let shared = if branches.all(|member| member.inherit == Inherit::ALL) { shared } else { 0 };
        let [from, to] = [self, target].map(|lineage| Pose::through(&lineage.0[shared..]).affine);
        let Some(inverse) = crate::parts::inverse(&to.matrix3) else {
            let culprit = target.0.last().map_or(Entity::PLACEHOLDER, |member| member.entity);
            return Err(NodeError::NotInvertible(culprit));
        };
        let translation = inverse * (from.translation - to.translation);
        Ok(DAffine3::from_mat3_translation(inverse * from.matrix3, translation))
    }
}
