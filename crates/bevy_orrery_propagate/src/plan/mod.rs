//! The order in which a pass computes the nodes.
//!
//! The plan is a set of blocks, each in one *wave*. Two invariants make it sound to sweep the
//! blocks of a wave in parallel:
//!
//! - An entity has at most one live slot, the one that its [`Place`] names.
//! - A slot's parent is an earlier live slot of its block, or has a slot in an earlier wave.
//!
//! The unsafe code of [`crate::raw`] trusts them, and so trusts this module. Nothing outside it can
//! write a plan but through [`Plan::meet`], [`Plan::edit`] and [`Plan::settle`], which keep them
//! whatever they are told, in whatever order.

mod block;
mod blocks;
mod check;
mod edit;
mod forest;
mod layout;
mod marks;
mod mask;
mod place;
mod runs;
mod slot;
mod tidy;

pub(crate) use block::{Block, Dirty};
pub(crate) use forest::{Forest, Kind};
pub(crate) use marks::{Marks, Touched};
pub(crate) use mask::{BLOCK, Mask};
pub(crate) use place::{BlockId, INDEX_LIMIT, Packed, Place, Places, SlotId};
pub(crate) use slot::{Recipe, SOURCES, Slot, Source};

use blocks::Blocks;
use edit::Edits;

pub(crate) struct Plan {
    forest: Forest,
    blocks: Blocks,
    edits: Edits,
}

impl Plan {
    /// An empty plan, which uses `block_size` slots of each block.
    pub fn new(block_size: usize) -> Self {
        Self { forest: Forest::default(), blocks: Blocks::new(block_size), edits: Edits::default() }
    }

    pub fn forest(&self) -> &Forest {
        &self.forest
    }

    #[inline(always)]
    pub fn places(&self) -> &Places {
        &self.blocks.places
    }

    #[inline(always)]
    pub fn marks(&self) -> &Marks {
        &self.blocks.marks
    }

    /// The blocks of `wave`, if there is such a wave.
    pub fn wave(&self, wave: usize) -> Option<&[BlockId]> {
        self.blocks.waves.get(wave).map(|wave| &wave.blocks[..])
    }

    #[inline(always)]
    pub fn block(&self, id: BlockId) -> Block<'_> {
        self.blocks.get(id)
    }

    /// The slots of all blocks, by their [`SlotId::number`].
    #[inline(always)]
    pub fn slots(&self) -> &[Slot] {
        self.blocks.slots.as_flattened()
    }

    /// How many blocks there are, in use or not.
    pub fn block_count(&self) -> usize {
        self.blocks.headers.len()
    }

    /// How many nodes have a slot.
    pub fn len(&self) -> usize {
        self.blocks.live
    }

    /// Marks the children, in later waves, of the `dirty` slots of `block`.
    #[inline(always)]
    pub fn mark_below(&self, block: Block, dirty: &Mask) {
        for edge in block.header.edges.iter().filter(|edge| dirty.has(edge.from)) {
            if self.blocks.headers[edge.block.index()].epoch == edge.epoch {
                self.marks().mark_range(edge.block, edge.first, edge.last);
            }
        }
    }

    pub fn bytes(&self) -> usize {
        self.forest.bytes() + self.blocks.bytes() + self.edits.bytes()
    }
}
