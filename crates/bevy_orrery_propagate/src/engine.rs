//! A pass, stage by stage, and the state that all passes in a world share.

use std::marker::PhantomData;

use bevy_ecs::change_detection::Tick;

use bevy_ecs::prelude::*;
use bevy_ecs::world::WorldId;
use bevy_orrery_ecs::Observers;

use crate::hearing::{Hearing, Interest};
use crate::moves::MoveLog;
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
    P::before_unscheduled_pass(world);
    Pass::<P>::run_exclusive(world);
    watch::after_pass::<P>(world);
    // No edit can have come between the pass and the return of the observers.
    world.resource_mut::<Engine<P>>().hearing.catch_up();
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
    pub hearing: Hearing,
    pub moves: MoveLog,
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
            hearing: Hearing::default(),
            moves: MoveLog::default(),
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
        if self.hearing.interest == Interest::FirstNode && is_watching {
            return;
        }
        // Taken until the end, so that a pass after a panic starts afresh.
        let last_run = self.last_run.take().filter(|_| is_watching);
        if last_run.is_none() {
            (self.plan, self.patch) = (Plan::new(self.tuning.block_size), Patch::default());
        }
        let mut frame = Frame::new(access, (&mut self.tables, &mut self.moves), last_run);
        let edited = self.patch.apply(
            &mut frame,
            &mut self.plan,
            self.hearing.needs_survey || last_run.is_none(),
        );
        frame.run((&mut self.plan, edited > 0), &self.tuning, &mut self.lists, &mut self.history);
        self.hearing.end_pass(edited, frame.entity_count() as usize, self.tuning.shortest_burst);
        self.last_run = Some(this_run);
    }

    pub fn bytes(&self) -> usize {
        self.plan.bytes()
            + self.patch.bytes()
            + self.tables.bytes()
            + self.lists.bytes()
            + self.moves.bytes()
    }
}
