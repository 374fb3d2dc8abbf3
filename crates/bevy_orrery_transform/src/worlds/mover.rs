//! Keeps a node in place when it gets another parent or target: across the bridge, and at both ends
//! of a fixed step.

use bevy_ecs::prelude::*;
use glam::{DAffine3, DVec3};

use super::Rider;
use super::interpolation::{Moment, Steps, rebase, steps_of};
use super::origin::{Ladder, Rung, Seats};
use crate::decomposed::inverse;
use crate::edits::{Checked, Footings, write_to};
use crate::spaces::{Member, Source};
use crate::tree::Descent;
use crate::{NodeError, NodeKind, Transform, Transform2d, Transform64};

/// The longest translation that a rider keeps in f32, which rounds it by less than 0.1 mm.
const NEAR: f64 = 2048.0;

/// A world as it is now, or with each interpolated node at one end of its step.
#[derive(Clone, Copy)]
struct At<'w>(&'w World, Option<Moment>);

impl At<'_> {
    fn rewind<K: NodeKind>(&self, member: &mut Member<K>) {
        let then = self.1.and_then(|moment| Some(steps_of(self.0, member.entity)?.at(moment)));
        member.local = then.or(member.local);
    }
}

impl Ladder for At<'_> {
    fn rung(&self, entity: Entity) -> Option<Rung> {
        let mut rung = self.0.rung(entity)?;
        self.rewind(&mut rung.double);
        Some(rung)
    }

    fn origin_position(&self) -> DVec3 {
        self.0.origin_position()
    }
}

impl<K: NodeKind> Source<K> for At<'_> {
    fn member(&self, entity: Entity) -> Option<Member<K>> {
        let found = self.0.get_entity(entity).ok()?;
        let mut member = Member::of(found);
        self.rewind(&mut member);
        member.carrier =
            (K::RIDES && found.contains::<Rider>()).then(|| self.carrier(entity)).flatten();
        Some(member)
    }
}

/// The poses of one moment.
struct Layer<'w> {
    footings: Footings<At<'w>>,
    seats: Seats,
}

impl Layer<'_> {
    /// What `node` would ride on below `parent`, with this offset.
    fn carrier(&mut self, node: Entity, parent: Option<Entity>, offset: DVec3) -> Option<DAffine3> {
        let at = self.footings.0;
        let seat = self.seats.below(parent, &at.rung(node)?, |entity| at.rung(entity))?;
        Some(seat.moved(offset).relative_to(at.origin_position()))
    }

    fn moved<K: NodeKind>(
        &mut self,
        node: Entity,
        parent: Option<Entity>,
        rider: Option<Rider>,
    ) -> Result<Option<Checked<K::Local>>, NodeError> {
        let member = self.footings.0.member(node).ok_or(NodeError::Missing(node))?;
        let carrier = rider.and_then(|rider| self.carrier(node, parent, rider.offset));
        self.footings.moved::<K>(&member, parent, carrier.as_ref())
    }
}

/// Plans changes of parent for nodes of the kind `K`.
pub(crate) struct Mover<'w, K> {
    world: &'w World,
    now: Layer<'w>,
    previous: Layer<'w>,
    current: Layer<'w>,
    /// Whether an entity is on or below a node that rides.
    carried: Descent<bool>,
    kind: std::marker::PhantomData<K>,
}

/// What to write to one node.
pub(crate) struct Move<L: Component> {
    local: Checked<L>,
    rider: Option<Rider>,
    steps: Option<Steps<L>>,
}

impl<'w, K: NodeKind> Mover<'w, K> {
    pub fn new(world: &'w World) -> Self {
        let [now, previous, current] =
            [None, Some(Moment::Previous), Some(Moment::Current)].map(|moment| Layer {
                footings: Footings::new(At(world, moment)),
                seats: Seats::default(),
            });
        Self {
            world,
            now,
            previous,
            current,
            carried: Descent::default(),
            kind: Default::default(),
        }
    }

