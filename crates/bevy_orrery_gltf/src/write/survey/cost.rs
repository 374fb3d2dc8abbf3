//! Holds an export to its budget, before any use of a shared subtree is expanded.

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_orrery_animation::{Clip, ClipPlayer};
use bevy_orrery_scene::deform::Skin;
use bevy_orrery_scene::{MAX_NESTING, MemoryBudget, ReadScene, SceneError, SharedRoot, Use, Visit};
use bevy_orrery_transform::MorphWeights;

use crate::budget::Budget;
use crate::write::nodes::deformed::driver;
use crate::{Extras, GltfError};

/// The bytes of a node, a joint or a weight, and a channel with its sampler, as JSON values and as text.
const NODE: u64 = 768;
const NUMBER: u64 = 64;
const CHANNEL: u64 = 2048;
/// The bytes of input that each entity counts as.
const INPUT: u64 = 128;

pub fn admit(world: &World, visit: Visit<World>, budget: MemoryBudget) -> Result<(), GltfError> {
    let mut count = Count { world, shared: EntityHashMap::default(), entities: 0 };
    let bytes = count.of(visit, 0)?;
    let mut budget = Budget::new(budget);
    budget.read(count.entities * INPUT, "the scene")?;
    budget.spend(bytes, "nodes, joints and channels, with each use expanded,", "the scene")
}

struct Count<'w> {
    world: &'w World,
    /// The bytes of one use of each root.
    shared: EntityHashMap<u64>,
    entities: u64,
}

impl Count<'_> {
    fn of(&mut self, mut visit: Visit<World>, nesting: usize) -> Result<u64, SceneError> {
        if nesting > MAX_NESTING {
            return Err(SceneError::TooDeep);
        }
        let mut bytes = 0_u64;
        while let Some(occurrence) = visit.next().transpose()? {
            visit.skip_use();
            let entity = self.world.entity(occurrence.path.node());
            let root = entity
                .get()
                .map(Use::root)
                .filter(|&it| self.world.get::<SharedRoot>(it).is_some());
            if let Some(root) = root.filter(|root| !self.shared.contains_key(root)) {
                let used = self.of(self.world.visit_from(root)?, nesting + 1)?;
                self.shared.insert(root, used);
            }
            self.entities += 1;
            bytes = bytes
                .saturating_add(self.own(entity))
                .saturating_add(root.map_or(0, |it| self.shared[&it]));
        }
        Ok(bytes)
    }

    fn own(&self, entity: EntityRef) -> u64 {
        let name = entity.get::<Name>().map_or(0, |it| it.len());
        let extras = entity.get::<Extras>().map_or(0, |it| it.as_json().len());
        let joints = driver::<Skin>(self.world, entity).map_or(0, |it| it.1.joints().len());
        let weights = driver::<MorphWeights>(self.world, entity).map_or(0, |it| it.1.0.len());
        let clips = entity.get().map_or(&[][..], ClipPlayer::clips);
        let tracks = clips.iter().map(Clip::track_count).sum::<usize>() + clips.len();
        NODE + 3 * (name + extras) as u64
            + NUMBER * (joints + weights) as u64
            + CHANNEL * tracks as u64
    }
}
