//! Marks slots dirty, from any thread.

use std::sync::atomic::Ordering::Relaxed;

use super::{Edge, Plan, SlotId};
use crate::forest::NONE;
use crate::mask::Mask;

/// Gathers the marks for one block at a time, because an atomic operation for each slot costs more
/// than the rest of the scan. They are handed over when it is dropped.
pub(crate) struct Marker<'p> {
    plan: &'p Plan,
    block: u32,
    slots: Mask,
}

impl<'p> Marker<'p> {
    #[inline(always)]
    pub fn new(plan: &'p Plan) -> Self {
        Self { plan, block: NONE, slots: Mask::default() }
    }

    #[inline(always)]
    pub fn mark(&mut self, at: SlotId) {
        self.turn_to(at.block);
        self.slots.insert(at.slot);
    }

    #[inline(always)]
    pub fn follow(&mut self, edge: &Edge) {
        if self.plan.blocks[edge.block as usize].epoch == edge.epoch {
            self.turn_to(edge.block);
            self.slots.insert_range(edge.first, edge.last);
        }
    }

    #[inline(always)]
    fn turn_to(&mut self, block: u32) {
        if block != self.block {
            self.flush();
            self.block = block;
        }
    }

    #[inline(always)]
    fn flush(&mut self) {
        let Some(block) = self.plan.blocks.get(self.block as usize) else {
            return;
        };
        for (marks, slots) in block.marks.iter().zip(&mut self.slots.0) {
            if *slots != 0 {
                marks.fetch_or(std::mem::take(slots), Relaxed);
            }
        }
        for flag in [&self.plan.awake[self.block as usize], &self.plan.any_awake] {
            // Reading first keeps the cache line shared among the threads.
            if !flag.load(Relaxed) {
                flag.store(true, Relaxed);
            }
        }
    }
}

impl Drop for Marker<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.flush();
    }
}

impl Plan {
    /// Marks the newest slots of `block`, from `first` on.
    pub(super) fn mark_from(&mut self, first: SlotId) {
        let block = &mut self.blocks[first.block as usize];
        let mut slots = Mask::default();
        slots.insert_range(first.slot, (block.used - 1) as u8);
        for (marks, slots) in block.marks.iter_mut().zip(slots.0) {
            *marks.get_mut() |= slots;
        }
        *self.awake[first.block as usize].get_mut() = true;
        *self.any_awake.get_mut() = true;
    }

    /// Lists the blocks of `wave` that have marks, and lets them sleep again.
    pub fn take_awake(&mut self, wave: usize, list: &mut Vec<u32>) {
        list.clear();
        let blocks = self.waves[wave].blocks.iter().copied();
        list.extend(blocks.filter(|&id| std::mem::take(self.awake[id as usize].get_mut())));
    }
}
