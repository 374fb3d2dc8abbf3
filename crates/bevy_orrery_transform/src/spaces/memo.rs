//! The poses of many entities of a world that does not change meanwhile. Each ancestor is read once.

use bevy_ecs::entity::Entity;

use super::{Member, Pose, Source};
use crate::far::Carriers;
use crate::tree::Descent;
use crate::{NodeError, NodeKind};

/// The poses that have been found so far. All calls must have one source.
pub struct Memo<K: NodeKind> {
    carriers: Carriers,
    globals: Descent<Option<K::Global>>,
    poses: Descent<Pose>,
}

impl<K: NodeKind> Default for Memo<K> {
    fn default() -> Self {
        Self {
            carriers: Carriers::default(),
            globals: Descent::default(),
            poses: Descent::default(),
        }
    }
}

fn reader<K: NodeKind>(
    source: &impl Source<K>,
    carriers: &mut Carriers,
) -> impl FnMut(Entity) -> Option<(Member<K>, Option<Entity>)> {
    |entity| {
        let member = source.member_among(entity, carriers)?;
        let parent = member.parent.filter(|_| member.carrier.is_none());
        Some((member, parent))
    }
}

impl<K: NodeKind> Memo<K> {
    /// The entity, with its carrier.
    pub fn member(&mut self, source: &impl Source<K>, entity: Entity) -> Option<Member<K>> {
        source.member_among(entity, &mut self.carriers)
    }

    /// The very value that a pass computes, unless `entity` is gone or has only folders on and above it.
    pub fn global(
        &mut self,
        source: &impl Source<K>,
        entity: Option<Entity>,
    ) -> Result<Option<K::Global>, NodeError> {
        let then = |above, member: &Member<K>| member.check_placed().map(|()| member.global(above));
        self.globals.value(entity, None, reader(source, &mut self.carriers), then)
    }

    pub(crate) fn pose(
        &mut self,
        source: &impl Source<K>,
        entity: Option<Entity>,
    ) -> Result<Pose, NodeError> {
        let then =
            |above: Pose, member: &Member<K>| member.check_placed().map(|()| above.then(member));
        self.poses.value(entity, Pose::IDENTITY, reader(source, &mut self.carriers), then)
    }
}
