//! Leaves a node where it is when its target is despawned.
//!
//! Bevy despawns a subtree from the top, so a target's ancestors are gone before it is. The poses are
//! therefore read when the top goes.

use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::lifecycle::{DespawnEvent, HookContext};
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_orrery_ecs::{Listener, Observers};

use super::{AttachedTo, Attachments};
use crate::edits::{AllKinds, Moves};
use crate::tree::{children_of, line};

/// The first attachment brings it.
#[derive(Resource)]
struct Orphans {
    observers: Observers,
    /// The releases that wait for a flush. More despawns can come before that, and must count on them.
    pending: EntityHashMap<Moves>,
}

/// What is about to be written to `node`, if its target has just been despawned.
pub(crate) fn pending_release(world: &World, node: Entity) -> Option<&Moves> {
    world.get_resource::<Orphans>()?.pending.get(&node)
}

/// The hook of [`Attachments`].
pub(super) fn watch_despawns(mut world: DeferredWorld, _: HookContext) {
    let is_watching = |world: &World| {
        let orphans = world.get_resource::<Orphans>();
        orphans.is_some_and(|it| it.observers.are_alive(world))
    };
    if !is_watching(&world) {
        world.commands().queue(move |world: &mut World| {
            if !is_watching(world) {
                let lists = [
                    world.register_component::<Children>(),
                    world.register_component::<Attachments>(),
                ];
                let observers = Observers::of::<Releaser>(world).on::<DespawnEvent>(lists).finish();
                world.insert_resource(Orphans { observers, pending: EntityHashMap::default() });
            }
        });
    }
}

#[derive(Component, Default)]
struct Releaser;

impl Listener<DespawnEvent> for Releaser {
    fn hear(mut world: DeferredWorld, &DespawnEvent { entity: top }: &DespawnEvent) {
        let is_gone = |link: &ChildOf| world.get_entity(link.parent()).is_err();
        if world.get(top).is_some_and(is_gone) {
            return;
        }
        for (node, planned) in plan_releases(&world, attached_below(&world, top)) {
            let Some(mut orphans) = world.get_resource_mut::<Orphans>() else { return };
            orphans.pending.insert(node, planned);
            world.commands().queue(move |world: &mut World| release(world, node));
        }
    }
}

/// The nodes that are attached to `top`, or to something that it owns.
fn attached_below(world: &World, top: Entity) -> Vec<Entity> {
    let (mut waiting, mut attached) = (vec![top], Vec::new());
    while let Some(entity) = waiting.pop() {
        attached.extend(world.get::<Attachments>(entity).into_iter().flat_map(|all| all.iter()));
        // Only a cycle leads back to the top.
        waiting.extend(children_of(world, entity).filter(|&child| child != top));
    }
    attached
}

/// Plans the releases of `waiting`, and of each attachment with which one would close a cycle.
fn plan_releases(world: &World, mut waiting: Vec<Entity>) -> Vec<(Entity, Moves)> {
    let owner = |node| world.get(node).map(ChildOf::parent);
    let (mut movers, mut released, mut plans) = (None, EntityHashSet::default(), Vec::new());
    while let Some(node) = waiting.pop() {
        let target = |node| {
            let is_released = released.contains(&node) || pending_release(world, node).is_some();
            world.get(node).map(AttachedTo::target).filter(|_| !is_released)
        };
        if target(node).is_none() {
            continue;
        }
        let leader = |it: Entity| world.get_entity(it).is_ok().then(|| target(it).or(owner(it)));
        let leaders = owner(node).and_then(|owner| line(owner, leader).ok()).unwrap_or_default();
        let followers = &leaders[..leaders.iter().position(|&it| it == node).unwrap_or(0)];
        if let Some(&closer) = followers.iter().find(|&&it| target(it).is_some()) {
            waiting.extend([node, closer]);
            continue;
        }
        released.insert(node);
        // One with no pose to keep is released by Bevy, with its local transform.
        let planned = movers.get_or_insert_with(|| AllKinds::new(world)).plan(node, owner(node));
        plans.extend(planned.map(|planned| (node, planned)));
    }
    plans
}

fn release(world: &mut World, node: Entity) {
    let planned = world.get_resource_mut::<Orphans>().and_then(|mut it| it.pending.remove(&node));
    if let Some((planned, mut node)) = planned.zip(world.get_entity_mut(node).ok()) {
        planned.apply(&mut node);
        if !node.is_despawned() {
            node.remove::<AttachedTo>();
        }
    }
}
