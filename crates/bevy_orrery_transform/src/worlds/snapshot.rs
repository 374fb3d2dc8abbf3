//! The world as a change of parent must see it.

use bevy_ecs::prelude::*;
use glam::DVec3;

use super::attach::pending_release;
use super::interpolation::{Moment, steps_of};
use super::origin::{Ladder, Rung};
use super::{AttachedTo, Rider};
use crate::NodeKind;
use crate::spaces::{Member, Source};

/// A world in which the releases that wait for a flush are done.
#[derive(Clone, Copy)]
pub(super) struct Snapshot<'w> {
    pub world: &'w World,
    /// The end of its step at which each interpolated node is. `None` leaves it where it is now.
    pub moment: Option<Moment>,
}

impl Snapshot<'_> {
    fn amend<K: NodeKind>(&self, member: &mut Member<K>) {
        let (world, entity) = (self.world, member.entity);
        let mut steps = self.moment.and_then(|_| steps_of(world, entity));
        if let Some(release) = pending_release(world, entity) {
            member.parent = world.get(entity).map(ChildOf::parent);
            if let Some(planned) = release.get::<K::Local>() {
                (member.local, steps) = (Some(planned.local.local), planned.steps);
                member.modifiers.shear = planned.local.shear.unwrap_or(member.modifiers.shear);
            }
        }
        member.local = steps.zip(self.moment).map(|(steps, end)| steps.at(end)).or(member.local);
    }
}

impl Ladder for Snapshot<'_> {
    fn rung(&self, entity: Entity) -> Option<Rung> {
        let mut rung = self.world.rung(entity)?;
        self.amend(&mut rung.double);
        let planned = pending_release(self.world, entity).and_then(|it| it.single.as_ref());
        rung.rider = planned.and_then(|planned| planned.rider).or(rung.rider);
        Some(rung)
    }

    fn origin_position(&self) -> DVec3 {
        self.world.origin_position()
    }
}

impl<K: NodeKind> Source<K> for Snapshot<'_> {
    fn member(&self, entity: Entity) -> Option<Member<K>> {
        let found = self.world.get_entity(entity).ok()?;
        let mut member = Member::of(found);
        self.amend(&mut member);
        let may_ride = K::RIDES && (found.contains::<Rider>() || found.contains::<AttachedTo>());
        Some(member.riding_on(may_ride.then(|| self.carrier(entity)).flatten()))
    }
}
