//! Finds the nodes whose inputs changed, by their change ticks.

use std::ptr::null;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bevy_ecs::change_detection::Tick;
use bevy_ecs::component::ComponentId;
use bevy_ecs::storage::TableId;

use super::Frame;
use super::step::{Group, Step};
use crate::forest::Kind;
use crate::kernel::{Job, prefetch};
use crate::mask::Ones;
use crate::plan::{LONE, Place, Plan};
use crate::rule::Propagate;
use crate::share::share;
use crate::tuning::Tuning;

/// How many ticks are scanned, and how many slots marked, in the time that a node is recomputed.
const TICKS_PER_NODE: usize = 96;
const MARKS_PER_NODE: usize = 3;
/// The hardware's own prefetching stops at the end of each page.
const TICKS_AHEAD: usize = 1024;
const ROWS_AHEAD: usize = 48;

/// Some rows of one column of ticks.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    table: TableId,
    component: ComponentId,
    start: usize,
    end: usize,
}

/// The ticks after the last pass, up to this one. It is right across wrap-around.
#[derive(Clone, Copy)]
struct Window {
    first: u32,
    len: u32,
}

impl Window {
    #[inline(always)]
    fn holds(self, tick: Tick) -> bool {
        tick.get().wrapping_sub(self.first) < self.len
    }

    /// A bit for each of up to 64 ticks. Written for the compiler to vectorise.
    #[inline(always)]
    fn bits(self, ticks: &[Tick]) -> u64 {
        let Ok(ticks) = <&[Tick; 64]>::try_from(ticks) else {
            return ticks.iter().rfold(0, |bits, &tick| bits << 1 | u64::from(self.holds(tick)));
        };
        if !ticks.iter().fold(false, |any, &tick| any | self.holds(tick)) {
            return 0;
        }
        if ticks.iter().fold(true, |all, &tick| all & self.holds(tick)) {
            return u64::MAX;
        }
        let half = |ticks: &[Tick]| {
            (0..32).fold(0, |bits, bit| bits | u32::from(self.holds(ticks[bit])) << bit)
        };
        u64::from(half(&ticks[..32])) | u64::from(half(&ticks[32..])) << 32
    }
}

impl<'w, P: Propagate> Frame<'w, P> {
    fn window(&self) -> Window {
        let (last, now) = (self.last_run.get(), self.access.this_run().get());
        Window { first: last.wrapping_add(1), len: now.wrapping_sub(last) }
    }

    /// The change ticks of an input. There are none if the table lacks it.
    fn ticks(&self, table: TableId, input: ComponentId) -> &'w [Tick] {
        debug_assert!(self.access.ids.inputs().any(|id| id == input));
        let cells = self.table(table).get_changed_ticks_slice_for(input).unwrap_or_default();
        // SAFETY: `UnsafeCell<Tick>` has the layout of `Tick`. Nothing writes inputs during a pass.
        unsafe { std::slice::from_raw_parts(cells.as_ptr().cast(), cells.len()) }
    }

    /// False if a summary tick says that no row of the column changed.
    fn may_have_changed(&self, table: TableId, input: ComponentId) -> bool {
        let summary = self.table(table).get_summary_tick(input);
        summary.is_none_or(|tick| self.window().holds(tick.get()))
    }

    /// Calls `each` with the index of each ghost whose inputs changed.
    pub fn changed_ghosts(&self, mut each: impl FnMut(u32)) {
        let is_ghost = |table: &&TableId| self.columns[table.as_usize()].kind == Kind::Ghost;
        for &table in self.with_local.iter().filter(is_ghost) {
            for input in self.access.ids.inputs() {
                let rows = self.ticks(table, input).iter().zip(self.table(table).entities());
                rows.filter(|&(&tick, _)| self.window().holds(tick))
                    .for_each(|(_, entity)| each(entity.index_u32()));
            }
        }
    }

    /// Recomputes those of `edited` that are lone, and that the scan is not going to find.
    pub fn update_lone(&self, plan: &Plan, edited: &[u32]) {
        for &index in edited.iter().filter(|&&index| plan.places.get(index) == Place::Lone) {
            let Some((table, row)) = self.position(index) else { continue };
            if let Some(step) =
                self.columns[table].row(row).map(|row| Step::<P> { row, parent: null() })
                && !self
                    .window()
                    .holds(self.ticks(TableId::from_usize(table), self.access.ids.local)[row])
            {
                // SAFETY: no other thread is at work, and there is no parent.
                unsafe { step.update_alone(self.access.this_run()) };
            }
        }
    }

    /// Marks the slots of the changed nodes, and recomputes the changed lone ones. Returns whether
    /// it marked any.
    pub fn scan(&self, plan: &Plan, tuning: &Tuning, spans: &mut Vec<Span>) -> bool {
        let step = tuning.rows_per_job.max(1);
        let mut most = 0;
        spans.clear();
        for &table in
            self.with_local.iter().filter(|id| self.columns[id.as_usize()].row::<P>(0).is_some())
        {
            for component in self.access.ids.inputs() {
                let len = self.ticks(table, component).len();
                most += len.div_ceil(step);
                if self.may_have_changed(table, component) {
                    let span = |start| Span { table, component, start, end: len.min(start + step) };
                    spans.extend((0..len).step_by(step).map(span));
                }
            }
        }
        // So that a later pass, in which more has changed, need not allocate.
        spans.reserve(most - spans.len());
        let any_marked = &AtomicBool::new(false);
        share(tuning, spans.len(), |index| {
            P::accelerate(tuning.kernel, Scan { frame: self, plan, span: spans[index], any_marked })
        });
        any_marked.load(Relaxed)
    }
}

