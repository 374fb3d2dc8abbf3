//! Installs an engine in a world, with the observers that fill its journal.

use std::fmt::Write;
use std::marker::PhantomData;

use bevy_ecs::change_detection::CheckChangeTicks;
use bevy_ecs::lifecycle::{AddEvent, InsertEvent, RemoveEvent};
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;

use crate::engine::Engine;
use crate::raw::{Listener, entity_at, listen};
use crate::rule::{Ids, Propagate};

/// The most nodes that the warning about a cycle names.
const NAMED_IN_WARNING: usize = 32;

/// Makes sure that the engine of `P` and its observers are there. Both are entities, which a
/// program that despawns everything takes along.
pub(crate) fn install<P: Propagate>(world: &mut World) {
    match world.get_resource::<Engine<P>>().filter(|e| e.world == world.id()) {
        Some(engine) if engine.is_watching(world.entities(), world.archetypes()) => return,
        Some(_) => {}
        None => {
            let engine = Engine::<P>::new(Ids::register::<P>(world), world.id());
            world.insert_resource(engine);
        }
    }
    let old: Vec<_> = world.query_filtered::<Entity, With<Watcher<P>>>().iter(world).collect();
    old.into_iter().for_each(|observer| _ = world.try_despawn(observer));
    let ids = world.resource::<Engine<P>>().ids.clone();
    let linked = || [ids.link, ids.global].into_iter().chain(ids.modifiers());
    let watcher = || Watcher::<P>(PhantomData);
    let observers = [
        // A local that replaces another needs no entry: its change tick tells.
        listen::<AddEvent, _>(world, watcher(), [ids.local]),
        listen::<InsertEvent, _>(world, watcher(), linked()),
        listen::<RemoveEvent, _>(world, watcher(), linked().chain([ids.local])),
        listen::<CheckChangeTicks, _>(world, watcher(), []),
    ];
    let marker = world.register_component::<Observer>();
    let mut engine = world.resource_mut::<Engine<P>>();
    (engine.observers, engine.observer_id) = (observers.into(), Some(marker));
    restart::<P>(world);
}

/// Makes the next pass forget all and read the world anew.
pub(crate) fn restart<P: Propagate>(world: &mut World) {
    world.resource_mut::<Engine<P>>().last_run = None;
}

/// Marks the observers of the engine of `P`.
#[derive(Component)]
struct Watcher<P: Propagate>(PhantomData<fn() -> P>);

macro_rules! note_each {
    ($($event:ty),*) => {$(
        impl<P: Propagate> Listener<$event> for Watcher<P> {
            fn hear(mut world: DeferredWorld, event: &$event) {
                if let Some(mut engine) = world.get_resource_mut::<Engine<P>>() {
                    engine.records.journal.note(event.entity.index_u32());
                }
            }
        }
    )*};
}

note_each!(AddEvent, InsertEvent, RemoveEvent);

/// After so long without a pass, ticks no longer tell what changed since the last one.
impl<P: Propagate> Listener<CheckChangeTicks> for Watcher<P> {
    fn hear(mut world: DeferredWorld, check: &CheckChangeTicks) {
        if let Some(mut engine) = world.get_resource_mut::<Engine<P>>() {
            engine.last_run.take_if(|tick| tick.check_tick(*check));
        }
    }
}

/// What follows a pass and needs the whole world: recovery, and the warning about cycles.
pub(crate) fn after_pass<P: Propagate>(world: &mut World) {
    install::<P>(world);
    if world.resource::<Engine<P>>().records.stranded.is_empty() {
        return;
    }
    let stranded = std::mem::take(&mut world.resource_mut::<Engine<P>>().records.stranded);
    let mut names = String::new();
    for &index in stranded.iter().take(NAMED_IN_WARNING) {
        let entity = entity_at(world.entities(), index);
        let _ = match world.get::<Name>(entity) {
            Some(name) => write!(names, " {:?} ({entity})", name.as_str()),
            None => write!(names, " {entity}"),
        };
    }
    if stranded.len() > NAMED_IN_WARNING {
        let _ = write!(names, " and {} more", stranded.len() - NAMED_IN_WARNING);
    }
    log::warn!(
        "these nodes are on or below a cycle of {} links, and keep their last {} until it is broken:{names}",
        std::any::type_name::<P::Link>(),
        std::any::type_name::<P::Global>(),
    );
}
