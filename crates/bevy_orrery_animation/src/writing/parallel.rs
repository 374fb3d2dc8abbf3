//! Shares a list of rigs among the threads of Bevy's pool.

use std::sync::{Mutex, PoisonError};

use bevy_tasks::{ComputeTaskPool, TaskPool};

/// Waking a thread takes about as long as posing this many nodes.
const NODES_PER_THREAD: usize = 1000;
/// Enough that no thread waits long for the last one.
const JOBS_PER_THREAD: usize = 16;

/// Calls `work` with each item, the next ones that its thread will take, and a scratch value that is
/// the thread's own.
///
/// `nodes` says about how many nodes that poses in all. If they are few, this thread does it alone.
pub fn in_parallel<T: Send, S: Default + Send>(
    items: &mut [T],
    nodes: usize,
    scratches: &mut Vec<S>,
    work: impl Fn(&mut T, &[T], &mut S) + Sync,
) {
    let pool = || ComputeTaskPool::get_or_init(TaskPool::default);
    let wanted = (nodes / NODES_PER_THREAD).min(items.len());
    let threads = if wanted > 1 { wanted.min(pool().thread_num()).max(1) } else { 1 };
    if scratches.len() < threads {
        scratches.resize_with(threads, S::default);
    }
    let job = items.len().div_ceil(threads * JOBS_PER_THREAD).max(1);
    let jobs = Mutex::new(items.chunks_mut(job));
    let next = || jobs.lock().unwrap_or_else(PoisonError::into_inner).next();
    let run = &|scratch: &mut S| {
        while let Some(mut job) = next() {
            while let Some(item) = job.split_off_first_mut() {
                work(item, job, scratch);
            }
        }
    };
    let (own, others) = scratches[..threads].split_at_mut(1);
    if others.is_empty() {
        return run(&mut own[0]);
    }
    pool().scope(|scope| {
        others.iter_mut().for_each(|scratch| scope.spawn(async move { run(scratch) }));
        run(&mut own[0]);
    });
}
