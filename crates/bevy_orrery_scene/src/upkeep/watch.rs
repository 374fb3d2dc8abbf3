//! The observers that follow lights, uses, shared roots and `Visibility`.
//!
//! Hooks would be simpler, but a component has room for one of each kind, and those that are free
//! on these are the program's to set.

use bevy_ecs::lifecycle::{DiscardEvent, InsertEvent, RemoveEvent};
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_orrery_propagate::internals::{Listener, listen};
use bevy_orrery_transform::internals::{OwnSpace, Unfiltered};

use super::Journal;
use crate::graph::Users;
use crate::switch::Lod;
use crate::{Light, Shape, SharedRoot, Strokes, Use, Visibility};

/// The pass writes only entities with a `Visibility`, so those that need its result get one back.
type LacksVisibility = (
    Or<(With<Shape>, With<Strokes>, With<Light>, With<Use>, With<Lod>, With<SharedRoot>)>,
    Without<Visibility>,
    Unfiltered,
);
type WasShared = (With<OwnSpace>, Without<SharedRoot>, Unfiltered);

/// Makes sure that the journal and its observers are there. They are entities, which a program that
/// despawns everything takes along.
pub(crate) fn watch(world: &mut World) {
    if world.get_resource::<Journal>().is_some_and(|it| it.is_watched(world.entities())) {
        return;
    }
    for old in matching::<With<Watcher>>(world) {
        world.despawn(old);
    }
    let (light, visibility) =
        (world.register_component::<Light>(), world.register_component::<Visibility>());
    let (root, used) =
        (world.register_component::<SharedRoot>(), world.register_component::<Use>());
    let observers = vec![
        listen::<RemoveEvent, _>(world, Watcher, [light, visibility, root]),
        listen::<InsertEvent, _>(world, Watcher, [root, used]),
        listen::<DiscardEvent, _>(world, Watcher, [used]),
    ];
    world.insert_resource(Journal::new(observers));
    // Catches up with what no observer saw.
    world.remove_resource::<Users>();
    for node in [matching::<LacksVisibility>(world), matching::<WasShared>(world)].concat() {
        mend(world, node);
    }
}

fn matching<F: bevy_ecs::query::QueryFilter>(world: &mut World) -> Vec<Entity> {
    world.query_filtered::<Entity, F>().iter(world).collect()
}

/// Gives `node` its `Visibility` back, and ends its own space, if it is as those filters say.
fn mend(world: &mut World, node: Entity) {
    let Ok(mut node) = world.get_entity_mut(node) else { return };
    let is_shared = node.contains::<SharedRoot>();
    let is_item = node.contains::<Shape>()
        || node.contains::<Strokes>()
        || node.contains::<Light>()
        || node.contains::<Use>()
        || node.contains::<Lod>();
    if !is_shared {
        node.remove::<OwnSpace>();
    }
    if (is_item || is_shared) && !node.is_despawned() {
        node.insert_if_new(Visibility::Inherited);
    }
}

/// It is not told which component an event is about. To hear of one too often does no harm.
#[derive(Component)]
struct Watcher;

impl Listener<RemoveEvent> for Watcher {
    fn hear(mut world: DeferredWorld, &RemoveEvent { entity }: &RemoveEvent) {
        note_sharing(&mut world, entity);
        if let Some(mut journal) = world.get_resource_mut::<Journal>() {
            journal.note_removal(entity);
        }
        world.commands().queue(move |world: &mut World| mend(world, entity));
    }
}

impl Listener<InsertEvent> for Watcher {
    fn hear(mut world: DeferredWorld, &InsertEvent { entity }: &InsertEvent) {
        note_sharing(&mut world, entity);
        Users::note(&mut world, entity);
    }
}

impl Listener<DiscardEvent> for Watcher {
    fn hear(mut world: DeferredWorld, &DiscardEvent { entity }: &DiscardEvent) {
        Users::forget(&mut world, entity);
    }
}

fn note_sharing(world: &mut DeferredWorld, entity: Entity) {
    if world.get::<SharedRoot>(entity).is_some()
        && let Some(mut journal) = world.get_resource_mut::<Journal>()
    {
        journal.reshared = true;
    }
}
