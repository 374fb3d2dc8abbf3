//! Runs stages of jobs, and shares them among the threads of the compute pool where that pays.
//!
//! The calling thread *leads*: it alone starts a stage. *Helpers* stay from one stage to the next,
//! because waking a thread takes as long as a job does.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError, RwLock};

use bevy_tasks::{ComputeTaskPool, TaskPool};

use super::pool;

/// How often a waiting thread yields before it sleeps or leaves: for about as long as a long job.
const PATIENCE: usize = 200;

/// When work is shared. Its unit is the caller's.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The most threads to use.
    pub threads: usize,
    /// The least work that is worth waking other threads for.
    pub parallel_work: usize,
}

/// Jobs that may run at once.
#[derive(Clone, Copy)]
pub struct Stage {
    /// How many there are.
    pub jobs: usize,
    /// A guess at the work of each.
    pub work_per_job: usize,
    /// A guess at the work of the stages after this one.
    pub work_after: usize,
}

/// Work that comes in stages, each of which must be over before the next starts.
pub trait Stages: Send + Sync {
    /// Starts the next stage. `work` is what the last one came to.
    fn advance(&mut self, work: usize) -> Option<Stage>;

    /// Runs one job of the present stage, and returns how much work it was.
    ///
    /// # Safety
    ///
    /// No other thread may be running the same job.
    unsafe fn run(&self, job: usize) -> usize;
}

impl Stage {
    fn is_worth_sharing(&self, next: usize, limits: &Limits) -> bool {
        let left = self.jobs - next;
        left > 1 && left * self.work_per_job + self.work_after >= limits.parallel_work
    }
}

/// How many threads a crew can have. A pool that nothing has started yet is not started for this.
pub fn threads(limits: &Limits) -> usize {
    ComputeTaskPool::try_get().map_or(1, |pool| pool.thread_num()).min(limits.threads).max(1)
}

/// Runs each job of each stage once, and returns when all are done.
pub fn run(limits: &Limits, stages: &mut dyn Stages) {
    let mut work = 0;
    while let Some(mut stage) = stages.advance(std::mem::take(&mut work)) {
        for job in 0..stage.jobs {
            if limits.threads > 1 && stage.is_worth_sharing(job, limits) && pool().thread_num() > 1
            {
                return Crew::new(stages, stage.jobs, job, work).run(pool(), limits, stage);
            }
            // SAFETY: no other thread is at work.
            stage.work_per_job = unsafe { stages.run(job) };
            work += stage.work_per_job;
        }
    }
}

struct Board<'a> {
    stages: &'a mut dyn Stages,
    /// The jobs in the present stage.
    jobs: usize,
}

struct Crew<'a> {
    /// Each thread reads this while it runs jobs, so the lead's turn to write is the barrier between
    /// two stages.
    board: RwLock<Board<'a>>,
    next_job: AtomicUsize,
    work: AtomicUsize,
    /// Rises with each stage that has jobs for the helpers.
    round: AtomicUsize,
    is_over: AtomicBool,
    helpers: AtomicUsize,
    /// The first panic is held back until every thread has let go of the world.
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

impl<'a> Crew<'a> {
    fn new(stages: &'a mut dyn Stages, jobs: usize, next_job: usize, work: usize) -> Self {
        Self {
            board: RwLock::new(Board { stages, jobs }),
            next_job: next_job.into(),
            work: work.into(),
            round: 0.into(),
            is_over: false.into(),
            helpers: 0.into(),
            panic: None.into(),
        }
    }

    fn run(self, pool: &TaskPool, limits: &Limits, first: Stage) {
        let (crew, threads) = (&self, threads(limits));
        pool.scope(|scope| {
            let call_for_help = |jobs_left: usize| {
                for _ in crew.helpers.load(Relaxed) + 1..threads.min(jobs_left) {
                    crew.helpers.fetch_add(1, Relaxed);
                    scope.spawn(async move { crew.help() });
                }
            };
            crew.guard(|| crew.lead(first, limits, call_for_help));
            crew.is_over.store(true, Relaxed);
        });
        if let Ok(Some(payload)) = self.panic.into_inner() {
            resume_unwind(payload);
        }
    }

    fn lead(&self, first: Stage, limits: &Limits, call_for_help: impl Fn(usize)) {
        let mut next = Some(first);
        // Only a panic of this thread poisons the lock.
        while let Some(stage) = next
            && let Ok(board) = self.board.read()
        {
            self.run_jobs(&board, |job, last_work| {
                let work_per_job = last_work.unwrap_or(stage.work_per_job);
                if (Stage { work_per_job, ..stage }).is_worth_sharing(job, limits) {
                    call_for_help(stage.jobs - job);
                }
            });
            drop(board);
            next = self.advance();
        }
    }

    /// Waits for the helpers to finish their jobs, and starts the next stage.
    fn advance(&self) -> Option<Stage> {
        let mut board =
            wait_for(|| self.board.try_write().ok()).or_else(|| self.board.write().ok())?;
        if self.is_over.load(Relaxed) {
            return None;
        }
        let stage = board.stages.advance(self.work.swap(0, Relaxed))?;
        board.jobs = stage.jobs;
        self.next_job.store(0, Relaxed);
        drop(board);
        self.round.fetch_add(usize::from(stage.jobs > 1), Relaxed);
        Some(stage)
    }

    fn help(&self) {
        while !self.is_over.load(Relaxed) {
            let round = self.round.load(Relaxed);
            // It must not block: a rule that waits for tasks of its own may be running this one
            // inside a job, for which the lead is waiting.
            if let Ok(board) = self.board.try_read() {
                // The lead must learn of a panic before it can start another stage.
                self.guard(|| self.run_jobs(&board, |_, _| {}));
            }
            let is_news = || self.round.load(Relaxed) != round || self.is_over.load(Relaxed);
            if wait_for(|| is_news().then_some(())).is_none() {
                break;
            }
        }
        self.helpers.fetch_sub(1, Relaxed);
    }

    /// Runs jobs of the present stage until none is left. Before each, calls `before` with it and
    /// the work of the last.
    fn run_jobs(&self, board: &Board, before: impl Fn(usize, Option<usize>)) {
        let (mut last, mut work) = (None, 0);
        let claims = std::iter::repeat_with(|| self.next_job.fetch_add(1, Relaxed));
        for job in claims.take_while(|&job| job < board.jobs) {
            before(job, last);
            // SAFETY: the counter hands out each job once, and is reset only between stages.
            work += *last.insert(unsafe { board.stages.run(job) });
        }
        self.work.fetch_add(work, Relaxed);
    }

    fn guard(&self, work: impl FnOnce()) {
        if let Err(payload) = catch_unwind(AssertUnwindSafe(work)) {
            self.panic.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(payload);
            self.is_over.store(true, Relaxed);
        }
    }
}

/// Asks until there is an answer, or patience runs out.
fn wait_for<T>(mut ask: impl FnMut() -> Option<T>) -> Option<T> {
    (0..PATIENCE).find_map(|_| {
        ask().or_else(|| {
            std::thread::yield_now();
            None
        })
    })
}
