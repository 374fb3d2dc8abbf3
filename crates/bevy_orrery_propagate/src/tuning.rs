//! Settings that tests and benchmarks force. Users have none.

use bevy_ecs::world::World;
use bevy_orrery_ecs::jobs::crew::Limits;

use crate::engine::Engine;
use crate::kernel::Kernel;
use crate::plan::BLOCK;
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
    /// The fewest table rows that a thread scans at a time.
    pub rows_per_job: usize,
    /// The least work, in recomputed nodes, that a thread sweeps at a time. Each job starts with a
    /// few cache misses that nothing overlaps.
    pub work_per_job: usize,
    /// The least work, in recomputed nodes, that is worth waking other threads for.
    pub parallel_work: usize,
    /// Whether to probe for changes in place of scanning. `None` leaves it to each pass.
    pub probe: Option<bool>,
    /// The fewest edited entities for which a survey takes the place of the observers.
    pub shortest_burst: usize,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            kernel: Kernel::best(),
            threads: usize::MAX,
            block_size: BLOCK,
            rows_per_job: 2048,
            work_per_job: 1024,
            parallel_work: 12_000,
            probe: None,
            shortest_burst: 4096,
        }
    }
}

impl Tuning {
    /// Makes a world of a few dozen nodes take the paths of a very large one.
    pub fn tiny(block_size: usize) -> Self {
        Self {
            block_size,
            rows_per_job: 11,
            work_per_job: 50,
            parallel_work: 0,
            shortest_burst: block_size,
            ..Self::default()
        }
    }

    pub(crate) fn limits(&self) -> Limits {
        Limits { threads: self.threads, parallel_work: self.parallel_work }
    }
}

/// Starts the engine of `P` afresh, with `tuning`.
pub fn tune<P: Propagate>(world: &mut World, tuning: Tuning) {
    watch::install::<P>(world);
    world.resource_mut::<Engine<P>>().tuning = tuning;
    watch::restart::<P>(world);
}
