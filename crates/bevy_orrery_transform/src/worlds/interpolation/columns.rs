//! Visits the interpolated nodes that changed, by whole columns and on many threads.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bevy_ecs::change_detection::{ContiguousMut, ContiguousRef, Tick};
use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;
use bevy_orrery_propagate::internals::prefetch;
use bevy_tasks::{ComputeTaskPool, TaskPool};

use super::Steps;
use crate::tree::Unfiltered;

/// The rows that a thread takes at a time.
const JOB: usize = 4096;
/// The ticks that are compared at once, to pass over nodes at rest.
const GROUP: usize = 64;
/// How many rows ahead memory is asked for.
const AHEAD: usize = 32;
/// With fewer changed rows than this, waking other threads takes longer than it saves.
const PARALLEL_ROWS: usize = 3 * JOB;

pub(super) type Nodes<L> = QueryState<(&'static mut L, &'static mut Steps<L>), Unfiltered>;

/// Calls `update` with the local, its change tick and the steps of each node whose local is newer
/// than the world's last change tick. Flags the locals for which it returns true.
pub(super) fn update_rows<L: Component<Mutability = Mutable>>(
    world: &mut World,
    nodes: &mut Nodes<L>,
    update: impl Fn(&mut L, Tick, &mut Steps<L>) -> bool + Sync,
) {
    let (since, now) = (world.last_change_tick(), world.change_tick());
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

    let jobs = tables.iter_mut().flat_map(|((locals, ticks), steps, is_flagged)| {
        let is_flagged = &*is_flagged;
        let columns = locals.chunks_mut(JOB).zip(ticks.changed_mut().chunks_mut(JOB));
        let job = move |((locals, ticks), steps)| Job { locals, ticks, steps, is_flagged };
        columns.zip(steps.chunks_mut(JOB)).map(job)
    });
    share(jobs, |job| job.run(since, now, &update));

    for ((_, ticks), _, is_flagged) in tables {
        if is_flagged.into_inner() {
            // With no rows, this sets only the summary tick.
            ticks.slice(0..0).mark_all_as_changed();
        }
    }
}

/// Some rows of one table.
struct Job<'a, L: Component> {
    locals: &'a mut [L],
    ticks: &'a mut [Tick],
    steps: &'a mut [Steps<L>],
    /// Whether a local of the table was flagged.
    is_flagged: &'a AtomicBool,
}

impl<L: Component> Job<'_, L> {
    /// Returns about how many rows had changed.
    fn run(
        self,
        since: Tick,
        now: Tick,
        update: &impl Fn(&mut L, Tick, &mut Steps<L>) -> bool,
    ) -> usize {
        let (first, len) = (since.get().wrapping_add(1), now.get().wrapping_sub(since.get()));
        let is_new = |tick: &Tick| tick.get().wrapping_sub(first) < len;
        let (mut work, mut is_flagged) = (0, false);
        let groups = self.locals.chunks_mut(GROUP).zip(self.steps.chunks_mut(GROUP));
        for (ticks, (locals, steps)) in self.ticks.chunks_mut(GROUP).zip(groups) {
            if !ticks.iter().fold(false, |any, tick| any | is_new(tick)) {
                continue;
            }
            work += GROUP;
            for (tick, (local, steps)) in ticks.iter_mut().zip(locals.iter_mut().zip(steps)) {
                prefetch_ahead(local);
                prefetch_ahead(steps);
                if is_new(tick) && update(local, *tick, steps) {
                    (*tick, is_flagged) = (now, true);
                }
            }
        }
        self.is_flagged.fetch_or(is_flagged, Relaxed);
        work
    }
}

/// Asks for the value some rows on in a column. The CPU's own prefetching stops at each page's end.
#[inline(always)]
fn prefetch_ahead<T>(value: &T) {
    let ahead = std::ptr::from_ref(value).wrapping_add(AHEAD);
    (0..size_of::<T>()).step_by(64).for_each(|byte| prefetch(ahead.wrapping_byte_add(byte)));
}

/// Runs `jobs` on this thread, and asks for help once they have proved to be much work.
fn share<J>(mut jobs: impl Iterator<Item = J> + Send, run: impl Fn(J) -> usize + Sync) {
    let mut work = 0;
    while work < PARALLEL_ROWS {
        let Some(job) = jobs.next() else { return };
        work += run(job);
    }
    let jobs = Mutex::new(jobs);
    let next = || jobs.lock().ok()?.next();
    let work = || std::iter::from_fn(next).for_each(|job| _ = run(job));
    let pool = ComputeTaskPool::get_or_init(TaskPool::default);
    pool.scope(|scope| {
        (1..pool.thread_num()).for_each(|_| scope.spawn(async { work() }));
        work();
    });
}
