//! One block of the plan: up to 256 nodes, each behind its parent.

use super::mask::{BLOCK, Mask, WORDS};
use super::place::BlockId;
use super::runs::Runs;
use super::slot::{Slot, Source};
use bevy_orrery_ecs::prefetch::{LINE, prefetch};

/// The nodes in slots `first..=last` of `block` are children of the node in slot `from`.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub block: BlockId,
    /// The edge is void unless this is still the target's epoch.
    pub epoch: u32,
    pub from: u8,
    pub first: u8,
    pub last: u8,
}

/// Slots are only ever appended: one that is vacated stays a hole until the whole block is
/// released, so an edge can never point at a newcomer.
///
/// They are appended a *piece* at a time: a node, its *head*, and nodes below it, depth-first.
#[derive(Default)]
#[repr(C, align(64))]
pub(super) struct Header {
    pub live: Mask,
    /// The slots that have, or had, a child in this block.
    pub inner: Mask,
    pub heads: Mask,
    /// The heads whose parent is in this block.
    pub grafts: Mask,
    pub edges: Vec<Edge>,
    /// The parents that are in earlier waves. Each has a hint of its own.
    pub imports: Vec<Slot>,
    /// Rises each time that the block is released.
    pub epoch: u32,
    pub used: u32,
    pub wave: u32,
    /// Where the block stands in its wave's list.
    pub position: u32,
    pub runs: Runs,
}

/// The slots of a block that a sweep recomputes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Dirty {
    pub all: Mask,
    /// Those whose parent may be other than a dirty slot of this block.
    pub tops: Mask,
}

/// A block, to read.
#[derive(Clone, Copy)]
pub(crate) struct Block<'a> {
    pub(super) header: &'a Header,
    pub(super) slots: &'a [Slot; BLOCK],
    /// For each slot, the last one of its piece that lies below it, or the slot itself.
    pub(super) reach: &'a [u8; BLOCK],
}

impl<'a> Block<'a> {
    #[inline(always)]
    pub fn slots(self) -> &'a [Slot; BLOCK] {
        self.slots
    }

    /// The slots that hold a node or a hole.
    #[inline(always)]
    pub fn used(self) -> &'a [Slot] {
        &self.slots[..self.header.used as usize]
    }

    #[inline(always)]
    pub fn imports(self) -> &'a [Slot] {
        &self.header.imports
    }

    /// Where the block stands in its wave.
    #[inline(always)]
    pub fn position(self) -> usize {
        self.header.position as usize
    }

    /// The live slots that may have a child in this block.
    #[inline(always)]
    pub fn inner(self) -> Mask {
        self.header.inner.and(&self.header.live)
    }

    /// The live slots that start a piece.
    #[inline(always)]
    pub fn heads(self) -> Mask {
        self.header.heads.and(&self.header.live)
    }

    /// The live slots that are `marked`, or lie below one that is. With `has_changed`, so are those
    /// of which it says yes. It is asked only about slots that would otherwise stay clean.
    #[inline(always)]
    pub fn spread(self, marked: &Mask, has_changed: Option<impl Fn(&Slot) -> bool>) -> Dirty {
        let Header { live, inner, grafts, .. } = self.header;
        let marked = marked.and(live);
        let open =
            if has_changed.is_some() { *live } else { marked.and(inner).or(grafts).and(live) };
        // `below` has the slots that a dirty one of their piece reaches.
        let (mut found, mut below) = (marked, Mask::default());
        for word in 0..WORDS {
            let mut left = open.0[word] & !below.0[word];
            while left != 0 {
                let at = (word * 64 + left.trailing_zeros() as usize) as u8;
                left &= left - 1;
                let slot = &self.slots[usize::from(at)];
                let is_dirty = |parent| found.has(parent) || below.has(parent);
                if marked.has(at)
                    || grafts.has(at) && matches!(slot.source(), Source::Inside(up) if is_dirty(up))
                    || has_changed.as_ref().is_some_and(
                        #[inline(always)]
                        |has_changed| has_changed(slot),
                    )
                {
                    found.insert(at);
                    below = below.or(&Mask::after(at, self.reach[usize::from(at)]));
                    left &= !below.0[word];
                }
            }
        }
        Dirty { all: found.or(&below).and(live), tops: found.without(&below) }
    }

    #[inline(always)]
    pub fn prefetch_header(self) {
        let header = std::ptr::from_ref(self.header);
        for byte in (0..size_of::<Header>()).step_by(LINE) {
            prefetch(header.wrapping_byte_add(byte));
        }
    }

    /// Asks for what [`spread`](Self::spread) and a sweep read, if it starts from `seeds`.
    #[inline(always)]
    pub fn prefetch_for(self, seeds: &Mask) {
        /// More slots than this mostly share their cache lines.
        const FEW: usize = 24;
        prefetch(self.header.edges.as_ptr());
        prefetch(self.header.imports.as_ptr());
        for word in (0..WORDS).filter(|&word| seeds.0[word] & self.header.inner.0[word] != 0) {
            prefetch(&self.reach[word * 64]);
            prefetch(&self.reach[word * 64 + 63]);
        }
        if seeds.len() <= FEW {
            seeds.for_each(|slot| prefetch(&self.slots[usize::from(slot)]));
        } else if seeds.and(&self.header.inner) == Mask::default() {
            // Many leaves, each of which is asked for its parent before any is computed.
            self.used().iter().step_by(LINE / size_of::<Slot>()).for_each(|slot| prefetch(slot));
        }
    }
}
