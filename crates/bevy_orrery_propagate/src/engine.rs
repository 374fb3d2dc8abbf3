//! A pass, stage by stage, and the state that all passes in a world share.

use std::marker::PhantomData;

use bevy_ecs::archetype::Archetypes;
use bevy_ecs::change_detection::Tick;

use bevy_ecs::prelude::*;
use bevy_ecs::world::WorldId;
use bevy_orrery_ecs::Observers;

use crate::patch::Patch;
use crate::plan::{BLOCK, Plan};
use crate::raw::{Access, Frame, History, Lists, Pass, Tables};
use crate::rule::{Ids, Propagate};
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
    P::before_unscheduled_pass(world);
    Pass::<P>::run_exclusive(world);
    watch::after_pass::<P>(world);
}

/// Whether a pass of `P` has run in `world`.
pub fn has_run<P: Propagate>(world: &World) -> bool {
    world.get_resource::<Engine<P>>().is_some_and(|engine| engine.has_run)
}

#[derive(Resource)]
pub(crate) struct Engine<P: Propagate> {
    pub ids: Ids,
    pub world: WorldId,
    pub tuning: Tuning,
    pub patch: Patch,
    pub plan: Plan,
    pub history: History,
    /// When the last pass ran. `None` means that the plan cannot be trusted.
    pub last_run: Option<Tick>,
    has_run: bool,
    /// Until the first node comes, the observers wait for that alone, and a pass does nothing.
    pub is_dormant: bool,
    pub observers: Observers,
    /// The observer of nodes that are enabled, and how many disabling components it listens for.
    pub enabling: (Observers, usize),
    tables: Tables<P>,
    lists: Lists,
    rule: PhantomData<fn() -> P>,
}

impl<P: Propagate> Engine<P> {
    pub fn new(ids: Ids, world: WorldId) -> Self {
        Self {
            ids,
            world,
            tuning: Tuning::default(),
            patch: Patch::default(),
            plan: Plan::new(BLOCK),
            history: History::default(),
            last_run: None,
            has_run: false,
            is_dormant: false,
            observers: Observers::default(),
            enabling: Default::default(),
            tables: Tables::default(),
            lists: Lists::default(),
            rule: PhantomData,
        }
    }

    pub fn run(&mut self, access: Access<P>) {
        let this_run = access.this_run();
        let is_watching = self.observers.are_among(access.entities(), access.archetypes());
        self.has_run = true;
        if self.is_dormant && is_watching {
            return;
        }
        // Taken until the end, so that a pass after a panic starts afresh.
        let mut last_run = self.last_run.take();
        if last_run.is_none() || !is_watching {
            self.note_everything(access.archetypes());
            last_run = None;
        }
        let mut frame = Frame::new(access, &mut self.tables, last_run);
        let patched = self.patch.apply(&mut frame, &mut self.plan);
        frame.run((&mut self.plan, patched), &self.tuning, &mut self.lists, &mut self.history);
        self.last_run = Some(this_run);
    }

    fn note_everything(&mut self, archetypes: &Archetypes) {
        (self.plan, self.patch) = (Plan::new(self.tuning.block_size), Patch::default());
        let ids = || self.ids.links().chain([self.ids.local]);
        for archetype in
            archetypes.iter().filter(|archetype| ids().any(|id| archetype.contains(id)))
        {
            for entity in archetype.entities() {
                self.patch.journal.note(entity.id().index());
            }
        }
        self.patch.journal.sort();
    }

    pub fn bytes(&self) -> usize {
        self.plan.bytes() + self.patch.bytes() + self.tables.bytes() + self.lists.bytes()
    }
}
