//! Lists what a sweep is going to touch, so that it can ask for that memory well ahead.
//!
//! This is where a sweep's tuning is. Nothing here touches a component.

use arrayvec::ArrayVec;

use super::columns::Columns;
use super::dirty::Awake;
use super::frame::hinted;
use super::sweep::LONGEST_JOB;
use crate::plan::{BLOCK, Block, BlockId, Dirty, Mask, Ones, Plan, Slot, SlotId, Source};
use crate::prefetch::prefetch;
use crate::rule::Propagate;

/// How many nodes ahead rows are asked for: enough to cover the latency of memory.
pub(super) const AHEAD: usize = 24;
/// The same in a run of rows. Several runs take turns, so each needs less.
pub(super) const AHEAD_IN_RUN: usize = 16;
/// The nodes and the parents on an agenda. Asking ahead stalls once for each agenda, and a longer
/// one would crowd the rows out of the nearest cache.
const NODES: usize = 8 * BLOCK;
const PARENTS: usize = 3 * BLOCK;
/// A job streams unless more than one node in this many is clean, or starts a run of rows.
const STRAYS: usize = 8;

/// If nearly all nodes of `blocks` are dirty and lie in runs of rows, the slots that start the runs.
///
/// Such a job *streams*: each node asks for a row a little further on in its own table, which takes
/// a fifth of the instructions of asking for the row of a later node.
#[inline(always)]
pub(super) fn run_starts(
    plan: &Plan,
    blocks: &[Awake],
    dirty: &[Dirty],
) -> Option<ArrayVec<Mask, LONGEST_JOB>> {
    let blocks = blocks.iter().map(|awake| plan.block(awake.block));
    let nodes: usize = dirty.iter().map(|dirty| dirty.all.len()).sum();
    let skipped = blocks.clone().next_back()?.position() + 1
        - blocks.clone().next()?.position()
        - dirty.len();
    let used = blocks.clone().map(|block| block.used().len()).sum::<usize>() + skipped * BLOCK;
    if (used - nodes) * STRAYS > used {
        return None;
    }
    let (mut all_starts, mut count) = (ArrayVec::new(), 0);
    for (block, dirty) in blocks.zip(dirty) {
        let starts = block.run_starts().and(&dirty.all);
        count += starts.len();
        if count * STRAYS > nodes {
            return None;
        }
        all_starts.push(starts);
    }
    Some(all_starts)
}

