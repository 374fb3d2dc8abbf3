//! What the nodes that players now drive are without them. A file holds that, beside its clips.

use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_orrery_animation::internals::rests;
use bevy_orrery_animation::{ClipPlayer, MorphWeights};
use bevy_orrery_transform::internals::Source;
use bevy_orrery_transform::{Transform, WorldPoses};

use super::draft::Draft;

#[derive(Default)]
pub struct Rests(EntityHashMap<(Transform, Vec<f32>)>);

impl Rests {
    /// Those of all players, as one that is not exported may drive nodes that are.
    ///
    /// The nodes that are `baked` go out in their present poses, and so do the rigs that those
    /// depend on: a sword stays in its hand.
    pub fn new(world: &World, mut baked: Vec<Entity>, draft: &mut Draft) -> Self {
        let mut all = Self::default();
        let Some(mut players) =
            world.try_query_filtered::<Entity, (With<ClipPlayer>, Allow<Disabled>)>()
        else {
            return all;
        };
        let (poses, mut held) = (WorldPoses::<Transform>::new(world), EntityHashSet::new());
        while let Some(entity) = baked.pop() {
            if held.insert(entity) {
                baked.extend(world.get(entity).map(ChildOf::parent));
                baked.extend(poses.transform_parent(entity).flatten());
            }
        }
        for rests in players.iter(world).map(|player| rests(world, player)) {
            if rests.iter().any(|(entity, _)| held.contains(entity)) {
                let problem = "its rig is exported in mid-play, as an attachment or an `Inherit` depends on it";
                draft.lose("ClipPlayer", problem);
                continue;
            }
            for (entity, rest) in rests {
                let (transform, weights) = all.0.entry(entity).or_insert_with(|| {
                    let weights = world.get::<MorphWeights>(entity).cloned().unwrap_or_default();
                    (world.get(entity).copied().unwrap_or_default(), weights.0)
                });
                rest.apply(transform, weights);
            }
        }
        all
    }

    pub fn transform(&self, entity: Entity) -> Option<Transform> {
        self.0.get(&entity).map(|rest| rest.0)
    }

    pub fn weights(&self, entity: Entity) -> Option<&[f32]> {
        self.0.get(&entity).map(|rest| &rest.1[..])
    }
}
