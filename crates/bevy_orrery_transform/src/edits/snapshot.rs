//! The world as a change of parent must see it.

use bevy_ecs::prelude::*;
use glam::DVec3;

use crate::attach::pending_release;
use crate::far::FarLink;
use crate::interpolation::steps_of;
use crate::kinds::cast;
use crate::pose::{Driven, base_of};
use crate::spaces::{Member, Source};
use crate::{NodeKind, Transform, Transform64, WorldPoses};

/// Which pose each node has.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Moment {
    /// The one that it shows.
    Now,
    /// The same, but without what clips and constraints do.
    Authored,
    /// An interpolated node is at the start of its step.
    Previous,
    /// An interpolated node is at the end of its step.
    Current,
}

/// A world in which the releases that wait for a flush are done.
#[derive(Clone, Copy)]
pub(super) struct Snapshot<'w> {
    pub world: &'w World,
    pub moment: Moment,
}

impl<K: NodeKind> Source<K> for Snapshot<'_> {
    fn bare_member(&self, entity: Entity) -> Option<Member<K>> {
        let (world, node) = (self.world, self.world.get_entity(entity).ok()?);
        let (mut member, mut planned) = (Member::<K>::of(node), None);
        if let Some(release) = pending_release(world, entity) {
            member.parent = node.get().map(ChildOf::parent);
            planned = release.get::<K>();
        }
        if let Some(planned) = planned {
            member.local = Some(planned.local.local);
            member.modifiers.shear = planned.local.shear.unwrap_or(member.modifiers.shear);
            member.has_rider |= planned.rider.is_some();
        }
        let at_moment = |local: K::Local| match self.moment {
            Moment::Now => None,
            Moment::Authored => base_of(&local, node.get(), world.get_resource()),
            Moment::Previous | Moment::Current => {
                let steps = planned.map_or_else(|| steps_of::<K>(world, entity), |it| it.steps)?;
                let end =
                    if self.moment == Moment::Previous { steps.previous } else { steps.current };
                let covered = |it: &Driven| cast(&it.driven().select(&cast(&local)?, &cast(&end)?));
                node.get().and_then(covered).or(Some(end))
            }
        };
        member.local = member.local.and_then(at_moment).or(member.local);
        Some(member)
    }

    fn far_link(&self, entity: Entity) -> Option<FarLink> {
        let single: Member<Transform> = self.bare_member(entity)?;
        let double: Member<Transform64> = self.bare_member(entity)?;
        let link = FarLink::of(self.world.get_entity(entity).ok()?);
        let planned = pending_release(self.world, entity).and_then(|it| it.get::<Transform>());
        Some(FarLink {
            parent: single.parent,
            single: single.local,
            double: double.local,
            modifiers: if double.local.is_some() { double.modifiers } else { single.modifiers },
            rider: planned.and_then(|planned| planned.rider).or(link.rider),
            ..link
        })
    }

    fn origin(&self) -> DVec3 {
        WorldPoses::<K>::new(self.world).origin()
    }
}