struct Scan<'a, P> {
    frame: &'a Frame<'a, P>,
    plan: &'a Plan,
    span: Span,
    any_marked: &'a AtomicBool,
}

impl<P: Propagate> Job<P> for Scan<'_, P> {
    #[inline(always)]
    fn run(self, _: impl Fn(Group<P>)) -> usize {
        let Self { frame, plan, span, any_marked } = self;
        let ticks = &frame.ticks(span.table, span.component)[span.start..span.end];
        let entities = &frame.table(span.table).entities()[span.start..span.end];
        let (window, marker, places) = (frame.window(), plan.marks.marker(), plan.places.packed());
        let (mut marked, mut computed) = (0, 0);
        for (chunk, (ticks, entities)) in ticks.chunks(64).zip(entities.chunks(64)).enumerate() {
            (0..4).for_each(|line| prefetch(ticks.as_ptr().wrapping_add(TICKS_AHEAD + line * 16)));
            let (changed, mut lone) = (window.bits(ticks), 0_u64);
            if changed == 0 {
                continue;
            }
            if changed.count_ones() > 8 {
                (0..8).for_each(|line| prefetch(entities.as_ptr().wrapping_add(256 + line * 8)));
            }
            for bit in Ones(changed) {
                let place = places.get(entities[bit].index_u32() as usize);
                if let Some(&place) = place
                    && !marker.try_mark(place)
                {
                    lone |= u64::from(place == LONE) << bit;
                }
            }
            marked += (changed ^ lone).count_ones() as usize;
            if lone != 0 && span.component == frame.access.ids.local {
                self.update_lone(span.start + chunk * 64, lone);
                computed += lone.count_ones() as usize;
            }
        }
        if marked > 0 {
            any_marked.store(true, Relaxed);
        }
        ticks.len() / TICKS_PER_NODE + marked / MARKS_PER_NODE + computed
    }
}

impl<P: Propagate> Scan<'_, P> {
    /// Recomputes, of the 64 rows from `first` on, those whose bit is set in `lone`.
    #[inline(always)]
    fn update_lone(&self, first: usize, lone: u64) {
        let (columns, now) =
            (self.frame.columns[self.span.table.as_usize()], self.frame.access.this_run());
        let step = |row| Step { row: columns.row(row).expect("a row of the span"), parent: null() };
        for bit in Ones(lone) {
            let step: Step<P> = step(first + bit);
            prefetch(step.row.local.wrapping_add(ROWS_AHEAD));
            prefetch(step.row.global.wrapping_add(ROWS_AHEAD));
            // SAFETY: the spans of the local column do not overlap, and a scan touches no other
            // global. There is no parent. So the step is ours.
            unsafe { step.update_alone(now) };
        }
    }
}