/// Some nodes of some blocks, in order, and the clean parents of the dirty nodes of those blocks.
pub(super) struct Agenda<'a, P: Propagate> {
    plan: &'a Plan,
    columns: &'a [Columns<P>],
    /// Each is a [`SlotId::number`].
    nodes: ArrayVec<u32, NODES>,
    /// Each with the number of the [`Source`] that it is.
    parents: ArrayVec<(&'a Slot, usize), PARENTS>,
    /// Each block, with how many parents and nodes it has here.
    blocks: ArrayVec<(Block<'a>, usize, usize), LONGEST_JOB>,
}

impl<'a, P: Propagate> Agenda<'a, P> {
    #[inline(always)]
    pub fn new(plan: &'a Plan, columns: &'a [Columns<P>]) -> Self {
        Self {
            plan,
            columns,
            nodes: ArrayVec::new(),
            parents: ArrayVec::new(),
            blocks: ArrayVec::new(),
        }
    }

    #[inline(always)]
    pub fn blocks(&self) -> &[(Block<'a>, usize, usize)] {
        &self.blocks
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.parents.clear();
        self.blocks.clear();
    }

    /// Adds a block with its slots `listed`, or returns false if there is no room for it. An empty
    /// agenda has room.
    #[inline(always)]
    pub fn add(&mut self, id: BlockId, dirty: &Dirty, listed: &Mask) -> bool {
        let (tops, parents) = (dirty.tops.len(), self.parents.len());
        if self.nodes.remaining_capacity() < BLOCK || self.parents.remaining_capacity() < tops {
            return false;
        }
        let block = self.plan.block(id);
        self.add_parents(block, dirty, tops);
        let first = SlotId { block: id, slot: 0 }.number() as u32;
        for (&word, first) in listed.0.iter().zip((first..).step_by(64)) {
            self.nodes.extend(Ones(word).map(|bit| first + bit as u32));
        }
        self.blocks.push((block, self.parents.len() - parents, listed.len()));
        true
    }

    /// Adds at most `tops` parents.
    #[inline(always)]
    fn add_parents(&mut self, block: Block<'a>, dirty: &Dirty, tops: usize) {
        let mut add = |source: Source| match source {
            Source::Inside(slot) if !dirty.all.has(slot) => {
                self.parents.push((&block.slots()[usize::from(slot)], source.number()));
            }
            Source::Import(position) => {
                self.parents.push((&block.imports()[usize::from(position)], source.number()));
            }
            _ => {}
        };
        // Taking all that could be needed is quicker than asking many nodes what they need.
        let clean = block.inner().without(&dirty.all);
        if clean.len() + block.imports().len() <= tops / 2 {
            clean.for_each(|slot| add(Source::Inside(slot)));
            (0..block.imports().len()).for_each(|position| add(Source::Import(position as u8)));
        } else {
            let mut last = Source::Root;
            dirty.tops.for_each(|top| {
                let source = block.slots()[usize::from(top)].source();
                if std::mem::replace(&mut last, source) != source {
                    add(source);
                }
            });
        }
    }

    /// Asks for the first rows, which no earlier node can ask for.
    #[inline(always)]
    pub fn start(&self, streaming: bool) -> (Parents<'_, 'a, P>, Nodes<'_, P>) {
        let Self { columns, ref parents, ref nodes, .. } = *self;
        let slots = self.plan.slots();
        parents.iter().take(2 * AHEAD).for_each(|&(slot, _)| prefetch(slot));
        nodes.iter().take(2 * AHEAD).for_each(|&node| prefetch(&slots[node as usize]));
        let first_runs = self.blocks.first().map_or(0, |&(_, _, starts)| starts);
        for &node in nodes.iter().take(if streaming { first_runs } else { 0 }) {
            if let Some((columns, row)) = hinted(columns, &slots[node as usize]) {
                (row..row + AHEAD_IN_RUN).for_each(|row| columns.prefetch_in_run(row));
            }
        }
        let (parents, mut nodes) = (Parents { columns, parents }, Nodes { columns, slots, nodes });
        (0..AHEAD).for_each(|position| parents.prefetch(position));
        (0..AHEAD).for_each(|_| nodes.prefetch_next());
        (parents, nodes)
    }
}

/// The parents of an agenda that are still to come.
pub(super) struct Parents<'b, 'a, P: Propagate> {
    columns: &'b [Columns<P>],
    parents: &'b [(&'a Slot, usize)],
}

impl<'a, P: Propagate> Parents<'_, 'a, P> {
    #[inline(always)]
    fn prefetch(&self, position: usize) {
        if let Some(&(later, _)) = self.parents.get(position + AHEAD) {
            prefetch(later);
        }
        if let Some(&(slot, _)) = self.parents.get(position)
            && let Some((columns, row)) = hinted(self.columns, slot)
        {
            columns.prefetch_parent(row);
        }
    }
}

impl<'a, P: Propagate> Iterator for Parents<'_, 'a, P> {
    type Item = (&'a Slot, usize);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        self.prefetch(AHEAD);
        self.parents.split_off_first().copied()
    }
}

/// The nodes of an agenda whose rows are still to be asked for.
pub(super) struct Nodes<'a, P: Propagate> {
    columns: &'a [Columns<P>],
    slots: &'a [Slot],
    nodes: &'a [u32],
}

impl<P: Propagate> Nodes<'_, P> {
    #[inline(always)]
    pub fn prefetch_next(&mut self) {
        if let Some(&later) = self.nodes.get(AHEAD) {
            prefetch(self.slots.as_ptr().wrapping_add(later as usize));
        }
        if let Some(&node) = self.nodes.split_off_first()
            && let Some((columns, row)) = hinted(self.columns, &self.slots[node as usize])
        {
            columns.prefetch_node(row);
        }
    }
}
