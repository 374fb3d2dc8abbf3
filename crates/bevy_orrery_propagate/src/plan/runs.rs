//! Whether the nodes of a block lie in runs of rows, as they do if they were spawned together.

use std::sync::atomic::{AtomicU8, AtomicU64, Ordering::Relaxed};

use super::block::Block;
use super::mask::{Mask, WORDS};

/// How many sweeps trust one survey. Rows move without notice, and a survey costs a tenth of a sweep.
const TRUSTED: u8 = 12;
/// Rows that count as next to each other.
const NEAR: usize = 4;
/// The size of the table of rows seen: four times the rows of a block, so that few collide.
const BUCKETS: usize = 1024;

/// The last survey of a block. Like a slot's hint, it affects only speed.
#[derive(Default)]
pub(super) struct Runs {
    starts: [AtomicU64; WORDS],
    /// The sweeps left until the next survey.
    trusted: AtomicU8,
}

impl Runs {
    pub fn forget(&mut self) {
        *self.trusted.get_mut() = 0;
    }
}

impl Block<'_> {
    /// The slots whose row does not closely follow that of an earlier slot.
    #[inline(always)]
    pub fn run_starts(self) -> Mask {
        let Runs { starts, trusted } = &self.header.runs;
        let left = trusted.load(Relaxed).checked_sub(1).unwrap_or_else(|| {
            starts.iter().zip(self.survey().0).for_each(|(word, new)| word.store(new, Relaxed));
            TRUSTED
        });
        trusted.store(left, Relaxed);
        Mask(starts.each_ref().map(|word| word.load(Relaxed)))
    }

    #[inline(never)]
    fn survey(self) -> Mask {
        let mut seen = [false; BUCKETS];
        Mask(std::array::from_fn(|word| {
            let mut starts = 0;
            for (bit, slot) in self.used().iter().skip(word * 64).take(64).enumerate() {
                let (table, row) = slot.hint();
                // The factor keeps the tables apart.
                let bucket = table * 397 + row / NEAR;
                let follows = seen[bucket % BUCKETS] | seen[(bucket + 1) % BUCKETS];
                seen[(bucket + 1) % BUCKETS] = true;
                starts |= u64::from(!follows) << bit;
            }
            starts
        }))
    }
}
