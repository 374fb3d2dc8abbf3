//! Shares one list of jobs. The calling thread takes jobs too.

use std::sync::{Mutex, PoisonError};

use super::pool;

/// Enough that no thread waits long for the last one.
const JOBS_PER_THREAD: usize = 16;

/// How many threads are worth waking for this much `work`, if each needs at least `work_per_thread`.
/// The pool is started only if that is more than one.
pub fn threads_for(work: usize, work_per_thread: usize) -> usize {
    match work / work_per_thread {
        0 | 1 => 1,
        wanted => wanted.min(pool().thread_num()).max(1),
    }
}

/// How many of these `items` make one job.
pub fn job_len(items: usize, threads: usize) -> usize {
    if threads > 1 { items.div_ceil(threads * JOBS_PER_THREAD) } else { items }.max(1)
}

/// Calls `run` with each job, on this many threads.
pub fn share<J>(jobs: impl Iterator<Item = J> + Send, threads: usize, run: impl Fn(J) + Sync) {
    share_with(jobs, threads, &mut Vec::<()>::new(), |job, ()| run(job));
}

/// Like [`share`], with one of `scratches` for each thread. The list grows to have enough.
pub fn share_with<J, S: Default + Send>(
    jobs: impl Iterator<Item = J> + Send,
    threads: usize,
    scratches: &mut Vec<S>,
    run: impl Fn(J, &mut S) + Sync,
) {
    scratches.resize_with(scratches.len().max(threads).max(1), S::default);
    let jobs = Mutex::new(jobs);
    let next = || jobs.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work = &|scratch: &mut S| std::iter::from_fn(next).for_each(|job| run(job, scratch));
    let (own, others) = scratches[..threads.max(1)].split_at_mut(1);
    if others.is_empty() {
        return work(&mut own[0]);
    }
    pool().scope(|scope| {
        others.iter_mut().for_each(|scratch| scope.spawn(async move { work(scratch) }));
        work(&mut own[0]);
    });
}
