//! Whether the level of detail that an item is in has been chosen.

use bevy_ecs::entity::EntityIndex;
use glam::DAffine3;

use crate::View;
use crate::index::SceneIndex;
use crate::switch::{Eye, Level};

/// A search remembers 2 to the power of this many choices: those of the nodes around where it is.
const MEMORY_BITS: u32 = 8;

/// One occurrence of an LOD node: the number of its scope's occurrence in the search, and the node.
type Key = (u32, EntityIndex);

/// The choices of one search.
pub(in crate::index) struct Levels<'a> {
    index: &'a SceneIndex,
    /// With none, each node chooses its first level.
    view: Option<&'a View>,
    /// Made at the first level that is met.
    memory: Option<Box<Memory>>,
}

struct Memory {
    eye: Option<Eye>,
    /// A node has no choice if it lies in a level that was not chosen.
    choices: [Option<(Key, Option<u8>)>; 1 << MEMORY_BITS],
}

impl<'a> Levels<'a> {
    pub fn new(index: &'a SceneIndex, view: Option<&'a View>) -> Self {
        Self { index, view, memory: None }
    }

    /// `occurrence` numbers the occurrence of the scope that `level` is in.
    #[inline]
    pub fn is_chosen(
        &mut self,
        level: Level,
        occurrence: u32,
        world_from_scope: &DAffine3,
    ) -> bool {
        let Memory { eye, choices } =
            &mut **self.memory.get_or_insert_with(|| Memory::new(self.view));
        let key = (occurrence, level.lod);
        // The multiplier is 2^32 over the golden ratio, which spreads any regular series.
        let hash = level.lod.index().wrapping_add(occurrence).wrapping_mul(0x9e37_79b9);
        let known = &mut choices[(hash >> (u32::BITS - MEMORY_BITS)) as usize];
        let choice = match *known {
            Some((other, choice)) if other == key => choice,
            _ => {
                known.insert((key, self.index.choice(level.lod, eye.as_ref(), world_from_scope))).1
            }
        };
        choice.is_some_and(|chosen| level.serves(chosen))
    }
}

impl Memory {
    #[cold]
    fn new(view: Option<&View>) -> Box<Self> {
        Box::new(Self { eye: view.map(Eye::of), choices: [None; _] })
    }
}

impl SceneIndex {
    #[inline(never)]
    fn choice(
        &self,
        lod: EntityIndex,
        eye: Option<&Eye>,
        world_from_scope: &DAffine3,
    ) -> Option<u8> {
        let (chosen, mut outer) = self.own_choice(lod, eye, world_from_scope);
        // Nodes on a cycle of links keep stale levels, which might lead round for ever.
        for _ in 0..self.items {
            let Some(level) = outer else { break };
            let above;
            (above, outer) = self.own_choice(level.lod, eye, world_from_scope);
            if !level.serves(above) {
                return None;
            }
        }
        Some(chosen)
    }

    /// The level that a node chooses, and the one that it is in.
    fn own_choice(
        &self,
        lod: EntityIndex,
        eye: Option<&Eye>,
        world_from_scope: &DAffine3,
    ) -> (u8, Option<Level>) {
        let Some(home) = self.homes.at(lod) else { return (0, None) };
        let (pose, item) = (self.node_pose(home), self.scope(home.scope).leaves.item(home.key));
        let chosen = eye.zip(item.lod()).filter(|_| item.visible);
        let chosen = chosen
            .map_or(0, |(eye, lod)| lod.level(eye, &(*world_from_scope * pose.as_daffine3())));
        (chosen, item.level)
    }
}