    /// What keeps `node` in place once it follows `parent`. `None` if it does so already.
    pub fn plan(
        &mut self,
        node: Entity,
        parent: Option<Entity>,
    ) -> Result<Option<Move<K::Local>>, NodeError> {
        let may_ride = K::RIDES && self.world.component_id::<Rider>().is_some();
        let rider = if may_ride { self.rider(node, parent)? } else { None };
        let Some(local) = self.now.moved::<K>(node, parent, rider)? else { return Ok(None) };
        let steps = steps_of::<K::Local>(self.world, node).map(|_| {
            // At an end where a pose cannot be inverted, the node stays as it is now.
            let [previous, current] = [&mut self.previous, &mut self.current].map(|layer| {
                layer.moved::<K>(node, parent, rider).ok().flatten().unwrap_or(local).local
            });
            Steps { previous, current }
        });
        Ok(Some(Move { local, rider, steps }))
    }

    /// The rider that `node` is to be below `parent`. One that was carried goes on being so.
    fn rider(&mut self, node: Entity, parent: Option<Entity>) -> Result<Option<Rider>, NodeError> {
        let is_rider = self.world.get::<Rider>(node).is_some();
        if !is_rider && (!self.is_carried(Some(node))? || self.is_carried(parent)?) {
            return Ok(None);
        }
        let Some(carrier) = self.now.carrier(node, parent, DVec3::ZERO) else { return Ok(None) };
        let member = self.now.footings.0.member(node).ok_or(NodeError::Missing(node))?;
        let arm = self.now.footings.draft::<K>(&member)?.world().translation - carrier.translation;
        let offset = inverse(&carrier.matrix3).map(|carrier_from_world| carrier_from_world * arm);
        let offset = offset.filter(|offset| offset.abs().max_element() > NEAR);
        Ok(Some(Rider { offset: offset.unwrap_or_default() }))
    }

    fn is_carried(&mut self, entity: Option<Entity>) -> Result<bool, NodeError> {
        let read = |entity| {
            let member: Member<K> = self.now.footings.0.member(entity)?;
            Some((member.carrier.is_some(), member.parent.filter(|_| member.carrier.is_none())))
        };
        self.carried.value(entity, false, read, |above, &rides| Ok(above || rides))
    }
}

/// Writes what was planned. An observer of one write may despawn the node before the next.
pub(crate) fn apply<K: NodeKind>(node: &mut EntityWorldMut, planned: Move<K::Local>) {
    if node.is_despawned() {
        return;
    }
    planned.steps.into_iter().for_each(|steps| rebase(node, steps, planned.local.local));
    write_to::<K>(node, planned.local);
    if let Some(rider) = planned.rider.filter(|it| !node.is_despawned() && node.get() != Some(it)) {
        node.insert(rider);
    }
}

/// Plans changes of target, which concern each kind of transform that a node has.
pub(super) struct AllKinds<'w>(
    Mover<'w, Transform>,
    Mover<'w, Transform64>,
    Mover<'w, Transform2d>,
);

/// What to write to one node, for each kind.
pub(super) struct Moves(
    Option<Move<Transform>>,
    Option<Move<Transform64>>,
    Option<Move<Transform2d>>,
);

impl<'w> AllKinds<'w> {
    pub fn new(world: &'w World) -> Self {
        Self(Mover::new(world), Mover::new(world), Mover::new(world))
    }

    pub fn plan(&mut self, node: Entity, parent: Option<Entity>) -> Result<Moves, NodeError> {
        let it = self.0.world.get_entity(node).map_err(|_| NodeError::Missing(node))?;
        let (is_double, is_planar) = (it.contains::<Transform64>(), it.contains::<Transform2d>());
        let is_single = match is_double || is_planar {
            // One that rides on its own f64 pose stays with that.
            true => it.contains::<Transform>() && !(is_double && it.contains::<Rider>()),
            // A folder is refused as one.
            false => true,
        };
        Ok(Moves(
            if is_single { self.0.plan(node, parent)? } else { None },
            if is_double { self.1.plan(node, parent)? } else { None },
            if is_planar { self.2.plan(node, parent)? } else { None },
        ))
    }
}

impl Moves {
    pub fn apply(self, node: &mut EntityWorldMut) {
        self.0.into_iter().for_each(|planned| apply::<Transform>(node, planned));
        self.1.into_iter().for_each(|planned| apply::<Transform64>(node, planned));
        self.2.into_iter().for_each(|planned| apply::<Transform2d>(node, planned));
    }
}
