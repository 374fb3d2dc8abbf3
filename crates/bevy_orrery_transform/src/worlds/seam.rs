//! All that passes, reads and edits ask of this module. `no_worlds.rs` answers in its absence.

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_orrery_propagate::{ModifierSet, Modifiers};

pub(crate) use super::mover::{Mover, apply};
pub(crate) use super::offset::{clear_offset, take_excess, with_offset};
pub(crate) use super::origin::before_unscheduled_pass;
use super::origin::{Bridge, Ladder};
use super::{AttachedTo, Attachments, Rider};
use crate::kinds::global_below;
use crate::spaces::Carrier;
use crate::{NodeKind, PoseModifiers, Walks};

/// The components behind [`from_data`], for a query.
pub(crate) type Data<'a> = (Option<&'a AttachedTo>, Option<&'a Bridge>);

/// Tells the pass of `K` of attachments and riders.
pub(crate) fn register<K: NodeKind>(set: &mut ModifierSet) {
    set.override_link::<AttachedTo>();
    if K::RIDES {
        set.add::<Bridge>();
    }
}

/// The pose that a pass gives a node, if it rides.
#[inline]
pub(crate) fn carried_global<K: NodeKind>(
    local: &K::Local,
    modifiers: Modifiers,
) -> Option<K::Global> {
    let bridge = if K::RIDES { modifiers.get::<Bridge>()? } else { return None };
    across::<K>(bridge, local, modifiers)
}

/// Out of line, so that nodes with other modifiers do not pay for its stack frame.
#[inline(never)]
fn across<K: NodeKind>(bridge: &Bridge, local: &K::Local, all: Modifiers) -> Option<K::Global> {
    let Carrier { pose, is_own } = bridge.carrier()?;
    let modifiers = if is_own { PoseModifiers::NONE } else { PoseModifiers::in_pass(all) };
    Some(global_below::<K>(&pose, local, &modifiers))
}

/// What `entity` is attached to.
pub(crate) fn target<K: NodeKind>(entity: EntityRef) -> Option<Entity> {
    if K::MODIFIERS { entity.get().map(AttachedTo::target) } else { None }
}

/// The pose that `entity` rides on now.
pub(crate) fn carrier<K: NodeKind>(world: &World, entity: EntityRef) -> Option<Box<Carrier>> {
    (K::RIDES && entity.contains::<Rider>()).then(|| world.carrier(entity.id()))?
}

/// What an entity is attached to, and the pose that it rode on when riders were last carried.
pub(crate) fn from_data<K: NodeKind>(
    (attached, bridge): Data,
) -> (Option<Entity>, Option<Box<Carrier>>) {
    let target = attached.filter(|_| K::MODIFIERS).map(AttachedTo::target);
    (target, bridge.filter(|_| K::RIDES).and_then(Bridge::carrier).map(Box::new))
}

/// Whether the pose of `entity` may count from something other than its parent's.
pub(crate) fn stands_apart(entity: EntityRef) -> bool {
    entity.contains::<AttachedTo>() || entity.contains::<Rider>()
}

/// An attached node that is in the subtree of `top` while its target is not, or the other way round.
pub fn attachment_across(world: &World, top: Entity) -> Option<Entity> {
    let has_an_end = |&entity: &Entity| {
        world.get::<AttachedTo>(entity).is_some() || world.get::<Attachments>(entity).is_some()
    };
    let ends: Vec<_> = world.depth_first(top).ok()?.filter(has_an_end).collect();
    let inside: EntityHashSet = ends.iter().copied().collect();
    ends.into_iter().find_map(|end| {
        let leads_out = world.get::<AttachedTo>(end).is_some_and(|to| !inside.contains(&to.0));
        let mut attached = world.get::<Attachments>(end).into_iter().flat_map(|all| all.iter());
        leads_out.then_some(end).or_else(|| attached.find(|node| !inside.contains(node)))
    })
}
