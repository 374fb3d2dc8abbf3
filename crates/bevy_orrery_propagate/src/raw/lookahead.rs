//! Asks for the rows of a sweep before it needs them.
//!
//! This is where a sweep's tuning is. Nothing here touches a component, or affects a result.

use arrayvec::ArrayVec;

use super::agenda::{Agenda, Entry, Parent};
use super::columns::Columns;
use super::dirty::Awake;
use super::frame::hinted;
use super::sweep::LONGEST_JOB;
use crate::plan::{BLOCK, Dirty, Mask, Plan, Slot};
use crate::rule::Propagate;
use bevy_orrery_ecs::prefetch::CAN_PREFETCH;

/// How many nodes ahead rows are asked for: enough to cover the latency of memory.
const AHEAD: usize = 16;
/// The same for a job that streams, whose nodes take less time.
pub(super) const STREAM_AHEAD: usize = 48;
/// A job streams unless more than one node in this many is clean, or starts a run of rows.
const STRAYS: usize = 8;
/// The tables whose runs are told apart. Rows in more than these seldom lie in runs.
const TABLES: usize = 16;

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
    if !CAN_PREFETCH {
        // With no starts, nothing is listed.
        return Some(dirty.iter().map(|_| Mask::default()).collect());
    }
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

/// Keeps ahead of a sweep through one agenda. That lists the starts of the runs if the job is
/// `STREAMING`, and else all dirty nodes. Each list here is what is left of the agenda's.
pub(super) struct Lookahead<'a, P: Propagate, const STREAMING: bool> {
    columns: &'a [Columns<P>],
    slots: &'a [Slot],
    entries: &'a [Entry<'a>],
    parents: &'a [Parent<'a>],
    nodes: &'a [u32],
    /// For each table, where its last run started.
    last_starts: [usize; TABLES],
}

impl<'a, P: Propagate, const STREAMING: bool> Lookahead<'a, P, STREAMING> {
    #[inline(always)]
    pub fn start(plan: &'a Plan, columns: &'a [Columns<P>], agenda: &'a Agenda<'a>) -> Self {
        let mut ahead = Self {
            columns,
            slots: plan.slots(),
            entries: &agenda.entries,
            parents: &agenda.parents,
            nodes: &agenda.nodes,
            last_starts: [usize::MAX / 2; TABLES],
        };
        (0..AHEAD).for_each(|_| ahead.at_parent());
        (0..AHEAD).for_each(|_| ahead.at_node());
        ahead.at_block();
        ahead
    }

    /// Asks for the first rows of the runs of the next block.
    #[inline(always)]
    pub fn at_block(&mut self) {
        let Some(entry) = self.entries.split_off_first().filter(|_| STREAMING) else { return };
        // Many short runs are the levels of a tree, which go on from those of the block before.
        let rows = (entry.block.used().len() / 4 / entry.nodes.max(1)).clamp(2, AHEAD);
        for _ in 0..entry.nodes {
            let Some((table, first)) = self.next_node().map(Slot::hint) else { return };
            let last = std::mem::replace(&mut self.last_starts[table % TABLES], first);
            // A run that goes on from the last is asked for by that one's nodes.
            let rows = if first.wrapping_sub(last) <= BLOCK { 1 } else { rows };
            if let Some(columns) = self.columns.get(table) {
                (first..first + rows).for_each(|row| columns.prefetch_in_run(row, 0));
            }
        }
    }

    /// Asks for the row of a later parent.
    #[inline(always)]
    pub fn at_parent(&mut self) {
        if let Some(parent) = self.parents.split_off_first()
            && let Some((columns, row)) = hinted(self.columns, parent.slot)
        {
            columns.prefetch_parent(row);
        }
    }

    /// Asks for the row of a later node.
    #[inline(always)]
    pub fn at_node(&mut self) {
        if !STREAMING
            && let Some(slot) = self.next_node()
            && let Some((columns, row)) = hinted(self.columns, slot)
        {
            columns.prefetch_node(row);
        }
    }

    #[inline(always)]
    fn next_node(&mut self) -> Option<&'a Slot> {
        self.slots.get(*self.nodes.split_off_first()? as usize)
    }
}
