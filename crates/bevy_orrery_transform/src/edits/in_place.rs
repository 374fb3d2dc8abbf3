//! Keeps a node in place when it gets another parent or target: in what it shows, in its authored pose,
//! and at both ends of a fixed step.

use bevy_ecs::prelude::*;

use super::offset::excess;
use super::snapshot::{Moment, Snapshot};
use super::{Ancestry, Checked, write_to};
use crate::decomposed::inverse;
use crate::far::{Carrier, Carriers, FarLink, Rider};
use crate::interpolation::{Steps, set_steps, steps_of};
use crate::pose::{base_of, set_base};
use crate::spaces::{Member, Source};
use crate::tree::Descent;
use crate::{NodeError, NodeKind};

/// Where a node is to go.
#[derive(Clone, Copy)]
struct Destination {
    parent: Option<Entity>,
    rider: Option<Rider>,
}

/// The poses of one moment.
struct Layer<'w, K: NodeKind> {
    ancestry: Ancestry<Snapshot<'w>, K>,
    carriers: Carriers,
}

impl<'w, K: NodeKind> Layer<'w, K> {
    fn new(world: &'w World, moment: Moment) -> Self {
        Self { ancestry: Ancestry::new(Snapshot { world, moment }), carriers: Carriers::default() }
    }

    fn member(&mut self, node: Entity) -> Result<Member<K>, NodeError> {
        self.ancestry.member(node).ok_or(NodeError::Missing(node))
    }

    /// The carrier that `node` would have at its destination.
    fn carrier(&mut self, node: &Member<K>, to: Destination) -> Option<Carrier> {
        let (world, Destination { parent, rider }) = (self.ancestry.0, to);
        let is_no_node = |it| world.bare_member(it).is_some_and(|it: Member<K>| it.local.is_none());
        if !(K::HAS_OTHER && (rider.is_some() || node.has_other || parent.is_some_and(is_no_node)))
        {
            return None;
        }
        let read = |entity| Source::<K>::far_link(&world, entity);
        let own = FarLink { parent, rider, ..read(node.entity)? };
        self.carriers.of::<K>(&own, Source::<K>::origin(&world), read)
    }

    /// What keeps `node` in place. `local` stands in for its own transform.
    fn moved(
        &mut self,
        node: Entity,
        local: Option<K::Local>,
        to: Destination,
    ) -> Result<Option<Checked<K::Local>>, NodeError> {
        let mut member = self.member(node)?;
        member.local = local.or(member.local);
        let carrier = self.carrier(&member, to);
        self.ancestry.moved(&member, to.parent, carrier.as_ref())
    }
}

/// Plans changes of parent for nodes of the kind `K`.
pub(crate) struct Mover<'w, K: NodeKind> {
    world: &'w World,
    now: Layer<'w, K>,
    authored: Layer<'w, K>,
    ends: [Layer<'w, K>; 2],
    /// Whether an entity is on or below a node with a carrier.
    carried: Descent<bool>,
}

/// What to write to one node.
pub(crate) struct Move<K: NodeKind> {
    pub local: Checked<K::Local>,
    pub rider: Option<Rider>,
    /// The transform without what clips and constraints do.
    pub base: K::Local,
    pub steps: Option<Steps<K>>,
}

impl<'w, K: NodeKind> Mover<'w, K> {
    pub fn new(world: &'w World) -> Self {
        Self {
            world,
            now: Layer::new(world, Moment::Now),
            authored: Layer::new(world, Moment::Authored),
            ends: [Moment::Previous, Moment::Current].map(|end| Layer::new(world, end)),
            carried: Descent::default(),
        }
    }

    /// What keeps `node` in place once it follows `parent`. `None` if it does so already.
    pub fn plan(
        &mut self,
        node: Entity,
        parent: Option<Entity>,
    ) -> Result<Option<Move<K>>, NodeError> {
        let (world, rider) = (self.world, if K::RIDES { self.rider(node, parent)? } else { None });
        let to = Destination { parent, rider };
        let Some(local) = self.now.moved(node, None, to)? else { return Ok(None) };
        // At a moment when a pose cannot be inverted, the node stays as it is now.
        let moved = |layer: &mut Layer<K>, own| {
            layer.moved(node, Some(own), to).ok().flatten().unwrap_or(local).local
        };
        let steps = steps_of::<K>(world, node).map(|Steps { previous, current }| {
            let [before, after] = &mut self.ends;
            Steps { previous: moved(before, previous), current: moved(after, current) }
        });
        let base =
            world.get(node).and_then(|it| base_of(it, world.get(node), world.get_resource()));
        let layer = if steps.is_some() { &mut self.now } else { &mut self.authored };
        let base = base.map_or(local.local, |base| moved(layer, base));
        Ok(Some(Move { local, rider, base, steps }))
    }

    /// The rider that `node` is to be below `parent`. One that stayed put when the origin shifted goes
    /// on doing so, and one that is far from its carrier needs an offset.
    fn rider(&mut self, node: Entity, parent: Option<Entity>) -> Result<Option<Rider>, NodeError> {
        let member = self.now.member(node)?;
        let is_carried_there =
            self.now.carrier(&member, Destination { parent, rider: None }).is_some()
                || parent.map_or(Ok(false), |parent| self.is_carried(parent))?;
        if !(member.has_rider || is_carried_there || self.is_carried(node)?) {
            return Ok(None);
        }
        let as_rider = Destination { parent, rider: Some(Rider::default()) };
        let Some(carrier) = self.now.carrier(&member, as_rider).filter(|it| it.origin.is_some())
        else {
            return Ok(member.has_rider.then(Rider::default));
        };
        let carrier = carrier.pose();
        let arm = self.now.ancestry.draft(&member)?.world().translation - carrier.translation;
        let offset = inverse(&carrier.matrix3).map(|from_world| excess(from_world * arm));
        let rider = Rider { offset: offset.unwrap_or_default() };
        Ok((member.has_rider || !is_carried_there || rider != Rider::default()).then_some(rider))
    }

    fn is_carried(&mut self, node: Entity) -> Result<bool, NodeError> {
        if !self.world.contains_resource::<crate::far::Origin>() {
            return Ok(false);
        }
        let read = |entity| {
            let member: Member<K> = self.now.ancestry.member(entity)?;
            Some((member.carrier.is_some(), member.parent.filter(|_| member.carrier.is_none())))
        };
        self.carried.value(Some(node), false, read, |above, &is_carried| Ok(above || is_carried))
    }
}

impl<K: NodeKind> Move<K> {
    /// Writes what was planned. An observer of one write may despawn the node before the next.
    pub fn apply(self, node: &mut EntityWorldMut) {
        write_to::<K>(node, self.local);
        set_base(node, &self.base);
        if let Some(steps) = self.steps {
            let local = &self.local.local;
            let driven = (!node.is_despawned()).then(|| node.get()).flatten();
            set_steps(node, steps, base_of(local, driven, None).unwrap_or(*local));
        }
        self.rider.into_iter().for_each(|rider| rider.put_on(node));
    }
}
