//! Installs an engine in a world, with the observers that fill its journal.

use std::fmt::Write;
use std::marker::PhantomData;

use bevy_ecs::change_detection::CheckChangeTicks;
use bevy_ecs::lifecycle::{AddEvent, DiscardEvent, RemoveEvent};
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;

use bevy_orrery_ecs::{Listener, Observers};

use crate::enable::{Enabling, disabling_ids};
use crate::engine::Engine;
use crate::hearing::Interest;

use crate::rule::{Ids, Propagate};

/// The most nodes that the warning about a cycle names.
const NAMED_IN_WARNING: usize = 32;

/// Makes sure that the engine of `P` and its observers are there. Both are entities, which a
/// program that despawns everything takes along.
pub(crate) fn install<P: Propagate>(world: &mut World) {
    // An observer may have queued this very call, which must not run in the middle of this one.
    world.flush();
    match world.get_resource::<Engine<P>>().filter(|e| e.world == world.id()) {
        Some(engine) if engine.observers.are_alive(world) => {
            match (engine.hearing.interest, engine.hearing.wants_quiet) {
                (Interest::AllEdits, true) => listen::<P>(world, Interest::TracelessEdits),
                (Interest::TracelessEdits, false) => listen::<P>(world, Interest::AllEdits),
                _ => {}
            }
        }
        Some(_) => watch_edits::<P>(world),
        None => {
            let engine = Engine::<P>::new(Ids::register::<P>(world), world.id());
            world.insert_resource(engine);
            watch_edits::<P>(world);
        }
    }
    // A program can name more disabling components at any time.
    let disabling = disabling_ids(world).count();
    let (observer, count) = &world.resource::<Engine<P>>().enabling;
    if *count != disabling || !observer.are_alive(world) {
        let ids: Vec<_> = disabling_ids(world).collect();
        let observer = Observers::of::<Enabling<P>>(world).on::<RemoveEvent>(ids).finish();
        world.resource_mut::<Engine<P>>().enabling = (observer, disabling);
    }
}

/// Whether any entity has the local component.
pub(crate) fn has_nodes(world: &World, ids: &Ids) -> bool {
    world.archetypes().iter().any(|it| !it.is_empty() && it.contains(ids.local))
}

fn watch_edits<P: Propagate>(world: &mut World) {
    let is_dormant = !has_nodes(world, &world.resource::<Engine<P>>().ids);
    listen::<P>(world, if is_dormant { Interest::FirstNode } else { Interest::AllEdits });
    restart::<P>(world);
}

fn listen<P: Propagate>(world: &mut World, interest: Interest) {
    let mut engine = world.resource_mut::<Engine<P>>();
    engine.hearing.interest = interest;
    engine.hearing.needs_survey |= interest == Interest::TracelessEdits;
    let ids = engine.ids.clone();
    // Each kind of event that a spawn triggers slows it, so it triggers one. A discard is a
    // replacement or a removal. An input that replaces another needs no entry: its tick tells.
    let (discarded, removed) =
        if P::KEEPS_INSERTED_GLOBAL { (None, Some(ids.global)) } else { (Some(ids.global), None) };
    let listening = Observers::of::<Watcher<P>>(world);
    let listening = match interest {
        Interest::FirstNode => listening.on::<AddEvent>([ids.local]),
        Interest::AllEdits => listening
            .on::<AddEvent>(ids.inputs().chain(ids.links()).chain([ids.global]))
            .on::<DiscardEvent>(discarded.into_iter().chain(ids.links()))
            .on::<RemoveEvent>(ids.inputs().chain(removed))
            .on::<CheckChangeTicks>([]),
        Interest::TracelessEdits => {
            let listening =
                discarded.into_iter().fold(listening, |it, id| it.on::<DiscardEvent>([id]));
            ids.modifiers()
                .fold(listening, |it, id| it.on::<RemoveEvent>([id]))
                .on::<CheckChangeTicks>([])
        }
    };
    let observers = listening.finish();
    world.resource_mut::<Engine<P>>().observers = observers;
}

/// Makes the next pass forget all and read the world anew.
pub(crate) fn restart<P: Propagate>(world: &mut World) {
    world.resource_mut::<Engine<P>>().last_run = None;
}

/// Marks the observers of the engine of `P`.
#[derive(Component)]
struct Watcher<P: Propagate>(PhantomData<fn() -> P>);

impl<P: Propagate> Default for Watcher<P> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

macro_rules! note_each {
    ($($event:ty),*) => {$(
        impl<P: Propagate> Listener<$event> for Watcher<P> {
            fn hear(world: DeferredWorld, event: &$event) {
                Self::note(world, event.entity);
            }
        }
    )*};
}
note_each!(AddEvent, DiscardEvent, RemoveEvent);

impl<P: Propagate> Watcher<P> {
    fn note(mut world: DeferredWorld, entity: Entity) {
        let Some(mut engine) = world.get_resource_mut::<Engine<P>>() else { return };
        let Engine { patch, hearing, observers, tuning, .. } = &mut *engine;
        patch.journal.note(entity.index());
        if hearing.interest == Interest::FirstNode {
            // With no observers, a pass reads the whole world until the new ones are there.
            (hearing.interest, *observers) = (Interest::AllEdits, Observers::default());
        } else if !hearing.starts_burst(patch.journal.entries().len(), tuning.shortest_burst) {
            return;
        }
        world.commands().queue(install::<P>);
    }
}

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
