//! Settings that tests and benchmarks force. Users have none.

use bevy_ecs::world::World;

use crate::engine::Engine;
use crate::kernel::Kernel;
use crate::mask::BLOCK;
use crate::rule::Propagate;
use crate::watch;

/// How an engine does its work. No setting changes a result.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// The instruction set. One that the CPU lacks means the portable one.
    pub kernel: Kernel,
    /// The most threads to use.
    pub threads: usize,
    /// Slots used in a block, from 2 to 256.
    pub block_size: usize,
    /// Table rows that a thread scans at a time.
    pub rows_per_job: usize,
    /// The fewest blocks that a thread sweeps at a time.
    pub blocks_per_job: usize,
    /// The least work, in recomputed nodes, that is worth waking other threads for.
    pub parallel_work: usize,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            kernel: Kernel::best(),
            threads: usize::MAX,
            block_size: BLOCK,
            rows_per_job: 8192,
            blocks_per_job: 8,
            parallel_work: 12_000,
        }
    }
}

impl Tuning {
    /// Makes a world of a few dozen nodes take the paths of a very large one.
    pub fn tiny(block_size: usize) -> Self {
        Self {
            block_size,
            rows_per_job: 11,
            blocks_per_job: 2,
            parallel_work: 0,
            ..Self::default()
        }
    }
}

/// Starts the engine of `P` afresh, with `tuning`.
pub fn tune<P: Propagate>(world: &mut World, tuning: Tuning) {
    watch::install::<P>(world);
    world.resource_mut::<Engine<P>>().tuning = tuning;
    watch::restart::<P>(world);
}
