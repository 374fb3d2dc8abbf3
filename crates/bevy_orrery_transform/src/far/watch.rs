//! Gives a bridge to each node that may have a carrier, and notes what change ticks do not tell.
//!
//! None of it is there until the world has a `Transform64` or a `Rider`.

use bevy_ecs::lifecycle::{AddEvent, HookContext, InsertEvent, RemoveEvent};
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_orrery_ecs::{Lifecycle, Listener, Observers, Unfiltered};

use super::bridge::Bridges;
use super::{Bridge, Origin, Rider};
use crate::attach::{AttachedTo, Attachments};
use crate::edits::OwnSpace;
use crate::spaces::transform_parent;
use crate::{Inherit, NodeKind, Shear, Transform, Transform64};

#[derive(Resource)]
pub struct Watching {
    pub(super) observers: Observers,
}

fn is_watching(world: &World) -> bool {
    world.get_resource::<Watching>().is_some_and(|it| it.observers.are_alive(world))
}

/// The hook of `Transform64` and `Rider`.
pub(crate) fn watch_hook(mut world: DeferredWorld, _: HookContext) {
    if !is_watching(&world) {
        world.commands().queue(keep_watching);
    }
}

/// Makes sure that the observers are there. If they were not, it looks at all nodes.
pub(crate) fn keep_watching(world: &mut World) {
    if is_watching(world) {
        return;
    }
    let links = [world.register_component::<ChildOf>(), world.register_component::<AttachedTo>()];
    let locals =
        [world.register_component::<Transform>(), world.register_component::<Transform64>()];
    let rider = world.register_component::<Rider>();
    let modifiers = [
        world.register_component::<Shear>(),
        world.register_component::<Inherit>(),
        world.register_component::<OwnSpace>(),
    ];
    let observers = Observers::of::<Watcher>(world)
        .on::<AddEvent>(locals.into_iter().chain(modifiers))
        .on::<InsertEvent>(links.into_iter().chain([rider]))
        .on::<RemoveEvent>(locals.into_iter().chain(links).chain([rider]).chain(modifiers))
        .finish();
    world.insert_resource(Watching { observers });
    world.init_resource::<Origin>();
    world.insert_resource(Bridges::<Transform>::default());
    world.insert_resource(Bridges::<Transform64>::default());
    type IsNode = (Or<(With<Transform>, With<Transform64>)>, Unfiltered);
    for node in world.query_filtered::<Entity, IsNode>().iter(world).collect::<Vec<_>>() {
        mend_bridges(world, node);
    }
}

/// Whether `node` may have a carrier among the nodes of `K`. It looks no further than the parent.
fn needs_bridge<K: NodeKind>(world: &World, node: EntityRef) -> bool {
    let parent = || transform_parent::<K>(node).and_then(|it| world.get_entity(it).ok());
    node.contains::<K::Local>()
        && (K::RIDES && (node.contains::<Rider>() || node.contains::<Transform64>())
            || parent().is_some_and(|parent| !parent.contains::<K::Local>()))
}

fn has_wrong_bridge<K: NodeKind>(world: &World, node: EntityRef) -> bool {
    needs_bridge::<K>(world, node) != node.contains::<Bridge<K>>()
}

fn mend_bridges(world: &mut World, node: Entity) {
    mend_bridge::<Transform>(world, node);
    mend_bridge::<Transform64>(world, node);
}

fn mend_bridge<K: NodeKind>(world: &mut World, node: Entity) {
    let Ok(entity) = world.get_entity(node) else { return };
    match (needs_bridge::<K>(world, entity), entity.contains::<Bridge<K>>()) {
        (false, false) => {}
        (false, true) => _ = world.entity_mut(node).remove::<Bridge<K>>(),
        (true, _) => {
            world.entity_mut(node).insert_if_new(Bridge::<K>::default());
            edit_bridges::<K>(&mut world.into(), |bridges| bridges.note_bridge(node));
        }
    }
}

/// The change tick of the resource means something else, so it is left alone.
fn edit_bridges<K: NodeKind>(world: &mut DeferredWorld, edit: impl FnOnce(&mut Bridges<K>)) {
    if let Some(mut bridges) = world.get_resource_mut::<Bridges<K>>() {
        edit(bridges.bypass_change_detection());
    }
}

#[derive(Component, Default)]
struct Watcher;

impl<E: Lifecycle> Listener<E> for Watcher {
    fn hear(mut world: DeferredWorld, event: &E) {
        let entity = event.entity();
        edit_bridges::<Transform>(&mut world, |bridges| bridges.note_change(entity));
        edit_bridges::<Transform64>(&mut world, |bridges| bridges.note_change(entity));
        let Ok(node) = world.get_entity(entity) else { return };
        // What a removal leaves is not to be seen yet. A change of kind matters to the followers too.
        let is_due = E::IS_REMOVAL
            || E::IS_ADDITION && (node.contains::<Children>() || node.contains::<Attachments>())
            || has_wrong_bridge::<Transform>(&world, node)
            || has_wrong_bridge::<Transform64>(&world, node);
        if is_due {
            world.commands().queue(move |world: &mut World| mend_around(world, entity));
        }
    }
}

/// Mends the bridges of `entity`, and of those that follow it.
fn mend_around(world: &mut World, entity: Entity) {
    let Ok(node) = world.get_entity(entity) else { return };
    let children = node.get::<Children>().into_iter().flat_map(|all| all.iter());
    let attached = node.get::<Attachments>().into_iter().flat_map(|all| all.iter());
    let is_wrong = |&it: &Entity| {
        world.get_entity(it).is_ok_and(|it| {
            has_wrong_bridge::<Transform>(world, it) || has_wrong_bridge::<Transform64>(world, it)
        })
    };
    let wrong: Vec<_> = children.chain(attached).chain([entity]).filter(is_wrong).collect();
    wrong.into_iter().for_each(|node| mend_bridges(world, node));
}
