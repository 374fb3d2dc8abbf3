//! Recomputes the dirty nodes of one wave.

use std::mem::MaybeUninit;
use std::ptr::{from_ref, null};
use std::sync::atomic::Ordering::Relaxed;

use super::Frame;
use super::queue::Queue;
use super::step::{Group, Step, prefetch_value};
use crate::forest::Forest;
use crate::kernel::{Job, prefetch};
use crate::mask::{BLOCK, Mask, Ones, WORDS};
use crate::patch::Records;
use crate::plan::{Block, Body, Plan, SOURCES, Source};
use crate::rule::Propagate;
use crate::share::share;
use crate::tuning::Tuning;

/// What it costs to take up a block, in recomputed nodes.
const NODES_PER_BLOCK: usize = 24;
/// The most blocks in one job.
const LONGEST_JOB: usize = 32;
/// Up to this many dirty slots of a block are prefetched one by one.
const FEW: usize = 24;
/// Beyond this many, their entities mostly share cache lines, and asking for some brings the rest.
const MANY: usize = 64;
const EVERY_FOURTH: Mask = Mask([0x1111_1111_1111_1111; WORDS]);

impl<P: Propagate> Frame<'_, P> {
    /// Recomputes the dirty nodes of `wave`, and marks their children in later waves.
    pub fn sweep(&self, records: &Records, tuning: &Tuning, wave: usize, awake: &mut Vec<u32>) {
        let (plan, forest) = (&records.plan, &records.forest);
        awake.clear();
        awake.extend(plan.waves[wave].blocks.iter().filter(|&&id| plan.marks.any_in(id)));
        // Long jobs keep the prefetching going, but there must be enough of them to share.
        let step = ((awake.len() / 128).max(1) * tuning.blocks_per_job).clamp(1, LONGEST_JOB);
        share(tuning, awake.len().div_ceil(step), |index| {
            let blocks = &awake[index * step..awake.len().min((index + 1) * step)];
            P::accelerate(
                tuning.kernel,
                Sweep { frame: self, plan, forest, blocks, patched: records.patched },
            )
        });
    }
}

/// Some blocks of one wave. No other job has any of them.
struct Sweep<'a, P> {
    frame: &'a Frame<'a, P>,
    plan: &'a Plan,
    forest: &'a Forest,
    blocks: &'a [u32],
    patched: bool,
}

/// For each [`Source`] of the block in hand that a dirty slot has, its global.
type Sources<P> = [*const <P as Propagate>::Global; SOURCES];

impl<P: Propagate> Job<P> for Sweep<'_, P> {
    #[inline(always)]
    fn run(self, update: impl Fn(Group<P>)) -> usize {
        let Self { frame, plan, forest, blocks, .. } = self;
        let columns = frame.columns;
        let mut ring = [const { MaybeUninit::uninit() }; _];
        let mut queue = Queue::new(&mut ring, frame.access.this_run(), update);
        let mut sources: Sources<P> = [null(); _];
        let mut work = 0;
        let mut dirty_sets = [Mask::default(); LONGEST_JOB];
        self.find_dirty(&mut dirty_sets);
        for (position, (&id, dirty)) in blocks.iter().zip(&dirty_sets).enumerate() {
            let (block, body) = (&plan.blocks[id as usize], &plan.bodies[id as usize]);
            let next = &plan.bodies[*blocks.get(position + 1).unwrap_or(&id) as usize];
            dirty.and(if dirty.len() > MANY { &EVERY_FOURTH } else { dirty }).for_each(|slot| {
                Frame::<P>::prefetch_hint(columns, &body.slots[usize::from(slot)])
            });
            let all_found = self.find_clean_sources(block, body, dirty, &mut sources);
            let mut last_found = Source::Root;
            work += NODES_PER_BLOCK + dirty.len();
            for word in 0..WORDS {
                for bit in Ones(dirty.0[word]) {
                    let index = (word * 64 + bit) % BLOCK;
                    let slot = &body.slots[index];
                    prefetch(&next.slots[index]);
                    let Some(row) = frame.find(columns, slot) else {
                        sources[index] = null();
                        continue;
                    };
                    sources[index] = row.global;
                    if !all_found {
                        let source = slot.source();
                        let is_dirty =
                            matches!(source, Source::Inside(parent) if dirty.has(parent));
                        if !is_dirty && source != last_found {
                            self.find_source(block, body, source, &mut sources);
                            last_found = source;
                        }
                    }
                    let parent = sources[slot.source_number()];
                    // SAFETY: the node has one slot, in a block of this job. Its parent is another
                    // entity, in the same block or in an earlier wave. So the step is ours.
                    unsafe {
                        if slot.is_rare() {
                            std::hint::cold_path();
                            queue.flush();
                            frame.update_rare(forest, slot.entity, parent);
                        } else {
                            queue.push(Step { row, parent });
                        }
                    }
                }
            }
        }
        queue.flush();
        work
    }
}

