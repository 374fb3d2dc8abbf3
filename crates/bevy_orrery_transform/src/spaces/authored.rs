//! World poses as they are without clips, constraints and interpolation.

use bevy_ecs::prelude::*;
use glam::{DAffine3, DVec3};

use super::lineage::Pose;
use super::sources::AuthoredSource;
use super::{Member, Memo, Source, WorldPoses};
use crate::far::FarLink;
use crate::{NodeError, NodeKind, Transform, Transform64};

/// Works out authored poses in double precision, for a walk from parents to children.
pub struct AuthoredPoses<'w> {
    locals: AuthoredLocals<'w>,
    memo: Memo<Transform>,
}

impl<'w> AuthoredPoses<'w> {
    /// Reads the 3D nodes of `world`.
    pub fn new(world: &'w World) -> Self {
        Self { locals: AuthoredLocals(world), memo: Memo::default() }
    }

    /// The pose of `entity` from the origin, or within its shared subtree, and whether that is the pose
    /// `above` times its own `Transform` and shear. `above` is its parent, if that one's pose is known.
    pub fn pose(
        &mut self,
        entity: Entity,
        above: Option<(Entity, DAffine3)>,
    ) -> Result<(DAffine3, bool), NodeError> {
        let member = self.memo.member(&self.locals, entity);
        let (member, (parent, pose)) = (member.ok_or(NodeError::Missing(entity))?, above.unzip());
        let pose = match member.parent == parent {
            true => {
                Pose { affine: pose.unwrap_or_default(), ..Pose::IDENTITY }.then(&member).affine
            }
            false => self.memo.pose(&self.locals, Some(entity))?.affine,
        };
        Ok((pose, member.follows(parent)))
    }
}

struct AuthoredLocals<'w>(&'w World);

impl AuthoredLocals<'_> {
    fn authored<K: NodeKind>(&self, entity: Entity, local: Option<K::Local>) -> Option<K::Local> {
        Some(WorldPoses::<K>::new(self.0).authored(entity, local?))
    }
}

impl Source<Transform> for AuthoredLocals<'_> {
    fn bare_member(&self, entity: Entity) -> Option<Member<Transform>> {
        let mut member = Member::of(self.0.get_entity(entity).ok()?);
        member.local = self.authored::<Transform>(entity, member.local);
        Some(member)
    }

    fn far_link(&self, entity: Entity) -> Option<FarLink> {
        let link = FarLink::of(self.0.get_entity(entity).ok()?);
        let single = self.authored::<Transform>(entity, link.single);
        Some(FarLink { single, double: self.authored::<Transform64>(entity, link.double), ..link })
    }

    fn origin(&self) -> DVec3 {
        WorldPoses::<Transform>::new(self.0).origin()
    }
}
