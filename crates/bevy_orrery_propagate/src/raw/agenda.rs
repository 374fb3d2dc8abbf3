//! Lists the nodes and the parents that a sweep is going to touch, across the ends of blocks.

use arrayvec::ArrayVec;

use bevy_orrery_ecs::Ones;

use super::sweep::LONGEST_JOB;
use crate::plan::{BLOCK, Block, BlockId, Dirty, Mask, Plan, Slot, SlotId, Source};
use bevy_orrery_ecs::prefetch::prefetch;

/// The nodes and the parents on an agenda. Asking ahead stalls once for each agenda, and a longer
/// one would crowd the rows out of the nearest cache.
const NODES: usize = 8 * BLOCK;
const PARENTS: usize = 3 * BLOCK;
/// More slots of a block than this follow each other closely, and the CPU fetches those itself.
const FEW: usize = 16;

/// A clean parent of a dirty node.
pub(super) struct Parent<'a> {
    pub slot: &'a Slot,
    /// The number of the [`Source`] that it is to its children.
    pub source: usize,
}

/// A block, with how many of the agenda's parents and nodes are its own.
pub(super) struct Entry<'a> {
    pub block: Block<'a>,
    pub parents: usize,
    pub nodes: usize,
}

#[derive(Default)]
pub(super) struct Agenda<'a> {
    pub entries: ArrayVec<Entry<'a>, LONGEST_JOB>,
    pub parents: ArrayVec<Parent<'a>, PARENTS>,
    /// Each is a [`SlotId::number`].
    pub nodes: ArrayVec<u32, NODES>,
}

impl<'a> Agenda<'a> {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.entries.clear();
        self.parents.clear();
        self.nodes.clear();
    }

    /// Adds a block, the parents of its `dirty` slots, and its slots `listed`. Returns false if
    /// there is no room for that. An empty agenda has room.
    #[inline(always)]
    pub fn add(&mut self, plan: &'a Plan, id: BlockId, dirty: &Dirty, listed: &Mask) -> bool {
        let (tops, nodes, parents) = (dirty.tops.len(), listed.len(), self.parents.len());
        if self.nodes.remaining_capacity() < nodes || self.parents.remaining_capacity() < tops {
            return false;
        }
        let block = plan.block(id);
        self.add_parents(block, dirty, tops);
        if nodes <= FEW {
            listed.for_each(|slot| prefetch(&block.slots()[usize::from(slot)]));
        }
        let first = SlotId { block: id, slot: 0 }.number() as u32;
        for (&word, first) in listed.0.iter().zip((first..).step_by(64)) {
            self.nodes.extend(Ones(word).map(|bit| first + bit as u32));
        }
        self.entries.push(Entry { block, parents: self.parents.len() - parents, nodes });
        true
    }

    /// Adds at most `tops` parents.
    #[inline(always)]
    fn add_parents(&mut self, block: Block<'a>, dirty: &Dirty, tops: usize) {
        // Taking all that could be needed is quicker than asking nearly as many nodes what they need.
        let clean = block.inner().without(&dirty.all);
        if (clean.len() + block.imports().len()) * 4 <= tops * 3 {
            clean.for_each(|slot| self.add_parent(block, Source::Inside(slot)));
            for position in 0..block.imports().len() {
                self.add_parent(block, Source::Import(position as u8));
            }
            return;
        }
        // Siblings share an entry. A branch for that would often be mispredicted.
        let (mut needed, mut count, mut last) = ([0; BLOCK], 0, Source::Root.number());
        dirty.tops.for_each(|top| {
            let source = block.slots()[usize::from(top)].source_number();
            needed[count % BLOCK] = top;
            count += usize::from(std::mem::replace(&mut last, source) != source);
        });
        for &top in &needed[..count] {
            match block.slots()[usize::from(top)].source() {
                Source::Inside(slot) if dirty.all.has(slot) => {}
                source => self.add_parent(block, source),
            }
        }
    }

    #[inline(always)]
    fn add_parent(&mut self, block: Block<'a>, source: Source) {
        let slot = match source {
            Source::Inside(slot) => &block.slots()[usize::from(slot)],
            Source::Import(position) => &block.imports()[usize::from(position)],
            Source::Root => return,
        };
        prefetch(slot);
        self.parents.push(Parent { slot, source: source.number() });
    }
}
