//! Gives items new poses: one by one when few have moved, and all in parallel when many have.

use bevy_ecs::entity::Entity;
use bevy_orrery_ecs::jobs::{share, threads_for};
use bevy_orrery_ecs::prefetch::prefetch;
use bevy_orrery_transform::GlobalTransform;

use crate::index::leaves::{Head, Leaf};
use crate::index::{SceneIndex, ScopeId};
use crate::spatial::{LANES, prefetch_whole};

/// How many moves ahead their memory is asked for: enough to keep the core's miss queue full.
const AHEAD: usize = 8;
/// The fewest items that are worth a thread.
const ITEMS_PER_THREAD: usize = 4096;
const LEAVES_PER_JOB: usize = 256;

impl SceneIndex {
    /// The most moves for which [`move_some`](Self::move_some) is the faster way.
    pub(crate) fn most_single_moves(&self) -> usize {
        self.items / 8
    }

    pub(crate) fn move_some(&mut self, moved: &[(Entity, &GlobalTransform)]) {
        // Three steps, each some moves behind the last: find the home, ask for the slot, and place.
        for at in 0..moved.len() + 2 * AHEAD {
            let behind = |steps: usize| moved.get(at.wrapping_sub(steps * AHEAD));
            if let Some(&(entity, pose)) = behind(0) {
                prefetch_whole(pose);
                self.homes
                    .0
                    .get(entity.index_u32() as usize)
                    .into_iter()
                    .for_each(|it| prefetch(it));
            }
            if let Some(home) = behind(1).and_then(|&(entity, _)| self.homes.get(entity)) {
                self.scope(home.scope).leaves.prefetch_move(home.key);
            }
            if let Some(&(entity, pose)) = behind(2)
                && let Some(home) = self.homes.get(entity)
            {
                self.place(entity, home, &pose.affine(), |_| {});
            }
        }
    }

    /// Reads every item's pose anew. One for which `pose_of` has none keeps its own.
    pub(crate) fn move_all<'w>(
        &mut self,
        pose_of: impl Fn(Entity) -> Option<&'w GlobalTransform> + Sync,
    ) {
        *self.subtrees() = Default::default();
        self.deformations.note_all();
        for id in 0..self.scopes.len() as ScopeId {
            if !self.scope(id).leaves.is_empty() {
                self.edit_scope(id);
            }
        }
        let scopes = self.scopes.iter_mut().filter(|scope| scope.is_unsettled);
        let runs = scopes.flat_map(|scope| scope.leaves.runs_mut(LEAVES_PER_JOB));
        let threads = threads_for(self.items, ITEMS_PER_THREAD);
        share(runs, threads, |(leaves, heads)| move_run(leaves, heads, &pose_of));
    }
}

fn move_run<'w>(
    leaves: &mut [Leaf],
    heads: &mut [Head],
    pose_of: &impl Fn(Entity) -> Option<&'w GlobalTransform>,
) {
    // A leaf's poses are found while the one before is worked on, so that they have arrived by then.
    let poses_of = |leaf: Option<&Leaf>| {
        let mut poses = [None; LANES];
        for (pose, slot) in poses.iter_mut().zip(leaf.map_or(&[][..], |leaf| &leaf.slots)) {
            *pose = slot.entity.and_then(pose_of).inspect(|&pose| prefetch_whole(pose));
        }
        poses
    };
    let mut next = poses_of(leaves.first());
    for (at, head) in heads.iter_mut().enumerate() {
        leaves.get(at + 2).into_iter().for_each(prefetch_whole);
        let poses = std::mem::replace(&mut next, poses_of(leaves.get(at + 1)));
        let Leaf { boxes, slots } = &mut leaves[at];
        for (lane, (slot, pose)) in slots.iter_mut().zip(poses).enumerate() {
            if let Some(pose) = pose {
                boxes.set(lane, slot.place(&pose.affine()));
            }
        }
        head.bounds = boxes.union();
    }
}
