//! Visits the interpolated nodes that changed, by whole columns and on many threads.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bevy_ecs::change_detection::{ContiguousMut, ContiguousRef, Tick};

use bevy_ecs::prelude::*;
use bevy_orrery_ecs::jobs::{share, threads_for};
use bevy_orrery_ecs::prefetch::prefetch_start;
use bevy_orrery_ecs::{Ones, Unfiltered, Window};
use bevy_orrery_propagate::Propagate;

use super::Steps;
use crate::NodeKind;

/// The rows that a thread takes at a time.
const JOB: usize = 4096;

/// How many rows ahead memory is asked for.
const AHEAD: usize = 32;
/// With fewer changed rows than this, waking other threads takes longer than it saves.
const PARALLEL_ROWS: usize = 3 * JOB;

pub(super) type Nodes<K> =
    QueryState<(&'static mut <K as Propagate>::Local, &'static mut Steps<K>), Unfiltered>;

/// Calls `update` with the local, its change tick and the steps of each node whose local is newer
/// than the world's last change tick. Flags the locals for which it returns true.
pub(super) fn update_rows<K: NodeKind>(
    world: &mut World,
    nodes: &mut Nodes<K>,
    update: impl Fn(&mut K::Local, Tick, &mut Steps<K>) -> bool + Sync,
) {
    let now = world.change_tick();
    let window = Window::new(Some(world.last_change_tick()), now);
    let Ok(tables) = nodes.contiguous_iter_mut(world) else {
        // A disabling component in a sparse set rules out whole tables.
        for (mut local, mut steps) in nodes.iter_mut(world).filter(|(local, _)| local.is_changed())
        {
            let changed = local.last_changed();
            if update(local.bypass_change_detection(), changed, steps.bypass_change_detection()) {
                local.set_changed();
            }
        }
        return;
    };
    let mut tables: Vec<_> = tables
        .filter_map(|(mut locals, steps)| {
            let (_, ticks) = ContiguousRef::split(locals.reborrow().into());
            (ticks.summary_tick_is_changed() != Some(false)).then_some(())?;
            let (steps, _) = ContiguousMut::bypass_change_detection_split(steps);
            Some((
                ContiguousMut::bypass_change_detection_split(locals),
                steps,
                AtomicBool::new(false),
            ))
        })
        .collect();

    let mut jobs = tables.iter_mut().flat_map(|((locals, ticks), steps, is_flagged)| {
        let is_flagged = &*is_flagged;
        let columns = locals.chunks_mut(JOB).zip(ticks.changed_mut().chunks_mut(JOB));
        let job = move |((locals, ticks), steps)| Job { locals, ticks, steps, is_flagged };
        columns.zip(steps.chunks_mut(JOB)).map(job)
    });
    // Other threads are woken once the jobs have proved to be much work.
    let mut work = 0;
    while work < PARALLEL_ROWS
        && let Some(job) = jobs.next()
    {
        work += job.run(window, now, &update);
    }
    let threads = if work < PARALLEL_ROWS { 1 } else { threads_for(usize::MAX, 1) };
    share(jobs, threads, |job| _ = job.run(window, now, &update));

    for ((_, ticks), _, is_flagged) in tables {
        if is_flagged.into_inner() {
            // With no rows, this sets only the summary tick.
            ticks.slice(0..0).mark_all_as_changed();
        }
    }
}

/// Some rows of one table.
struct Job<'a, K: NodeKind> {
    locals: &'a mut [K::Local],
    ticks: &'a mut [Tick],
    steps: &'a mut [Steps<K>],
    /// Whether a local of the table was flagged.
    is_flagged: &'a AtomicBool,
}

impl<K: NodeKind> Job<'_, K> {
    /// Returns how many rows had changed.
    fn run(
        self,
        window: Window,
        now: Tick,
        update: &impl Fn(&mut K::Local, Tick, &mut Steps<K>) -> bool,
    ) -> usize {
        let (mut work, mut is_flagged) = (0, false);
        let groups = self.locals.chunks_mut(64).zip(self.steps.chunks_mut(64));
        for (ticks, (locals, steps)) in self.ticks.chunks_mut(64).zip(groups) {
            let changed = window.bits(ticks);
            work += changed.count_ones() as usize;
            for row in Ones(changed) {
                prefetch_start(locals.as_ptr().wrapping_add(row + AHEAD));
                prefetch_start(steps.as_ptr().wrapping_add(row + AHEAD));
                if update(&mut locals[row], ticks[row], &mut steps[row]) {
                    (ticks[row], is_flagged) = (now, true);
                }
            }
        }
        self.is_flagged.fetch_or(is_flagged, Relaxed);
        work
    }
}
