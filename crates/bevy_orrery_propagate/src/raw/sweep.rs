//! Recomputes the dirty nodes of some blocks of one wave.

use std::ptr::null;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::Frame;
use super::agenda::{AHEAD_IN_RUN, Agenda, run_starts};
use super::dirty::Awake;
use crate::kernel::{Job, Update};
use crate::plan::{BLOCK, Dirty, Ones, Plan, SOURCES};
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
        let Self { frame, plan, blocks, carried, .. } = self;
        let dirty = self.find_dirty();
        let starts = run_starts(plan, blocks, &dirty);
        let (mut agenda, mut sources) = (Agenda::new(plan, frame.columns), [null(); SOURCES]);
        let (mut next, mut nodes, mut tops) = (0, 0, 0);
        while next < blocks.len() {
            let first = next;
            agenda.clear();
            while let Some((awake, dirty)) = blocks.get(next).zip(dirty.get(next))
                && agenda.add(
                    awake.block,
                    dirty,
                    starts.as_ref().map_or(&dirty.all, |all| &all[next]),
                )
            {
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
        agenda: &Agenda<P>,
        dirty: &[Dirty],
        sources: &mut Sources<P>,
        update: &impl Update<P>,
    ) {
        let frame = self.frame;
        let (columns, now) = (frame.columns, frame.access.this_run());
        let (mut parents, mut ahead) = agenda.start(STREAMING);
        for (&(block, clean, listed), dirty) in agenda.blocks().iter().zip(dirty) {
            for (slot, source) in parents.by_ref().take(clean) {
                sources[source] = frame.find(columns, slot).map_or(null(), |row| row.global());
            }
            if STREAMING {
                (0..listed).for_each(|_| ahead.prefetch_next());
            }
            for (&word, first) in dirty.all.0.iter().zip((0..BLOCK).step_by(64)) {
                for own in Ones(word).map(|bit| (first + bit) % BLOCK) {
                    if !STREAMING {
                        ahead.prefetch_next();
                    }
                    let slot = &block.slots()[own];
                    let Some(row) = frame.find(columns, slot) else {
                        sources[own] = null();
                        continue;
                    };
                    if STREAMING {
                        let (table, index) = row.position();
                        table.prefetch_in_run(index + AHEAD_IN_RUN);
                    }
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
                                let parent = sources[slot.source().number()];
                                frame.update_special(self.plan.forest(), slot, parent);
                            }
                        }
                    }
                }
            }
        }
    }
}
