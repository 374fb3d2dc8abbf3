//! One block of the plan: up to 256 nodes, each behind its parent.

use std::sync::atomic::{AtomicU16, AtomicU32, AtomicU64, Ordering::Relaxed};

use crate::mask::{BLOCK, Mask, WORDS};

/// Where a slot's parent value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Root,
    /// An earlier slot of the same block.
    Inside(u8),
    /// The entity at this position of [`Block::imports`], which is in an earlier wave.
    Import(u8),
}

const ROOT: u16 = 1 << 8;
const IMPORT: u16 = 1 << 9;
const RARE: u16 = 1 << 10;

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
        let source = match source {
            Source::Root => ROOT,
            Source::Inside(slot) => slot.into(),
            Source::Import(position) => IMPORT | u16::from(position),
        };
        let source = source | if rare { RARE } else { 0 };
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
    /// The slots marked dirty, before that is spread to their descendants.
    pub marks: [AtomicU64; WORDS],
    pub live: Mask,
    /// The slots that have, or had, a child in this block.
    pub inner: Mask,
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
    /// Clears the marks, and returns the live slots that were marked or lie below one that was.
    #[inline(always)]
    pub fn take_dirty(&self, body: &Body) -> Mask {
        let marked = Mask(std::array::from_fn(|word| self.marks[word].load(Relaxed)));
        self.marks.iter().for_each(|word| word.store(0, Relaxed));
        let mut dirty = marked.and(&self.live);
        let spreading = dirty.and(&self.inner);
        let Some(first) = spreading.0.iter().position(|&word| word != 0) else {
            return dirty;
        };
        if dirty == self.live {
            return dirty;
        }
        let mut flags = [0_u8; BLOCK];
        for word in first..(self.used as usize).div_ceil(64).min(WORDS) {
            let marked = dirty.0[word];
            let mut spread = 0;
            for bit in 0..64 {
                let slot = word * 64 + bit;
                let flag = (marked >> bit) as u8 & 1 | flags[usize::from(body.parents[slot])];
                flags[slot] = flag;
                spread |= u64::from(flag) << bit;
            }
            dirty.0[word] = spread;
        }
        dirty.and(&self.live)
    }
}