impl<P: Propagate> Sweep<'_, P> {
    /// Finds the dirty slots of each block, and marks their children in later waves.
    ///
    /// Each loop asks for what the next one reads, so that the cache misses of all blocks overlap.
    #[inline(always)]
    fn find_dirty(&self, sets: &mut [Mask]) {
        let Self { plan, blocks, .. } = *self;
        let parts = |id: u32| (&plan.blocks[id as usize], &plan.bodies[id as usize]);
        blocks.iter().for_each(|&id| plan.prefetch(id));
        for (&id, marked) in blocks.iter().zip(&mut *sets) {
            let (block, body) = parts(id);
            *marked = self.take_marks(id);
            prefetch(block.edges.as_ptr());
            prefetch(block.imports.as_ptr());
            for word in (0..WORDS).filter(|&word| marked.0[word] != 0) {
                prefetch(&body.parents[word * 64]);
                prefetch(&body.parents[word * 64 + 63]);
            }
        }
        for (&id, dirty) in blocks.iter().zip(&mut *sets) {
            let (block, body) = parts(id);
            if self.patched {
                self.frame.find_newcomers(&body.slots[..block.used as usize]);
            }
            *dirty = block.spread(body, *dirty);
            for edge in block.edges.iter().filter(|edge| dirty.has(edge.from)) {
                plan.follow(edge);
            }
            if dirty.len() <= FEW {
                dirty.for_each(|slot| {
                    prefetch(&body.slots[usize::from(slot)]);
                    prefetch(&body.slots[usize::from(body.parents[usize::from(slot)])]);
                });
            }
        }
    }

    /// Returns the marks of a block, and clears them.
    #[inline(always)]
    fn take_marks(&self, id: u32) -> Mask {
        let mut marked = Mask::default();
        for ((touched, line), word) in self.plan.marks.lines(id).zip(&mut marked.0) {
            if touched.load(Relaxed) {
                touched.store(false, Relaxed);
                // SAFETY: the bytes are in cells. Only this job has the block, and other jobs mark
                // only later waves.
                let line = unsafe {
                    from_ref(line).cast::<[[u8; 8]; 8]>().cast_mut().replace([[0; 8]; 8])
                };
                // The product gathers the lowest bit of each byte in the highest byte.
                let bits = |bytes| {
                    (u64::from_le_bytes(bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
                };
                *word = u64::from_le_bytes(line.map(bits));
            }
        }
        marked
    }

    /// Finds the global of `source`.
    #[inline(always)]
    fn find_source(&self, block: &Block, body: &Body, source: Source, sources: &mut Sources<P>) {
        let frame = self.frame;
        let row = match source {
            Source::Inside(slot) => frame.find(frame.columns, &body.slots[usize::from(slot)]),
            Source::Import(position) => frame.look_up(block.imports[usize::from(position)]),
            Source::Root => None,
        };
        sources[source.number()] = row.map_or(null(), |row| row.global);
        prefetch_value(sources[source.number()]);
    }

    /// If a block has few parents that are not dirty, finds them all and returns true. That saves
    /// asking about the parent of each dirty slot.
    #[inline(always)]
    fn find_clean_sources(
        &self,
        block: &Block,
        body: &Body,
        dirty: &Mask,
        sources: &mut Sources<P>,
    ) -> bool {
        let clean = block.inner.and(&block.live).without(dirty);
        let few = clean.len() + block.imports.len() <= dirty.len() / 4;
        if few {
            clean.for_each(|slot| self.find_source(block, body, Source::Inside(slot), sources));
            for position in 0..block.imports.len() {
                self.find_source(block, body, Source::Import(position as u8), sources);
            }
        }
        few
    }
}
