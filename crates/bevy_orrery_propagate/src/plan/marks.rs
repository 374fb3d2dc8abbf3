//! Which slots are dirty.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::mask::{BLOCK, WORDS};
use super::place::{BlockId, Packed, SlotId};
use crate::lists::{bytes_of, reserve_tightly};

/// A byte for each slot, so that any thread can mark one with a plain store. Bits would need an
/// atomic operation, which costs more than the rest of the scan.
#[derive(Default)]
pub(crate) struct Marks {
    slots: Vec<AtomicBool>,
    /// For each *line* of 64 slots, whether it has a mark.
    touched: Vec<AtomicBool>,
}

/// Which lines of a block have a mark.
pub(crate) type Touched = [bool; WORDS];

/// Marks slots. It is a copy of the two slices, which a loop can keep in registers.
#[derive(Clone, Copy)]
pub(crate) struct Marker<'a> {
    slots: &'a [AtomicBool],
    touched: &'a [AtomicBool],
}

impl Marker<'_> {
    /// Marks the slot that `place` is. Returns false if it is no slot.
    #[inline(always)]
    pub fn try_mark(self, place: Packed) -> bool {
        let Some(mark) = self.slots.get(place.number()) else { return false };
        mark.store(true, Relaxed);
        touch(&self.touched[place.number() / 64]);
        true
    }
}

/// Reading first keeps the cache line, which holds the flags of 16 blocks, shared among threads.
#[inline(always)]
fn touch(flag: &AtomicBool) {
    if !flag.load(Relaxed) {
        flag.store(true, Relaxed);
    }
}

impl Marks {
    pub(super) fn add_block(&mut self) {
        let len = self.slots.len() + BLOCK;
        reserve_tightly(&mut self.slots, len);
        self.slots.resize_with(len, AtomicBool::default);
        self.touched.resize_with(len / 64, AtomicBool::default);
    }

    #[inline(always)]
    pub fn marker(&self) -> Marker<'_> {
        Marker { slots: &self.slots, touched: &self.touched }
    }

    #[inline(always)]
    pub(super) fn mark(&self, at: SlotId) {
        self.slots[at.number()].store(true, Relaxed);
        touch(&self.touched[at.number() / 64]);
    }

    #[inline(always)]
    pub(super) fn mark_range(&self, block: BlockId, first: u8, last: u8) {
        let [first, last] = [first, last].map(|slot| SlotId { block, slot }.number());
        self.slots[first..=last].iter().for_each(|mark| mark.store(true, Relaxed));
        self.touched[first / 64..=last / 64].iter().for_each(touch);
    }

    /// Says which lines of `block` have a mark, and forgets it. One thread does this for a whole
    /// wave, so that the others never write to the cache lines of these flags.
    #[inline(always)]
    pub fn take_touched(&self, block: BlockId) -> Touched {
        let flags = &self.touched.as_chunks::<WORDS>().0[block.index()];
        let touched = flags.each_ref().map(|flag| flag.load(Relaxed));
        if touched != Touched::default() {
            flags.iter().for_each(|flag| flag.store(false, Relaxed));
        }
        touched
    }

    /// The marks of `block`, line by line.
    #[inline(always)]
    pub fn lines(&self, block: BlockId) -> &[[AtomicBool; 64]; WORDS] {
        &self.slots.as_chunks().0.as_chunks().0[block.index()]
    }

    pub(super) fn bytes(&self) -> usize {
        bytes_of(&self.slots) + bytes_of(&self.touched)
    }
}
