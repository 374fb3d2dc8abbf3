//! Recomputes the dirty nodes of some blocks of one wave.

use std::ptr::null;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bevy_orrery_ecs::Ones;

use super::Frame;
use super::agenda::{Agenda, Entry, Parent};
use super::dirty::Awake;
use super::lookahead::{Lookahead, run_starts};
use crate::kernel::{Job, Update};
use crate::plan::{BLOCK, Dirty, Plan, SOURCES};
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
    /// Whether blocks may have gained slots in this pass.
    pub patched: bool,
    /// Whether the scan left the ticks of the locals to the sweep.
    pub probing: bool,
    /// Counts the nodes that were dirty by way of their parent.
    pub carried: &'a AtomicUsize,
}

/// The global of each source of the block in hand that a dirty slot has. That of a root is null.
type Sources<P> = [*const <P as Propagate>::Global; SOURCES];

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
        nodes + blocks.len() * NODES_PER_BLOCK
    }
}

impl<P: Propagate> Sweep<'_, P> {
    /// Recomputes the `dirty` slots of each block of the agenda. `STREAMING` changes only what is
    /// prefetched.
    #[inline(always)]
    fn compute<const STREAMING: bool>(
        &self,
        agenda: &Agenda,
        dirty: &[Dirty],
        sources: &mut Sources<P>,
        update: &impl Update<P>,
    ) {
        let frame = self.frame;
        let (columns, now) = (frame.columns, frame.access.this_run());
        let mut ahead = Lookahead::<P, STREAMING>::start(self.plan, columns, agenda);
        let mut clean = agenda.parents.iter();
        for (&Entry { block, parents, .. }, dirty) in agenda.entries.iter().zip(dirty) {
            for &Parent { slot, source } in clean.by_ref().take(parents) {
                ahead.at_parent();
                sources[source] = frame.find(columns, slot).map_or(null(), |row| row.global());
            }
            ahead.at_block();
            for (&word, first) in dirty.all.0.iter().zip((0..BLOCK).step_by(64)) {
                for own in Ones(word).map(|bit| (first + bit) % BLOCK) {
                    ahead.at_node();
                    let slot = &block.slots()[own];
                    let Some(row) = frame.find(columns, slot) else {
                        sources[own] = null();
                        continue;
                    };
                    ahead.at_row(&row);
                    sources[own] = row.global();
                    // SAFETY: the node has one slot, in a block of this job. Its parent is another
                    // entity, in the same block or in an earlier wave.
                    unsafe {
                        match sources.get(slot.plain_source()) {
                            Some(&parent) => row.update(
                                parent,
                                now,
                                #[inline(always)]
                                |parent, local, global| update(parent, local, global),
                            ),
                            None => {
                                std::hint::cold_path();
                                let parent = sources[slot.source_number()];
                                frame.update_special(self.plan.forest(), slot, parent);
                            }
                        }
                    }
                }
            }
        }
    }
}
