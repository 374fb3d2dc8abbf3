//! The scan and the waves of one pass, each cut into jobs that share no node.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use super::Frame;
use super::dirty::Awake;
use super::scan::{Scan, Span};
use super::sweep::{LONGEST_JOB, Sweep};
use crate::lists::bytes_of;
use crate::plan::{BLOCK, Plan, Touched};
use crate::rule::Propagate;
use crate::tuning::Tuning;
use bevy_orrery_ecs::jobs::crew::{self, Stage, Stages};

/// With this many jobs for each thread, the last to finish keeps the others waiting little.
const JOBS_PER_THREAD: usize = 8;
/// The longest job of the scan, in units of the shortest.
const LONGEST_SPAN: usize = 8;
/// How many changed nodes the scan marks in the time that a sweep probes one.
const MARKS_PER_PROBE: usize = 2;

/// What earlier passes found to do, which is the best guess at this one. It changes no result.
#[derive(Clone, Copy, Default)]
pub(crate) struct History {
    scan_work: usize,
    /// These three are of the last pass that swept anything.
    sweep_work: usize,
    blocks: usize,
    carried: usize,
    pub most_jobs: usize,
    pub probed: bool,
}

/// Working lists that are kept from pass to pass.
#[derive(Default)]
pub(crate) struct Lists {
    columns: Vec<Span>,
    spans: Vec<Span>,
    awake: Vec<Awake>,
}

impl Lists {
    pub fn bytes(&self) -> usize {
        bytes_of(&self.columns) + bytes_of(&self.spans) + bytes_of(&self.awake)
    }
}

#[derive(Clone, Copy)]
enum Step {
    Start,
    Scan,
    Wave { number: usize, blocks_per_job: usize },
}

struct Run<'a, P: Propagate> {
    frame: &'a Frame<'a, P>,
    plan: &'a Plan,
    tuning: &'a Tuning,
    lists: &'a mut Lists,
    patched: bool,
    step: Step,
    before: History,
    now: History,
    any_marked: AtomicBool,
    carried: AtomicUsize,
}

impl<P: Propagate> Frame<'_, P> {
    /// Finds what changed, and recomputes it and all below it, wave by wave.
    pub fn run(
        &mut self,
        (plan, patched): (&mut Plan, bool),
        tuning: &Tuning,
        lists: &mut Lists,
        history: &mut History,
    ) {
        lists.awake.clear();
        lists.awake.reserve(plan.block_count());
        let mut run = Run {
            frame: self,
            plan,
            tuning,
            lists,
            patched,
            step: Step::Start,
            before: *history,
            now: History::default(),
            any_marked: AtomicBool::new(patched),
            carried: AtomicUsize::new(0),
        };
        crew::run(&tuning.limits(), &mut run);
        let now = History { carried: run.carried.into_inner(), ..run.now };
        let History { sweep_work, blocks, carried, .. } =
            if now.blocks > 0 { now } else { *history };
        *history = History { sweep_work, blocks, carried, ..now };
    }
}

impl<P: Propagate> Run<'_, P> {
    fn start_scan(&mut self) -> Stage {
        let (frame, least) = (self.frame, self.tuning.rows_per_job.max(1));
        let Lists { columns, spans, .. } = &mut *self.lists;
        columns.clear();
        columns.extend(frame.input_columns());
        spans.clear();
        // So that a later pass, in which more has changed, need not allocate.
        spans.reserve(columns.iter().map(|column| column.end.div_ceil(least)).sum());
        columns.retain(|column| frame.may_have_changed(column));

        // Where most nodes lie below one that changed, finding each that did is wasted. The sweep
        // then probes from the top instead, and stops at the first change on each path.
        let (nodes, carried) = (self.plan.len(), self.before.carried);
        let enough = (nodes.saturating_sub(carried) * MARKS_PER_PROBE).max(nodes / 4).max(1);
        let probed = || columns.iter().filter(|column| frame.can_be_probed(column));
        self.now.probed = self.tuning.probe.unwrap_or_else(|| {
            enough <= probed().map(|column| column.end).sum()
                && enough <= frame.estimate_changes(probed())
        });
        if self.now.probed {
            columns.retain(|column| !frame.can_be_probed(column));
        }

        let rows: usize = columns.iter().map(|column| column.end).sum();
        let step = (rows / crew::threads(&self.tuning.limits()) / JOBS_PER_THREAD)
            .clamp(least, least * LONGEST_SPAN);
        for column in columns {
            let span = |start| Span { start, end: column.end.min(start + step), ..*column };
            spans.extend((0..column.end).step_by(step).map(span));
        }
        self.step = Step::Scan;
        let work = if self.now.probed == self.before.probed { self.before.scan_work } else { 0 };
        Stage { jobs: spans.len(), work_per_job: work / spans.len().max(1), work_after: 0 }
    }

    fn start_wave(&mut self, number: usize) -> Option<Stage> {
        let (marks, awake, probing) = (self.plan.marks(), &mut self.lists.awake, self.now.probed);
        let blocks = self.plan.wave(number)?.iter();
        let blocks = blocks.map(|&block| Awake { block, touched: marks.take_touched(block) });
        awake.clear();
        awake.extend(blocks.filter(|block| probing || block.touched != Touched::default()));

        // Long jobs keep the prefetching going, but there must be enough of them to share.
        let per_block = self.before.sweep_work.checked_div(self.before.blocks).unwrap_or(BLOCK);
        let (work, threads) = (awake.len() * per_block, crew::threads(&self.tuning.limits()));
        let work_after = self.before.sweep_work.saturating_sub(self.now.sweep_work + work);
        let blocks_per_job = if threads > 1 && work + work_after >= self.tuning.parallel_work {
            let least = self.tuning.work_per_job.div_ceil(per_block.max(1)).clamp(1, LONGEST_JOB);
            (awake.len() / threads / JOBS_PER_THREAD).clamp(least, LONGEST_JOB)
        } else {
            LONGEST_JOB
        };
        let jobs = awake.len().div_ceil(blocks_per_job);
        self.step = Step::Wave { number, blocks_per_job };
        self.now.blocks += awake.len();
        self.now.most_jobs = self.now.most_jobs.max(jobs);
        Some(Stage { jobs, work_per_job: work / jobs.max(1), work_after })
    }
}

impl<P: Propagate> Stages for Run<'_, P> {
    fn advance(&mut self, work: usize) -> Option<Stage> {
        match self.step {
            Step::Start => Some(self.start_scan()),
            Step::Scan => {
                self.now.scan_work = work;
                (self.now.probed || self.any_marked.load(Relaxed)).then(|| self.start_wave(0))?
            }
            Step::Wave { number, .. } => {
                self.now.sweep_work += work;
                self.start_wave(number + 1)
            }
        }
    }

    unsafe fn run(&self, job: usize) -> usize {
        let Self { frame, plan, patched, ref any_marked, ref carried, .. } = *self;
        let kernel = self.tuning.kernel;
        if let Step::Wave { blocks_per_job, .. } = self.step {
            let blocks = self.lists.awake.chunks(blocks_per_job).nth(job).unwrap_or_default();
            let probing = self.now.probed;
            P::accelerate(kernel, Sweep { frame, plan, blocks, kernel, patched, probing, carried })
        } else {
            P::accelerate(kernel, Scan { frame, plan, span: self.lists.spans[job], any_marked })
        }
    }
}
