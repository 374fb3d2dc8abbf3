//! Recomputes the dirty nodes of one wave.

use std::ptr::null;

use super::Frame;
use super::frame::{Row, prefetch_value};
use crate::forest::{Forest, NONE};
use crate::kernel::{Job, Update};
use crate::mask::{BLOCK, Ones, WORDS};
use crate::patch::Records;
use crate::plan::{Marker, Plan, Source};
use crate::rule::Propagate;
use crate::share::share;
use crate::tuning::Tuning;

/// How many nodes are found and prefetched ahead of the one being computed.
const LOOKAHEAD: usize = 32;
/// What it costs to take up a block, in recomputed nodes.
const NODES_PER_BLOCK: usize = 24;

impl<P: Propagate> Frame<'_, P> {
    /// Recomputes the dirty nodes of `wave`, and marks their children in later waves.
    pub fn sweep(&self, records: &mut Records, tuning: &Tuning, wave: usize, awake: &mut Vec<u32>) {
        records.plan.take_awake(wave, awake);
        let (plan, forest) = (&records.plan, &records.forest);
        let step = tuning.blocks_per_job.max(1);
        share(tuning, awake.len().div_ceil(step), |index| {
            let blocks = &awake[index * step..awake.len().min((index + 1) * step)];
            P::accelerate(tuning.kernel, Sweep { frame: self, plan, forest, blocks })
        });
    }
}

/// Some blocks of one wave. No other job has any of them.
struct Sweep<'a, P> {
    frame: &'a Frame<'a, P>,
    plan: &'a Plan,
    forest: &'a Forest,
    blocks: &'a [u32],
}

/// A node that is found and waits to be computed.
struct Step<'a, P: Propagate> {
    row: Row<'a, P>,
    /// Null for a root.
    parent: *const P::Global,
    rare: bool,
}

impl<P: Propagate> Sweep<'_, P> {
    #[inline(always)]
    fn compute(&self, step: Step<P>, update: &impl Update<P>) {
        // SAFETY: the node has one slot, in a block of this job. Its parent is another entity,
        // either in the same block or in an earlier wave, so no other thread writes that either.
        unsafe {
            let parent = step.parent.as_ref();
            if step.rare {
                self.frame.update_rare(self.forest, step.row, parent);
            } else {
                step.row.update(parent, self.frame.access.this_run(), update);
            }
        }
    }
}

impl<P: Propagate> Job<P> for Sweep<'_, P> {
    #[inline(always)]
    fn run(self, update: impl Update<P>) -> usize {
        let Self { frame, plan, .. } = self;
        let fetch = |row: Option<Row<P>>| {
            let global = row.map_or(null(), |row| row.global().cast_const());
            prefetch_value(global);
            global
        };
        let mut marker = Marker::new(plan);
        let mut ring = [const { None }; LOOKAHEAD];
        let mut steps = 0;
        // For each dirty slot of the block in hand, its global.
        let mut globals = [null::<P::Global>(); BLOCK];
        let mut import = (NONE, null());

        for &id in self.blocks {
            let (block, body) = (&plan.blocks[id as usize], &plan.bodies[id as usize]);
            let dirty = block.take_dirty(body);
            for edge in block.edges.iter().filter(|edge| dirty.has(edge.from)) {
                marker.follow(edge);
            }
            for word in 0..WORDS {
                for bit in Ones(dirty.0[word]) {
                    let index = (word * 64 + bit) % BLOCK;
                    let slot = &body.slots[index];
                    let Some(row) = frame.find(slot) else {
                        globals[index] = null();
                        continue;
                    };
                    row.prefetch();
                    globals[index] = row.global();
                    let parent = match slot.source() {
                        Source::Inside(parent) if dirty.has(parent) => globals[usize::from(parent)],
                        Source::Inside(parent) => {
                            fetch(frame.find(&body.slots[usize::from(parent)]))
                        }
                        Source::Import(position) => {
                            let entity = block.imports[usize::from(position)];
                            if import.0 != entity {
                                import = (entity, fetch(frame.look_up(entity)));
                            }
                            import.1
                        }
                        Source::Root => null(),
                    };
                    let step = Step { row, parent, rare: slot.is_rare() };
                    if let Some(due) = ring[steps % LOOKAHEAD].replace(step) {
                        self.compute(due, &update);
                    }
                    steps += 1;
                }
            }
        }
        for late in steps..steps + LOOKAHEAD {
            if let Some(due) = ring[late % LOOKAHEAD].take() {
                self.compute(due, &update);
            }
        }
        steps + self.blocks.len() * NODES_PER_BLOCK
    }
}
