//! A pass, stage by stage, and the state that all passes in a world share.

use std::marker::PhantomData;

use bevy_ecs::archetype::Archetypes;
use bevy_ecs::change_detection::Tick;
use bevy_ecs::component::ComponentId;
use bevy_ecs::entity::Entities;
use bevy_ecs::prelude::*;
use bevy_ecs::world::WorldId;

use crate::journal::{bytes_of, recycle};
use crate::patch::Records;
use crate::raw::{Access, Frame, Pass, Span, Tables};
use crate::rule::{Folders, Ids, Propagate};
use crate::tuning::Tuning;
use crate::watch;

/// The system that runs a pass of `P`.
///
/// It may be in any number of schedules: all share one record of what is already done. It reads
/// the link, the local and the modifiers and writes the global, on disabled entities too, and runs
/// beside any system that does not conflict with that.
pub fn propagate<P: Propagate>(pass: Pass<P>) {
    pass.run();
}

/// Runs a pass of `P` on `world` now, with no schedule.
pub fn propagate_world<P: Propagate>(world: &mut World) {
    watch::install::<P>(world);
    world.flush();
    Pass::<P>::run_exclusive(world);
    watch::after_pass::<P>(world);
}

#[derive(Resource)]
pub(crate) struct Engine<P: Propagate> {
    pub ids: Ids,
    pub world: WorldId,
    pub tuning: Tuning,
    pub records: Records,
    /// When the last pass ran. `None` means that the records cannot be trusted.
    pub last_run: Option<Tick>,
    pub observers: Vec<Entity>,
    pub observer_id: Option<ComponentId>,
    tables: Tables,
    spans: Vec<Span>,
    awake: Vec<u32>,
    rule: PhantomData<fn() -> P>,
}

impl<P: Propagate> Engine<P> {
    pub fn new(ids: Ids, world: WorldId) -> Self {
        Self {
            ids,
            world,
            tuning: Tuning::default(),
            records: Records::default(),
            last_run: None,
            observers: Vec::new(),
            observer_id: None,
            tables: Tables::default(),
            spans: Vec::new(),
            awake: Vec::new(),
            rule: PhantomData,
        }
    }

    pub fn is_watching(&self, entities: &Entities, archetypes: &Archetypes) -> bool {
        self.observer_id.is_some_and(|id| {
            self.observers.iter().all(|&observer| {
                let location = entities.get_spawned(observer);
                location.is_ok_and(|at| archetypes[at.archetype_id].contains(id))
            })
        })
    }

    pub fn run(&mut self, access: Access<P>) {
        let this_run = access.this_run();
        // Taken until the end, so that a pass after a panic starts afresh.
        let mut last_run = self.last_run.take();
        if last_run.is_none() || !self.is_watching(access.entities(), access.archetypes()) {
            self.note_everything(access.archetypes());
            last_run = None;
        }
        let Self { records, tuning, .. } = self;
        let frame = Frame::new(access, &mut self.tables, last_run.unwrap_or(this_run));

        // Apply the structural edits.
        if P::FOLDERS == Folders::Transparent {
            frame.changed_ghosts(|entity| records.journal.note(entity));
        }
        records.patch(P::FOLDERS, |index| frame.facts(index));
        self.awake.clear();
        self.awake.reserve(records.plan.blocks.len());

        // Find what changed. Lone nodes are computed on the way.
        frame.update_lone(&records.plan, &records.lone);
        recycle(&mut records.lone);
        let marked = frame.scan(&records.plan, tuning, &mut self.spans);

        // Run the waves: the trunk first, then the subtrees that hang from it.
        if records.patched || marked {
            for wave in 0..records.plan.waves.len() {
                frame.sweep(records, tuning, wave, &mut self.awake);
            }
        }
        self.last_run = Some(this_run);
    }

    fn note_everything(&mut self, archetypes: &Archetypes) {
        self.records = Records::new(self.tuning.block_size);
        let ids = &self.ids;
        for archetype in archetypes.iter().filter(|a| a.contains(ids.local) || a.contains(ids.link))
        {
            for entity in archetype.entities() {
                self.records.journal.note(entity.id().index_u32());
            }
        }
        self.records.journal.sort();
    }

    pub fn bytes(&self) -> usize {
        self.records.bytes() + self.tables.bytes() + bytes_of(&self.spans) + bytes_of(&self.awake)
    }
}
