//! Finds the nodes whose inputs changed, by their change ticks.

use std::ptr::null;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bevy_ecs::change_detection::Tick;
use bevy_ecs::component::ComponentId;
use bevy_ecs::entity::{Entity, EntityIndex};
use bevy_ecs::storage::TableId;

use bevy_orrery_ecs::Ones;

use super::Frame;
use crate::kernel::{Job, Update};
use crate::plan::{Kind, Packed, Place, Plan};
use crate::rule::{Propagate, update_portable};
use bevy_orrery_ecs::prefetch::{prefetch_64, prefetch_start};

/// How many ticks are scanned, and how many slots marked, in the time that a node is recomputed.
const TICKS_PER_NODE: usize = 96;
const MARKS_PER_NODE: usize = 3;
/// The CPU's own prefetching stops at the end of each page, so these reach half a page or more on.
const ENTITIES_AHEAD: usize = 256;
const ROWS_AHEAD: usize = 48;
/// The ticks that an estimate reads. It tells a half from a tenth, which is all that it is for.
const SAMPLES: usize = 32;

/// Some rows of one column of ticks.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub table: TableId,
    pub input: ComponentId,
    pub start: usize,
    pub end: usize,
}

impl<'w, P: Propagate> Frame<'w, P> {
    /// The change ticks of an input. There are none if the table lacks it.
    fn ticks(&self, table: TableId, input: ComponentId) -> &'w [Tick] {
        debug_assert!(self.access.ids.inputs().any(|id| id == input));
        let cells = self.table(table).get_changed_ticks_slice_for(input).unwrap_or_default();
        // SAFETY: `UnsafeCell<Tick>` has the layout of `Tick`. Nothing writes inputs during a pass.
        unsafe { std::slice::from_raw_parts(cells.as_ptr().cast(), cells.len()) }
    }

    /// Each column of inputs of the nodes that are written, whole.
    pub(super) fn input_columns(&self) -> impl Iterator<Item = Span> {
        let tables = self.with_local.iter().filter(|id| self.columns[id.as_usize()].len() > 0);
        let columns = tables.flat_map(move |&table| {
            let span =
                move |input| Span { table, input, start: 0, end: self.ticks(table, input).len() };
            self.access.ids.inputs().map(span)
        });
        columns.filter(|span| span.end > 0)
    }

    /// False if a summary tick says that no row of the column changed.
    pub(super) fn may_have_changed(&self, span: &Span) -> bool {
        let summary = self.table(span.table).get_summary_tick(span.input);
        summary.is_none_or(|tick| self.window.holds(tick.get()))
    }

    /// Whether a sweep that probes sees all changes in this column. It does not see lone nodes.
    pub(super) fn can_be_probed(&self, span: &Span) -> bool {
        let kind = self.columns[span.table.as_usize()].kind;
        span.input == self.access.ids.local && kind != Kind::Unlinked
    }

    /// About how many ticks of these whole columns changed.
    pub(super) fn estimate_changes<'a>(
        &self,
        columns: impl Iterator<Item = &'a Span> + Clone,
    ) -> usize {
        let rows: usize = columns.clone().map(|span| span.end).sum();
        // An odd step does not fall in with the size of a model.
        let step = (rows / SAMPLES) | 1;
        let (mut row, mut changed) = (step / 2, 0);
        for span in columns {
            while row < span.end {
                changed += usize::from(self.window.holds(self.ticks(span.table, span.input)[row]));
                row += step;
            }
            row -= span.end;
        }
        changed * step
    }

    /// Calls `each` with each ghost whose inputs changed.
    pub fn changed_ghosts(&self, mut each: impl FnMut(EntityIndex)) {
        let is_ghost = |table: &&TableId| self.columns[table.as_usize()].kind == Kind::Ghost;
        for &table in self.with_local.iter().filter(is_ghost) {
            for input in self.access.ids.inputs() {
                let rows = self.ticks(table, input).iter().zip(self.table(table).entities());
                rows.filter(|&(&tick, _)| self.window.holds(tick))
                    .for_each(|(_, entity)| each(entity.index()));
            }
        }
    }

    /// Recomputes those of `nodes` that are lone.
    pub fn update_lone(&mut self, plan: &Plan, nodes: &[EntityIndex]) {
        for &node in nodes.iter().filter(|&&node| plan.places().get(node) == Place::Lone) {
            let found = self.position(node).and_then(|(table, row)| self.columns[table].row(row));
            if let Some(row) = found {
                self.moves.add(1, |list| list.push(node));
                // SAFETY: no other thread has this frame, and there is no parent.
                unsafe { row.update(null(), self.access.this_run(), update_portable::<P>) };
            }
        }
    }
}

