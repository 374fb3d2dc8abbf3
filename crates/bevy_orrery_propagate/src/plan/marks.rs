//! Which slots are dirty.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::SlotId;
use crate::journal::{bytes_of, reserve_tightly};
use crate::mask::{BLOCK, WORDS};

/// A byte for each slot, so that any thread can mark one with a plain store. Bits would need an
/// atomic operation, which costs more than the rest of the scan.
#[derive(Default)]
pub(crate) struct Marks {
    slots: Vec<AtomicBool>,
    /// For each *line* of 64 slots, whether it has a mark.
    touched: Vec<AtomicBool>,
}

/// Marks slots. It is a copy of the two slices, which a loop can keep in registers.
#[derive(Clone, Copy)]
pub(crate) struct Marker<'a> {
    slots: &'a [AtomicBool],
    touched: &'a [AtomicBool],
}

impl Marker<'_> {
    /// Marks the slot with this [`SlotId::number`]. Returns false if there is no such slot.
    #[inline(always)]
    pub fn try_mark(self, number: u32) -> bool {
        let Some(mark) = self.slots.get(number as usize) else { return false };
        mark.store(true, Relaxed);
        let touched = &self.touched[number as usize / 64];
        // Reading first keeps this cache line shared among the threads.
        if !touched.load(Relaxed) {
            touched.store(true, Relaxed);
        }
        true
    }
}

impl Marks {
    pub fn add_block(&mut self) {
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
    pub fn mark(&self, at: SlotId) {
        self.marker().try_mark(at.number());
    }

    #[inline(always)]
    pub fn mark_range(&self, block: u32, first: u8, last: u8) {
        let [first, last] = [first, last].map(|slot| SlotId { block, slot }.number() as usize);
        let set = |flag: &AtomicBool| flag.store(true, Relaxed);
        self.slots[first..=last].iter().for_each(set);
        self.touched[first / 64..=last / 64].iter().for_each(set);
    }

    #[inline(always)]
    pub fn any_in(&self, block: u32) -> bool {
        let lines = &self.touched[block as usize * WORDS..][..WORDS];
        lines.iter().fold(false, |any, touched| any | touched.load(Relaxed))
    }

    /// The lines of `block`, each with the flag that says whether it has a mark.
    #[inline(always)]
    pub fn lines(&self, block: u32) -> impl Iterator<Item = (&AtomicBool, &[AtomicBool; 64])> {
        let first = block as usize * WORDS;
        self.touched[first..][..WORDS].iter().zip(&self.slots.as_chunks().0[first..])
    }

    pub fn bytes(&self) -> usize {
        bytes_of(&self.slots) + bytes_of(&self.touched)
    }
}
