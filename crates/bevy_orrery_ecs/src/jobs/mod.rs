//! Shares work among the threads of Bevy's compute pool: one list of jobs with [`share`], or several
//! stages of them with a [`crew`].

#[expect(unsafe_code, reason = "a stage trusts the crew to run each job once")]
pub mod crew;
mod share;

use bevy_tasks::{ComputeTaskPool, TaskPool};
pub use share::{job_len, share, share_with, threads_for};

/// If nothing has started the pool yet, it gets a thread for each core.
fn pool() -> &'static TaskPool {
    ComputeTaskPool::get_or_init(TaskPool::default)
}
