//! Whether the level of detail that an item is in has been chosen.

use std::cell::Cell;

use bevy_ecs::entity::EntityIndex;
use glam::DAffine3;

use super::SceneIndex;
use crate::switch::{Eye, Level};

/// The choice of one occurrence of an LOD node. `None` if it lies in a level that was not chosen.
type Verdict = (EntityIndex, Option<u8>);

/// The last verdict within one occurrence of a scope. Neighbours most often share it.
#[derive(Default)]
pub(super) struct Levels(Cell<Option<Verdict>>);

impl Levels {
    /// With no `eye`, each node chooses its first level.
    #[inline]
    pub fn is_chosen(
        &self,
        level: Level,
        index: &SceneIndex,
        eye: Option<&Eye>,
        world_from_scope: &DAffine3,
    ) -> bool {
        let verdict = self.0.get().filter(|&(lod, _)| lod == level.lod);
        let verdict = verdict.unwrap_or_else(|| index.verdict(level.lod, eye, world_from_scope));
        self.0.set(Some(verdict));
        verdict.1.is_some_and(|chosen| level.serves(chosen))
    }
}

impl SceneIndex {
    fn verdict(&self, lod: EntityIndex, eye: Option<&Eye>, world_from_scope: &DAffine3) -> Verdict {
        let (chosen, mut outer) = self.choice_of(lod, eye, world_from_scope);
        // Nodes on a cycle of links keep stale levels, which might lead round for ever.
        for _ in 0..self.items {
            let Some(level) = outer else { break };
            let above;
            (above, outer) = self.choice_of(level.lod, eye, world_from_scope);
            if !level.serves(above) {
                return (lod, None);
            }
        }
        (lod, Some(chosen))
    }

    /// The level that a node chooses, and the one that it is in.
    fn choice_of(
        &self,
        lod: EntityIndex,
        eye: Option<&Eye>,
        world_from_scope: &DAffine3,
    ) -> (u8, Option<Level>) {
        let Some(home) = self.homes.at(lod) else { return (0, None) };
        let item = self.scope(home.scope).leaves.item(home.key);
        let chosen = eye.zip(item.lod()).filter(|_| item.visible).map_or(0, |(eye, lod)| {
            lod.level(eye, &(*world_from_scope * self.node_pose(home).as_daffine3()))
        });
        (chosen, item.level)
    }
}