/// Marks the slots of the changed nodes of one span, and recomputes the changed lone ones.
///
/// Only the jobs of other spans, which do not overlap it, may run meanwhile.
pub(super) struct Scan<'a, P: Propagate> {
    pub frame: &'a Frame<'a, P>,
    pub plan: &'a Plan,
    pub span: Span,
    pub any_marked: &'a AtomicBool,
}

impl<P: Propagate> Job<P> for Scan<'_, P> {
    #[inline(always)]
    fn run(self, update: impl Update<P>) -> usize {
        let Self { frame, plan, span, any_marked } = self;
        let ticks = &frame.ticks(span.table, span.input)[span.start..span.end];
        let entities = &frame.table(span.table).entities()[span.start..span.end];
        let (window, marker, places) =
            (frame.window, plan.marks().marker(), plan.places().packed());
        let may_be_lone = span.input == frame.access.ids.local && !frame.can_be_probed(&span);
        let (mut marked, mut computed) = (0, 0);
        for (chunk, (ticks, entities)) in ticks.chunks(64).zip(entities.chunks(64)).enumerate() {
            let (changed, mut lone) = (window.bits(ticks), 0_u64);
            if changed == 0 {
                continue;
            }
            // With more changes than it has cache lines, most lines of a later chunk are needed.
            if changed.count_ones() > 8 {
                prefetch_64(entities.as_ptr().wrapping_add(ENTITIES_AHEAD));
            }
            let place = |entity: &Entity| places.get(entity.index_u32() as usize).copied();
            if may_be_lone
                && changed == u64::MAX
                && entities.iter().all(|entity| place(entity) == Some(Packed::LONE))
            {
                frame.moves.add(64, |list| list.extend(entities.iter().map(|it| it.index())));
                self.update_lone(span.start + chunk * 64, 0..64, &update);
                computed += 64;
                continue;
            }
            for bit in Ones(changed) {
                if let Some(place) = place(&entities[bit])
                    && !marker.try_mark(place)
                {
                    lone |= u64::from(place == Packed::LONE) << bit;
                }
            }
            marked += (changed ^ lone).count_ones() as usize;
            if lone != 0 && may_be_lone {
                let nodes = Ones(lone).map(|bit| entities[bit].index());
                frame.moves.add(lone.count_ones() as usize, |list| list.extend(nodes));
                self.update_lone(span.start + chunk * 64, Ones(lone), &update);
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
    /// Recomputes the lone nodes that are `offsets` rows after `first`.
    #[inline(always)]
    fn update_lone(
        &self,
        first: usize,
        offsets: impl Iterator<Item = usize>,
        update: &impl Update<P>,
    ) {
        let (columns, now) =
            (&self.frame.columns[self.span.table.as_usize()], self.frame.access.this_run());
        for index in offsets.map(|offset| first + offset) {
            let row = columns.row(index).expect("a row of the span");
            prefetch_start(columns.locals.wrapping_add(index + ROWS_AHEAD));
            prefetch_start(columns.globals.value(index + ROWS_AHEAD));
            // SAFETY: the spans of the local column do not overlap, and a scan touches no other
            // global. There is no parent.
            unsafe {
                row.update(
                    null(),
                    now,
                    #[inline(always)]
                    |_, local, global| update(None, local, global),
                );
            }
        }
    }
}
