//! One block of the plan: up to 256 nodes, each behind its parent.

use std::sync::atomic::{AtomicU16, AtomicU32};

use crate::mask::{BLOCK, Mask, Ones, WORDS};

/// Where a slot's parent value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Root,
    /// An earlier slot of the same block.
    Inside(u8),
    /// The entity at this position of [`Block::imports`], which is in an earlier wave.
    Import(u8),
}

/// Each [`Source::number`] is below this.
pub(crate) const SOURCES: usize = 1 << 10;
const IMPORT: u16 = 1 << 8;
const ROOT: u16 = 1 << 9;
const RARE: u16 = 1 << 10;

impl Source {
    #[inline(always)]
    pub fn number(self) -> usize {
        usize::from(match self {
            Self::Root => ROOT,
            Self::Inside(slot) => slot.into(),
            Self::Import(position) => IMPORT | u16::from(position),
        })
    }
}

#[derive(Default)]
pub(crate) struct Slot {
    pub entity: u32,
    /// Where the entity was last seen. Only a hint: it is checked at each use, and mended.
    pub row: AtomicU32,
    pub table: AtomicU16,
    source: u16,
}

impl Slot {
    pub fn new(entity: u32, source: Source, rare: bool) -> Self {
        let source = source.number() as u16 | if rare { RARE } else { 0 };
        Self { entity, source, ..Self::default() }
    }

    #[inline(always)]
    pub fn source(&self) -> Source {
        if self.source & (ROOT | IMPORT) == 0 {
            Source::Inside(self.source as u8)
        } else if self.source & IMPORT != 0 {
            Source::Import(self.source as u8)
        } else {
            Source::Root
        }
    }

    /// The number of the [`source`](Self::source), with no branch.
    #[inline(always)]
    pub fn source_number(&self) -> usize {
        usize::from(self.source) % SOURCES
    }

    /// Whether the node has a modifier, or a ghost between it and its parent node.
    #[inline(always)]
    pub fn is_rare(&self) -> bool {
        self.source & RARE != 0
    }
}

/// The nodes in slots `first..=last` of `block` are children of the node in slot `from`.
#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub block: u32,
    /// The edge is void unless this is still the target's [`Block::epoch`].
    pub epoch: u32,
    pub from: u8,
    pub first: u8,
    pub last: u8,
}

/// The small, hot part of a block. Slots are only ever appended: one that is vacated stays a hole
/// until the whole block is released, so an edge can never point at a newcomer.
#[derive(Default)]
#[repr(C, align(64))]
pub(crate) struct Block {
    pub live: Mask,
    /// The slots that have, or had, a child in this block.
    pub inner: Mask,
    /// The first slot of each *piece*: a run of slots that all lie below its first.
    pub heads: Mask,
    /// The slots of the pieces that hang from another piece of this block.
    pub grafts: Mask,
    pub edges: Vec<Edge>,
    /// Rises each time that the block is released.
    pub epoch: u32,
    pub used: u32,
    pub imports: Vec<u32>,
    pub wave: u32,
    /// Where the block stands in its wave's list.
    pub position: u32,
}

/// The large part of a block.
pub(crate) struct Body {
    /// Each slot's parent in this block, or the slot itself if it has none there.
    pub parents: [u8; BLOCK],
    pub slots: [Slot; BLOCK],
}

impl Default for Body {
    fn default() -> Self {
        Self { parents: [0; BLOCK], slots: std::array::from_fn(|_| Slot::default()) }
    }
}

impl Block {
    /// The live slots that are `marked`, or lie below one that is.
    #[inline(always)]
    pub fn spread(&self, body: &Body, marked: Mask) -> Mask {
        let marked = marked.and(&self.live);
        let spreading = marked.and(&self.inner);
        if spreading == Mask::default() {
            return marked;
        }
        let whole_pieces = marked.and(&self.heads).trailing_until(&self.heads);
        let mut dirty = marked.or(&whole_pieces).and(&self.live);
        let behind = spreading.trailing_until(&self.heads).or(&self.grafts);
        let doubtful = behind.and(&self.live).without(&dirty);
        for word in 0..WORDS {
            for bit in Ones(doubtful.0[word]) {
                dirty.0[word] |= u64::from(dirty.has(body.parents[word * 64 + bit])) << bit;
            }
        }
        dirty
    }
}
