//! Keeps a node in place when it gets another parent or target: across the bridge, and at both ends
//! of a fixed step.

use std::marker::PhantomData;

use bevy_ecs::prelude::*;

use super::Rider;
use super::interpolation::{Moment, Steps, rebase, steps_of};
use super::offset::excess;
use super::origin::{Ladder, Seat, Seats, set_rider};
use super::snapshot::Snapshot;
use crate::decomposed::inverse;
use crate::edits::{Checked, Footings, write_to};
use crate::spaces::{Member, Source};
use crate::tree::Descent;
use crate::{NodeError, NodeKind};

/// The poses of one moment.
struct Layer<'w> {
    footings: Footings<Snapshot<'w>>,
    seats: Seats,
}

impl<'w> Layer<'w> {
    fn new(world: &'w World, moment: Option<Moment>) -> Self {
        Self { footings: Footings::new(Snapshot { world, moment }), seats: Seats::default() }
    }

    /// What `node` would ride on below `parent`, as this rider.
    fn seat(&mut self, node: Entity, parent: Option<Entity>, rider: Rider) -> Option<Seat> {
        let world = self.footings.0;
        let seat = self.seats.below(parent, &world.rung(node)?, |entity| world.rung(entity))?;
        Some(seat.moved(rider.offset))
    }

    fn moved<K: NodeKind>(
        &mut self,
        node: Entity,
        parent: Option<Entity>,
        rider: Option<Rider>,
    ) -> Result<Option<Checked<K::Local>>, NodeError> {
        let member = self.footings.0.member(node).ok_or(NodeError::Missing(node))?;
        let seat = rider.and_then(|rider| self.seat(node, parent, rider));
        let carrier = seat.map(|seat| seat.carrier(self.footings.0.origin_position()));
        self.footings.moved::<K>(&member, parent, carrier.as_ref())
    }
}

/// Plans changes of parent for nodes of the kind `K`.
pub(crate) struct Mover<'w, K> {
    world: &'w World,
    now: Layer<'w>,
    ends: [Layer<'w>; 2],
    /// Whether an entity is on or below a node that rides.
    carried: Descent<bool>,
    /// Whether a node is to ride where it can, even if it was not carried before.
    pub(super) boards: bool,
    kind: PhantomData<K>,
}

/// What to write to one node.
pub(crate) struct Move<L: Component> {
    pub(super) local: Checked<L>,
    pub(super) rider: Option<Rider>,
    seat: Option<Seat>,
    pub(super) steps: Option<Steps<L>>,
}

impl<'w, K: NodeKind> Mover<'w, K> {
    pub fn new(world: &'w World) -> Self {
        Self {
            world,
            now: Layer::new(world, None),
            ends: [Moment::Previous, Moment::Current].map(|end| Layer::new(world, Some(end))),
            carried: Descent::default(),
            boards: false,
            kind: PhantomData,
        }
    }

    /// What keeps `node` in place once it follows `parent`. `None` if it does so already.
    pub fn plan(
        &mut self,
        node: Entity,
        parent: Option<Entity>,
    ) -> Result<Option<Move<K::Local>>, NodeError> {
        let may_ride = K::RIDES && (self.boards || self.world.component_id::<Rider>().is_some());
        let rider = if may_ride { self.rider(node, parent)? } else { None };
        let Some(local) = self.now.moved::<K>(node, parent, rider)? else { return Ok(None) };
        let steps = steps_of::<K::Local>(self.world, node).map(|_| {
            // At an end where a pose cannot be inverted, the node stays as it is now.
            let end = |layer: &mut Layer| layer.moved::<K>(node, parent, rider).ok().flatten();
            let [previous, current] = self.ends.each_mut().map(|it| end(it).unwrap_or(local).local);
            Steps { previous, current }
        });
        let seat = rider.and_then(|rider| self.now.seat(node, parent, rider));
        Ok(Some(Move { local, rider, seat, steps }))
    }

    /// The rider that `node` is to be below `parent`. One that was carried goes on being so.
    fn rider(&mut self, node: Entity, parent: Option<Entity>) -> Result<Option<Rider>, NodeError> {
        let is_rider = self.world.get::<Rider>(node).is_some();
        if !(is_rider || self.boards || self.is_carried(node)?) {
            return Ok(None);
        }
        let Some(seat) = self.now.seat(node, parent, Rider::default()) else {
            return Ok(is_rider.then(Rider::default));
        };
        let carrier = seat.carrier(self.world.origin_position()).pose;
        let member = self.now.footings.0.member(node).ok_or(NodeError::Missing(node))?;
        let arm = self.now.footings.draft::<K>(&member)?.world().translation - carrier.translation;
        let offset =
            inverse(&carrier.matrix3).map(|carrier_from_world| excess(carrier_from_world * arm));
        Ok(Some(Rider { offset: offset.unwrap_or_default() }))
    }

    fn is_carried(&mut self, node: Entity) -> Result<bool, NodeError> {
        let read = |entity| {
            let member: Member<K> = self.now.footings.0.member(entity)?;
            Some((member.carrier.is_some(), member.parent.filter(|_| member.carrier.is_none())))
        };
        self.carried.value(Some(node), false, read, |above, &rides| Ok(above || rides))
    }
}

/// Writes what was planned. An observer of one write may despawn the node before the next.
pub(crate) fn apply<K: NodeKind>(node: &mut EntityWorldMut, planned: Move<K::Local>) {
    if let Some(steps) = planned.steps.filter(|_| !node.is_despawned()) {
        rebase(node, steps, planned.local.local);
    }
    write_to::<K>(node, planned.local);
    planned.rider.into_iter().for_each(|rider| set_rider(node, rider, planned.seat));
}
