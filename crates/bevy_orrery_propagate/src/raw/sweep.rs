//! Recomputes the dirty nodes of some blocks of one wave.

use std::ptr::null;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bevy_orrery_ecs::Ones;

use super::Frame;
use super::agenda::{Agenda, Entry, Parent};
use super::columns::Columns;
use super::dirty::Awake;
use super::frame::{at_hint, hinted};
use super::lookahead::{Lookahead, STREAM_AHEAD, run_starts};
use super::stream::{Copies, Stream};
use crate::kernel::{Job, Kernel, Update};
use crate::plan::{BLOCK, Block, Dirty, Mask, Plan, Recipe, SOURCES};
use crate::rule::Propagate;

/// The most blocks in one job. More would overlap no more cache misses.
pub(super) const LONGEST_JOB: usize = 32;
/// What it costs to take up a block, in recomputed nodes.
const NODES_PER_BLOCK: usize = 24;

/// Only jobs with other blocks of the same wave may run meanwhile.
pub(super) struct Sweep<'a, P: Propagate> {
    pub frame: &'a Frame<'a, P>,
    pub plan: &'a Plan,
    pub blocks: &'a [Awake],
    pub kernel: Kernel,
    /// Whether blocks may have gained slots in this pass.
    pub patched: bool,
    /// Whether the scan left the ticks of the locals to the sweep.
    pub probing: bool,
    /// Counts the nodes that were dirty by way of their parent.
    pub carried: &'a AtomicUsize,
}

/// The global of each source of the block in hand that a dirty slot has. That of a root is null.
pub(super) type Sources<P> = [*const <P as Propagate>::Global; SOURCES];

impl<P: Propagate> Job<P> for Sweep<'_, P> {
    #[inline(always)]
    fn run(self, update: impl Update<P>) -> usize {
        let Self { plan, blocks, carried, .. } = self;
        let dirty = self.find_dirty();
        let starts = run_starts(plan, blocks, &dirty);
        let (mut agenda, mut sources) = (Agenda::default(), [null(); SOURCES]);
        let (mut next, mut nodes, mut tops) = (0, 0, 0);
        while next < blocks.len() {
            let first = next;
            agenda.clear();
            for (awake, dirty) in blocks.iter().zip(&dirty).skip(first) {
                let listed = starts.as_ref().map_or(&dirty.all, |starts| &starts[next]);
                if !agenda.add(plan, awake.block, dirty, listed) {
                    break;
                }
                (next, nodes, tops) = (next + 1, nodes + dirty.all.len(), tops + dirty.tops.len());
            }
            if starts.is_some() {
                self.compute::<true>(&agenda, &dirty[first..], &mut sources, &update);
            } else {
                self.compute::<false>(&agenda, &dirty[first..], &mut sources, &update);
            }
        }
        carried.fetch_add(nodes - tops, Relaxed);
        self.frame.moves.add(nodes, |list| {
            for (awake, dirty) in blocks.iter().zip(&dirty) {
                let slots = plan.block(awake.block).slots();
                dirty.all.for_each(|slot| list.push(slots[usize::from(slot)].entity()));
            }
        });
        nodes + blocks.len() * NODES_PER_BLOCK
    }
}

impl<P: Propagate> Sweep<'_, P> {
    /// Recomputes the `dirty` slots of each block of the agenda. `STREAMING` changes only the speed.
    #[inline(always)]
    fn compute<const STREAMING: bool>(
        &self,
        agenda: &Agenda,
        dirty: &[Dirty],
        sources: &mut Sources<P>,
        update: &impl Update<P>,
    ) {
        let (frame, columns, mut copies) = (self.frame, self.frame.columns, Copies::EMPTY);
        let mut ahead = Lookahead::<P, STREAMING>::start(self.plan, columns, agenda);
        let mut clean = agenda.parents.iter();
        for (&Entry { block, parents, .. }, dirty) in agenda.entries.iter().zip(dirty) {
            for &Parent { slot, source } in clean.by_ref().take(parents) {
                ahead.at_parent();
                sources[source] = frame.find(columns, slot).map_or(null(), |row| row.global());
            }
            ahead.at_block();
            if STREAMING {
                self.stream(block, dirty.all, (sources, &raw mut copies), update);
                continue;
            }
            for (&word, first) in dirty.all.0.iter().zip((0..BLOCK).step_by(64)) {
                for own in Ones(word).map(|bit| (first + bit) % BLOCK) {
                    ahead.at_node();
                    self.compute_one(columns, block, own, sources, update);
                }
            }
        }
    }

    /// Recomputes the slots `left` by a [`Stream`], and by itself those at which that stops.
    #[inline(always)]
    fn stream(
        &self,
        block: Block,
        mut left: Mask,
        (sources, copies): (&mut Sources<P>, *mut Copies),
        update: &impl Update<P>,
    ) {
        let (columns, slots, now) =
            (self.frame.columns, block.slots(), self.frame.access.this_run());
        while let Some(own) = left.first() {
            let slot = &slots[usize::from(own)];
            if slot.recipe() == Recipe::Plain && at_hint(columns, slot).is_some() {
                Stream { columns, slots, left: &mut left, sources, copies, now }
                    .run_on(self.kernel);
            } else {
                left.remove(own);
                if let Some((columns, row)) = hinted(columns, slot) {
                    columns.prefetch_in_run(row, STREAM_AHEAD);
                }
                self.compute_one(columns, block, own.into(), sources, update);
            }
        }
    }

    #[inline(always)]
    fn compute_one(
        &self,
        columns: &[Columns<P>],
        block: Block,
        own: usize,
        sources: &mut Sources<P>,
        update: &impl Update<P>,
    ) {
        let (frame, slot) = (self.frame, &block.slots()[own]);
        let Some(row) = frame.find(columns, slot) else { return sources[own] = null() };
        sources[own] = row.global();
        // SAFETY: the node has one slot, in a block of this job. Its parent is another entity, in the same
        // block or in an earlier wave.
        unsafe {
            match sources.get(slot.plain_source()) {
                Some(&parent) => row.update(
                    parent,
                    frame.access.this_run(),
                    #[inline(always)]
                    |parent, local, global| update(parent, local, global),
                ),
                None => {
                    std::hint::cold_path();
                    frame.update_special(self.plan.forest(), slot, sources[slot.source_number()]);
                }
            }
        }
    }
}
