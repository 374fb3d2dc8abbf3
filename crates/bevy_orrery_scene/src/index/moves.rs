//! Gives items new poses: one by one when few have moved, and all in parallel when many have.

use bevy_ecs::entity::Entity;
use bevy_orrery_transform::GlobalTransform;
use bevy_tasks::{ComputeTaskPool, ParallelSliceMut, TaskPool};

use super::leaves::{Head, Leaf, prefetch_whole};
use super::{SceneIndex, ScopeId};

/// How many moves ahead their memory is asked for: enough to keep the core's miss queue full.
const AHEAD: usize = 8;
/// The fewest items that are worth waking other threads for.
const FEWEST_SHARED: usize = 8192;
const LEAVES_A_RUN: usize = 64;
/// Jobs for each thread, so that one that starts late holds nobody up.
const JOBS_A_THREAD: usize = 8;

impl SceneIndex {
    /// The most moves for which [`move_some`](Self::move_some) is the faster way.
    pub(crate) fn most_single_moves(&self) -> usize {
        self.items / 8
    }

    pub(crate) fn move_some(&mut self, moved: &[(Entity, &GlobalTransform)]) {
        let home = |&(entity, pose)| Some((entity, pose, self.homes.get(entity)?));
        let moved: Vec<_> = moved.iter().filter_map(home).collect();
        for (at, &(entity, pose, home)) in moved.iter().enumerate() {
            if let Some(&(_, pose, home)) = moved.get(at + AHEAD) {
                prefetch_whole::<GlobalTransform>(pose);
                self.scope(home.scope).leaves.prefetch_move(home.key);
            }
            self.place(entity, home, &pose.affine(), |_| {});
        }
    }

    /// Reads every item's pose anew. One for which `pose_of` has none keeps its own.
    pub(crate) fn move_all<'w>(
        &mut self,
        pose_of: impl Fn(Entity) -> Option<&'w GlobalTransform> + Sync,
    ) {
        *self.subtrees() = Default::default();
        for id in 0..self.scopes.len() as ScopeId {
            if !self.scope(id).leaves.is_empty() {
                self.edit_scope(id);
            }
        }
        let scopes = self.scopes.iter_mut().filter(|scope| scope.is_unsettled);
        let mut runs: Vec<_> =
            scopes.flat_map(|scope| scope.leaves.runs_mut(LEAVES_A_RUN)).collect();
        let job = |_, runs: &mut [(&mut [Leaf], &mut [Head])]| {
            runs.iter_mut().for_each(|(leaves, heads)| move_run(leaves, heads, &pose_of));
        };
        if self.items < FEWEST_SHARED {
            return job(0, &mut runs);
        }
        let pool = ComputeTaskPool::get_or_init(TaskPool::default);
        let runs_a_job = runs.len().div_ceil(pool.thread_num().max(1) * JOBS_A_THREAD);
        runs.par_chunk_map_mut(pool, runs_a_job, job);
    }
}

fn move_run<'w>(
    leaves: &mut [Leaf],
    heads: &mut [Head],
    pose_of: &impl Fn(Entity) -> Option<&'w GlobalTransform>,
) {
    for (Leaf { boxes, slots }, head) in leaves.iter_mut().zip(heads) {
        // All are found before any is read, so that their cache misses overlap.
        let poses =
            slots.each_ref().map(|slot| pose_of(slot.entity?).inspect(|&it| prefetch_whole(it)));
        for (lane, (slot, pose)) in slots.iter_mut().zip(poses).enumerate() {
            if let Some(pose) = pose {
                boxes.set(lane, slot.place(&pose.affine()));
            }
        }
        head.bounds = boxes.union();
    }
}
