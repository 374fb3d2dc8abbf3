//! A node and its ancestors, and the pose that they add up to.

use bevy_ecs::entity::Entity;
use glam::{DAffine3, DVec3};
use smallvec::SmallVec;

use super::{Member, Source};
use crate::far::{Carrier, Carriers};
use crate::{NodeError, NodeKind, PoseModifiers};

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
        let above = self.or_carrier(member.carrier.as_deref());
        member.decomposed().map_or(above, |local| Self {
            affine: member.modifiers.inherited(&above.affine).carry(&local.affine()),
            signs: above.signs_for(&member.modifiers) * local.scale.signum(),
        })
    }

    /// What a node counts from, if this is its parent's pose.
    #[inline]
    pub fn or_carrier(self, carrier: Option<&Carrier>) -> Self {
        carrier.map_or(self, |carrier| Self { affine: carrier.pose(), signs: DVec3::ONE })
    }

    pub fn signs_for(&self, modifiers: &PoseModifiers) -> DVec3 {
        if modifiers.inherit.scale { self.signs } else { DVec3::ONE }
    }

    pub fn through<K: NodeKind>(members: &[Member<K>]) -> Self {
        members.iter().fold(Self::IDENTITY, Self::then)
    }
}

/// The entities from a root, or one that has a carrier, down to one of them. That of the world is empty.
pub struct Lineage<K: NodeKind>(pub(crate) SmallVec<[Member<K>; 8]>);

impl<K: NodeKind> Lineage<K> {
    /// The lineage of `entity`, or of the world.
    pub fn of(
        source: &(impl Source<K> + ?Sized),
        entity: Option<Entity>,
    ) -> Result<Self, NodeError> {
        let mut members = SmallVec::<[Member<K>; 8]>::new();
        let Some(entity) = entity else { return Ok(Self(members)) };
        members.push(source.bare_member(entity).ok_or(NodeError::Missing(entity))?);
        // A link to an entity that is gone counts as none, as it does in a pass.
        while let Some(above) =
            members[members.len() - 1].parent.and_then(|it| source.bare_member(it))
        {
            // Floyd's test: on a cycle, some entity is also the one half as far along.
            if members[members.len() / 2].entity == above.entity {
                return Err(NodeError::Cycle(above.entity));
            }
            members.push(above);
        }
        if members.iter().any(|member| member.has_other || member.has_rider) {
            let mut carriers = Carriers::default();
            for at in 0..members.len() {
                let follows_other = members.get(at + 1).is_some_and(|it| it.local.is_none());
                if members[at].may_have_carrier(|| follows_other) {
                    members[at].find_carrier(source, &mut carriers);
                }
                if members[at].carrier.is_some() {
                    members.truncate(at + 1);
                    break;
                }
            }
        }
        members.reverse();
        members.iter().try_for_each(Member::check_placed)?;
        Ok(Self(members))
    }

    /// The lineage of the space that the local transform of `member` is in.
    pub(crate) fn above(
        source: &(impl Source<K> + ?Sized),
        mut member: Member<K>,
    ) -> Result<Self, NodeError> {
        if member.carrier.is_none() || member.local.is_none() {
            return Self::of(
                source,
                member.parent.filter(|&up| source.transform_parent(up).is_some()),
            );
        }
        (member.entity, member.local) = (Entity::PLACEHOLDER, None);
        Ok(Self(SmallVec::from_iter([member])))
    }

    /// The very value that a pass computes, unless there are only folders.
    pub fn global(&self) -> Option<K::Global> {
        self.0.iter().fold(None, |above, member| member.global(above))
    }

    /// The [`global`](Self::global) of the lineage of `node`, or the identity.
    #[inline]
    pub(crate) fn global_of(
        source: &(impl Source<K> + ?Sized),
        node: Entity,
    ) -> Result<K::Global, NodeError> {
        if let Some(global) = super::plain::global(source, node) {
            return Ok(global);
        }
        let global = Self::of(source, Some(node))?.global();
        Ok(global.unwrap_or_else(|| K::narrow_global(&DAffine3::IDENTITY)))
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
        let shared =
            if branches.all(|member| member.modifiers.inherits_all()) { shared } else { 0 };
        let poses = [self, target].map(|lineage| Pose::through(&lineage.0[shared..]).affine);
        let culprit = target.0.last().map_or(Entity::PLACEHOLDER, |member| member.entity);
        between(poses).ok_or(NodeError::NotInvertible(culprit))
    }
}

/// What takes points from the first of two spaces to the second, if that can be inverted.
#[inline]
pub(super) fn between([from, to]: [DAffine3; 2]) -> Option<DAffine3> {
    let inverse = crate::decomposed::inverse(&to.matrix3)?;
    let translation = inverse * (from.translation - to.translation);
    Some(DAffine3::from_mat3_translation(inverse * from.matrix3, translation))
}
