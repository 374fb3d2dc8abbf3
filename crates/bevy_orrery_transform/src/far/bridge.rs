//! Keeps the carriers that a pass needs, and brings them up to date ahead of it.

use std::marker::PhantomData;

use bevy_ecs::archetype::Archetypes;
use bevy_ecs::entity::Entities;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_orrery_ecs::{Unfiltered, Watched, for_each_changed, run_kept};
use bevy_orrery_propagate::Modifiers;
use fixedbitset::FixedBitSet;
use glam::DVec3;

use super::watch::{Watching, keep_watching};
use super::{Carrier, Carriers};
use crate::attach::Attachments;
use crate::kinds::global_below;
use crate::spaces::{Links, Source};
use crate::{Inherit, NodeKind, PoseModifiers, Shear, Transform, Transform64};

/// The modifier that hands a node's carrier to the pass of `K`. Each node that may have a carrier has one.
#[derive(Component)]
#[component(clone_behavior = Ignore, summary_tick)]
pub struct Bridge<K: NodeKind>(Option<Carrier>, PhantomData<K>);

impl<K: NodeKind> Default for Bridge<K> {
    fn default() -> Self {
        Self(None, PhantomData)
    }
}

impl<K: NodeKind> Bridge<K> {
    /// The pose that a pass gives the node, if it has a carrier. Out of line, so that nodes with other
    /// modifiers do not pay for its stack frame.
    #[inline(never)]
    pub(crate) fn global(&self, local: &K::Local, all: Modifiers) -> Option<K::Global> {
        let carrier = self.0.as_ref()?;
        let modifiers =
            if carrier.is_own { PoseModifiers::NONE } else { PoseModifiers::in_pass(all) };
        Some(global_below::<K>(&carrier.pose(), local, &modifiers))
    }
}

/// What is known of the bridges of `K`. Its change tick is when they were last brought up to date.
///
/// Each bridge with an old carrier is in `stale`, or lies below one of those by way of `read` entities.
#[derive(Resource)]
pub struct Bridges<K: NodeKind> {
    /// By index, the entities that carriers were worked out from, and that have not changed since.
    read: FixedBitSet,
    stale: Vec<Entity>,
    /// Whether any carrier has depended on a `Transform`.
    reads_singles: bool,
    /// The one that the bridges have.
    origin: DVec3,
    /// These two are kept for their memory.
    carriers: Carriers,
    found: Vec<(Entity, Option<Carrier>)>,
    kind: PhantomData<K>,
}

impl<K: NodeKind> Default for Bridges<K> {
    fn default() -> Self {
        Self {
            read: FixedBitSet::new(),
            stale: Vec::new(),
            reads_singles: false,
            origin: DVec3::ZERO,
            carriers: Carriers::default(),
            found: Vec::new(),
            kind: PhantomData,
        }
    }
}

impl<K: NodeKind> Bridges<K> {
    pub(super) fn note_change(&mut self, entity: Entity) {
        if self.read.contains(entity.index_u32() as usize) {
            self.read.remove(entity.index_u32() as usize);
            self.stale.push(entity);
        }
    }

    pub(super) fn note_bridge(&mut self, node: Entity) {
        self.read.grow_and_insert(node.index_u32() as usize);
        self.note_change(node);
    }
}

type Below<K> = (Option<&'static Children>, Option<&'static Attachments>, Has<Bridge<K>>);

/// What it takes to bring the bridges of `K` up to date.
#[derive(SystemParam)]
pub struct Carrying<'w, 's, K: NodeKind> {
    state: If<ResMut<'w, Bridges<K>>>,
    bridges: Query<'w, 's, (Entity, &'static mut Bridge<K>), Unfiltered>,
    watching: (Option<Res<'w, Watching>>, &'w Entities, &'w Archetypes),
    locals: (Watched<'w, 's, Transform64>, Watched<'w, 's, Transform>),
    modifiers: (Watched<'w, 's, Shear>, Watched<'w, 's, Inherit>),
    below: Query<'w, 's, Below<K>, Unfiltered>,
    links: Links<'w, 's, K, &'static <K as bevy_orrery_propagate::Propagate>::Local>,
    commands: Commands<'w, 's>,
}

/// The system that tells the f32 pass where the f64 nodes are that its nodes follow.
///
/// Each pass starts with it. Run it earlier to take that work out of a pass. Its cost follows what
/// has moved.
pub fn carry_riders(carrying: Carrying<Transform>) {
    carry(carrying);
}

pub(crate) fn carry<K: NodeKind>(carrying: Carrying<K>) {
    let Carrying { mut state, mut bridges, locals, modifiers, below, links, .. } = carrying;
    let ((watching, entities, archetypes), mut commands) = (carrying.watching, carrying.commands);
    // All copies of this system share one record of what is done.
    let (since, state) = (Some(state.last_changed()), &mut **state);
    if !watching.is_some_and(|it| it.observers.are_among(entities, archetypes)) {
        bridges.iter().for_each(|(node, _)| state.note_bridge(node));
        commands.queue(keep_watching);
    }
    if !bridges.is_empty() {
        for_each_changed(&locals.0, since, |node, _| state.note_change(node));
        for_each_changed(&modifiers.0, since, |node, _| state.note_change(node));
        for_each_changed(&modifiers.1, since, |node, _| state.note_change(node));
        if state.reads_singles {
            for_each_changed(&locals.1, since, |node, _| state.note_change(node));
        }
    }
    while let Some(top) = state.stale.pop() {
        let Ok((children, attached, has_bridge)) = below.get(top) else { continue };
        children.into_iter().flatten().for_each(|&child| state.note_change(child));
        attached.into_iter().flat_map(|all| all.iter()).for_each(|node| state.note_change(node));
        state.found.extend(has_bridge.then_some((top, None)));
    }

    let Bridges { read, reads_singles, origin, carriers, found, .. } = state;
    let has_shifted = std::mem::replace(origin, links.origin()) != *origin;
    let mut read = |entity: Entity| {
        read.grow_and_insert(entity.index_u32() as usize);
        links.far_link(entity)
    };
    for (node, carrier) in found.iter_mut() {
        *carrier = read(*node).and_then(|own| carriers.of::<K>(&own, *origin, &mut read));
        *reads_singles |= carrier.is_some_and(|it| it.reads_singles);
    }
    carriers.clear();
    for (node, carrier) in found.drain(..) {
        if let Some((_, mut bridge)) = bridges.get_mut(node).ok().filter(|it| it.1.0 != carrier) {
            bridge.0 = carrier;
        }
    }
    if has_shifted {
        for (_, mut bridge) in &mut bridges {
            if bridge.0.as_ref().is_some_and(|carrier| carrier.origin.is_some()) {
                bridge.0.iter_mut().for_each(|carrier| carrier.origin = Some(*origin));
            }
        }
    }
}

/// Brings the bridges of `K` up to date, with no schedule.
pub(crate) fn carry_unscheduled<K: NodeKind>(world: &mut World) {
    if world.contains_resource::<Bridges<K>>() {
        keep_watching(world);
        run_kept(world, carry::<K>);
    }
}
