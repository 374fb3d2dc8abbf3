//! Finds the nodes whose inputs changed, by their change ticks.

use bevy_ecs::change_detection::Tick;
use bevy_ecs::component::ComponentId;
use bevy_ecs::storage::TableId;

use super::Frame;
use crate::forest::Kind;
use crate::kernel::{Job, Update, update_portable};
use crate::mask::Ones;
use crate::plan::{Marker, Place, Plan};
use crate::rule::Propagate;
use crate::share::share;
use crate::tuning::Tuning;

/// How many ticks are scanned, and how many slots marked, in the time that a node is recomputed.
const TICKS_PER_NODE: usize = 48;
const MARKS_PER_NODE: usize = 3;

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
            let Some(row) = self.look_up(index) else { continue };
            let Ok(at) = self.access.entities().get_spawned(row.entity()) else { continue };
            let tick = self.ticks(at.table_id, self.access.ids.local)[at.table_row.index()];
            if !self.window().holds(tick) {
                // SAFETY: no other thread is at work, and there is no parent.
                unsafe { row.update(None, self.access.this_run(), &update_portable::<P>) };
            }
        }
    }

    /// Marks the slots of the changed nodes, and recomputes the changed lone ones.
    pub fn scan(&self, plan: &Plan, tuning: &Tuning, spans: &mut Vec<Span>) {
        let step = tuning.rows_per_job.max(1);
        let mut most = 0;
        spans.clear();
        for &table in self.with_local.iter().filter(|id| self.row(id.as_usize(), 0).is_some()) {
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
        share(tuning, spans.len(), |index| {
            P::accelerate(tuning.kernel, Scan { frame: self, plan, span: spans[index] })
        });
    }
}

struct Scan<'a, P> {
    frame: &'a Frame<'a, P>,
    plan: &'a Plan,
    span: Span,
}

impl<P: Propagate> Job<P> for Scan<'_, P> {
    #[inline(always)]
    fn run(self, update: impl Update<P>) -> usize {
        let Self { frame, plan, span } = self;
        let ticks = &frame.ticks(span.table, span.component)[span.start..span.end];
        let entities = &frame.table(span.table).entities()[span.start..span.end];
        let (window, now) = (frame.window(), frame.access.this_run());
        let is_local = span.component == frame.access.ids.local;
        let mut marker = Marker::new(plan);
        let (mut marked, mut computed) = (0, 0);
        for (chunk, ticks) in ticks.chunks(64).enumerate() {
            for bit in Ones(window.bits(ticks)) {
                let offset = chunk * 64 + bit;
                match plan.places.get(entities[offset].index_u32()) {
                    Place::Slot(at) => {
                        marker.mark(at);
                        marked += 1;
                    }
                    Place::Lone if is_local => {
                        if let Some(row) = frame.row(span.table.as_usize(), span.start + offset) {
                            // SAFETY: the spans of the local column do not overlap, and a scan
                            // touches no other global. There is no parent.
                            unsafe { row.update(None, now, &update) };
                            computed += 1;
                        }
                    }
                    _ => {}
                }
            }
        }
        ticks.len() / TICKS_PER_NODE + marked / MARKS_PER_NODE + computed
    }
}
