//! Finds the slots of some blocks that a sweep must recompute.

use std::ptr::from_ref;
use std::sync::atomic::AtomicBool;

use arrayvec::ArrayVec;

use super::frame::hinted;
use super::sweep::{LONGEST_JOB, Sweep};
use crate::plan::{Block, BlockId, Dirty, Mask, Slot, Touched};
use crate::rule::Propagate;
use bevy_orrery_ecs::prefetch::prefetch;

/// A block that a sweep takes up.
#[derive(Clone, Copy)]
pub(super) struct Awake {
    pub block: BlockId,
    pub touched: Touched,
}

impl<P: Propagate> Sweep<'_, P> {
    /// The dirty slots of each block. Marks their children in later waves.
    ///
    /// Each loop asks for what the next one reads, so that the cache misses of all blocks overlap.
    #[inline(always)]
    pub fn find_dirty(&self) -> ArrayVec<Dirty, LONGEST_JOB> {
        let Self { frame, plan, blocks, patched, probing, .. } = *self;
        let lines = |awake: &Awake| plan.marks().lines(awake.block).iter().zip(awake.touched);
        for awake in blocks {
            plan.block(awake.block).prefetch_header();
            lines(awake).filter(|&(_, touched)| touched).for_each(|(line, _)| prefetch(line));
        }
        let mut sets = ArrayVec::new();
        for awake in blocks {
            let mut marked = Mask::default();
            for ((line, touched), word) in lines(awake).zip(&mut marked.0) {
                // SAFETY: only this job has the block, and other jobs mark only later waves.
                *word = if touched { unsafe { take_line(line) } } else { 0 };
            }
            let block = plan.block(awake.block);
            block.prefetch_for(&if probing { block.heads().without(&marked) } else { marked });
            sets.push(Dirty { all: marked, tops: marked });
        }
        for (awake, marked) in blocks.iter().zip(&sets) {
            let block = plan.block(awake.block);
            if patched {
                frame.find_newcomers(block.used());
                frame.find_newcomers(block.imports());
            }
            if probing {
                self.prefetch_probes(block, &marked.all);
            }
        }
        for (awake, dirty) in blocks.iter().zip(&mut sets) {
            let block = plan.block(awake.block);
            let has_changed = probing.then_some(
                #[inline(always)]
                |slot: &Slot| frame.has_changed(slot),
            );
            *dirty = block.spread(&dirty.all, has_changed);
            plan.mark_below(block, &dirty.all);
        }
        sets
    }

    /// A probe starts at each head that is not marked, and goes on to its first child.
    #[inline(always)]
    fn prefetch_probes(&self, block: Block, marked: &Mask) {
        block.heads().without(marked).for_each(|head| {
            for slot in [head, head.saturating_add(1)] {
                let hint = hinted(self.frame.columns, &block.slots()[usize::from(slot)]);
                hint.into_iter().for_each(|(columns, row)| columns.prefetch_tick(row));
            }
        });
    }
}

/// Returns a bit for each mark of `line`, and clears them.
///
/// # Safety
///
/// No other thread may touch the line.
#[inline(always)]
unsafe fn take_line(line: &[AtomicBool; 64]) -> u64 {
    // SAFETY: the bytes are in cells, which the caller gives us.
    let line = unsafe { from_ref(line).cast::<[[u8; 8]; 8]>().cast_mut().replace([[0; 8]; 8]) };
    // The product gathers the lowest bit of each byte in the highest byte.
    let bits = |bytes| (u64::from_le_bytes(bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
    u64::from_le_bytes(line.map(bits))
}
