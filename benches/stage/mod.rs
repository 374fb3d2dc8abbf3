//! The scenes of the benchmark, and the apps that play them.

mod arrays;
mod cast;
mod floor;
mod safe;
mod scenes;
mod shapes;
mod show;

use std::num::NonZeroUsize;

use bevy_tasks::{ComputeTaskPool, TaskPoolBuilder};

pub use cast::Role;
pub use scenes::{Group, Movers, SCENES, Scene, Target, Twist, rigs};
pub use shapes::RIG;
pub use show::{Frame, Show};

/// Gives the compute pool this many threads, or one for each core, and returns how many it has.
pub fn start_threads(threads: Option<NonZeroUsize>) -> usize {
    let pool = TaskPoolBuilder::new();
    let pool = threads.into_iter().fold(pool, |pool, threads| pool.num_threads(threads.get()));
    ComputeTaskPool::get_or_init(|| pool.build()).thread_num()
}
