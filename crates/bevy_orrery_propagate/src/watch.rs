//! Installs an engine in a world, with the observers that fill its journal.

use std::fmt::Write;
use std::marker::PhantomData;

use bevy_ecs::change_detection::CheckChangeTicks;
use bevy_ecs::lifecycle::{AddEvent, DiscardEvent, RemoveEvent};
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;

use crate::enable::{Enabling, disabling_ids};
use crate::engine::Engine;
use crate::raw::{Listener, listen};
use crate::rule::{Ids, Propagate};

/// The most nodes that the warning about a cycle names.
const NAMED_IN_WARNING: usize = 32;

/// Makes sure that the engine of `P` and its observers are there. Both are entities, which a
/// program that despawns everything takes along.
pub(crate) fn install<P: Propagate>(world: &mut World) {
    match world.get_resource::<Engine<P>>().filter(|e| e.world == world.id()) {
        Some(engine) if engine.is_watching(world.entities(), world.archetypes()) => {}
        Some(_) => watch_edits::<P>(world),
        None => {
            let engine = Engine::<P>::new(Ids::register::<P>(world), world.id());
            world.insert_resource(engine);
            watch_edits::<P>(world);
        }
    }
    // A program can name more disabling components at any time.
    let disabling = disabling_ids(world).count();
    let enabling = world.resource::<Engine<P>>().enabling;
    if !enabling
        .is_some_and(|(it, count)| count == disabling && world.get::<Observer>(it).is_some())
    {
        despawn_all::<Enabling<P>>(world);
        let ids: Vec<_> = disabling_ids(world).collect();
        let observer = listen::<RemoveEvent, _>(world, Enabling::<P>(PhantomData), ids);
        world.resource_mut::<Engine<P>>().enabling = Some((observer, disabling));
    }
}

fn watch_edits<P: Propagate>(world: &mut World) {
    despawn_all::<Watcher<P>>(world);
    let ids = world.resource::<Engine<P>>().ids.clone();
    let watcher = || Watcher::<P>(PhantomData);
    // Each kind of event that a spawn triggers slows it, so it triggers one. A discard is a
    // replacement or a removal. An input that replaces another needs no entry: its tick tells.
    let (discarded, removed) =
        if P::KEEPS_INSERTED_GLOBAL { (None, Some(ids.global)) } else { (Some(ids.global), None) };
    let observers = [
        listen::<AddEvent, _>(
            world,
            watcher(),
            ids.inputs().chain(ids.links()).chain([ids.global]),
        ),
        listen::<DiscardEvent, _>(world, watcher(), discarded.into_iter().chain(ids.links())),
        listen::<RemoveEvent, _>(world, watcher(), ids.inputs().chain(removed)),
        listen::<CheckChangeTicks, _>(world, watcher(), []),
    ];
    let marker = world.register_component::<Observer>();
    let mut engine = world.resource_mut::<Engine<P>>();
    (engine.observers, engine.observer_id) = (observers.into(), Some(marker));
    restart::<P>(world);
}

fn despawn_all<Marker: Component>(world: &mut World) {
    let old: Vec<_> = world.query_filtered::<Entity, With<Marker>>().iter(world).collect();
    old.into_iter().for_each(|observer| _ = world.try_despawn(observer));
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
                    engine.patch.journal.note(event.entity.index());
                }
            }
        }
    )*};
}

note_each!(AddEvent, DiscardEvent, RemoveEvent);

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
    if world.resource::<Engine<P>>().patch.cyclic.is_empty() {
        return;
    }
    let cyclic = std::mem::take(&mut world.resource_mut::<Engine<P>>().patch.cyclic);
    let mut names = String::new();
    for &index in cyclic.iter().take(NAMED_IN_WARNING) {
        let entity = world.entities().resolve_from_index(index);
        let _ = match world.get::<Name>(entity) {
            Some(name) => write!(names, " {:?} ({entity})", name.as_str()),
            None => write!(names, " {entity}"),
        };
    }
    if cyclic.len() > NAMED_IN_WARNING {
        let _ = write!(names, " and {} more", cyclic.len() - NAMED_IN_WARNING);
    }
    log::warn!(
        "these nodes are on or below a cycle of {} links, and keep their last {} until it is broken:{names}",
        std::any::type_name::<P::Link>(),
        std::any::type_name::<P::Global>(),
    );
}
