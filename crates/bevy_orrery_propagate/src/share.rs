//! Shares a list of jobs among the threads of the compute pool, where that pays.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bevy_tasks::{ComputeTaskPool, TaskPool};

use crate::tuning::Tuning;

/// Runs `job(0..count)`, and returns when all are done. A job returns how much work it was.
///
/// Nothing says beforehand how much a job will find to do. So the calling thread starts alone, and
/// calls for help once the remaining jobs, if they are like the last one, are worth it.
pub(crate) fn share(tuning: &Tuning, count: usize, job: impl Fn(usize) -> usize + Sync) {
    let mut work = 0;
    for index in 0..count {
        let left = count - index;
        if left > 1 && tuning.threads > 1 && work * left >= tuning.parallel_work {
            return in_parallel(tuning, index..count, &job);
        }
        work = job(index);
    }
}

fn in_parallel(
    tuning: &Tuning,
    jobs: std::ops::Range<usize>,
    job: &(dyn Fn(usize) -> usize + Sync),
) {
    let next = AtomicUsize::new(jobs.start);
    let drain = || {
        let claims = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
        for index in claims.take_while(|&index| index < jobs.end) {
            job(index);
        }
    };
    let pool = ComputeTaskPool::get_or_init(TaskPool::default);
    let threads = pool.thread_num().min(tuning.threads).min(jobs.len());
    // A panic is held back until every thread has let go of the world.
    let panic = std::sync::Mutex::new(None);
    let drain = || {
        if let Err(payload) = std::panic::catch_unwind(std::panic::AssertUnwindSafe(drain)) {
            *panic.lock().unwrap_or_else(|poison| poison.into_inner()) = Some(payload);
        }
    };
    pool.scope(|scope| {
        for _ in 1..threads {
            scope.spawn(async { drain() });
        }
        drain();
    });
    if let Ok(Some(payload)) = panic.into_inner() {
        std::panic::resume_unwind(payload);
    }
}
