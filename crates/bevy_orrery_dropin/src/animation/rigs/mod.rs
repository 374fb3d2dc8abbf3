//! The targets of each player.

mod changes;
mod rig;

use std::sync::Arc;

use bevy_animation::AnimationTargetId;
use bevy_ecs::entity::{Entities, EntityHashMap};
use bevy_ecs::prelude::*;
use bevy_platform::collections::HashSet;

use changes::TargetChanges;
pub use changes::TargetQuery;
pub use rig::{Claims, Playing, Rig, Writers};

/// The target ids of a rig, in order. Like rigs share one.
pub type Skeleton = Arc<[AnimationTargetId]>;

#[derive(Clone, Copy, PartialEq)]
struct Membership {
    player: Entity,
    id: AnimationTargetId,
}

#[derive(Default)]
pub struct Rigs {
    /// One for each entity that a target names as its player, whether or not it is one.
    pub all: Vec<Rig>,
    by_player: EntityHashMap<usize>,
    members: EntityHashMap<Membership>,
    skeletons: HashSet<Skeleton>,
    changes: TargetChanges,
    /// The players that have gained or lost a target.
    touched: Vec<Entity>,
}

impl Rigs {
    pub fn targets(&self) -> usize {
        self.members.len()
    }

    /// Follows what has happened to targets since the last call.
    pub fn update(&mut self, targets: &TargetQuery, entities: &Entities) {
        let Self { all, by_player, members, skeletons, changes, touched } = self;
        for &entity in changes.find(targets, entities) {
            let found = targets.get(entity).ok();
            let now = found.map(|(_, id, player)| Membership { player: player.0, id: *id });
            let before = match now {
                Some(now) => members.insert(entity, now),
                None => members.remove(&entity),
            };
            if before == now {
                continue;
            }
            touched.extend(before.iter().chain(&now).map(|membership| membership.player));
            if let Some(Membership { player, id }) = now {
                let index = *by_player.entry(player).or_insert_with(|| {
                    all.push(Rig::new(player));
                    all.len() - 1
                });
                all[index].join(entity, id);
            }
        }
        touched.sort_unstable();
        touched.dedup();
        for player in touched.drain(..) {
            let index = by_player[&player];
            all[index]
                .retain(|entity, id| members.get(&entity) == Some(&Membership { player, id }));
            if skeletons.len() == skeletons.capacity() {
                skeletons.retain(|skeleton| Arc::strong_count(skeleton) > 1);
            }
            all[index].skeleton = skeletons.get_or_insert(all[index].ids().into()).clone();
            if all[index].skeleton.is_empty() {
                all.swap_remove(index);
                by_player.remove(&player);
                by_player.extend(all.get(index).map(|moved| (moved.player, index)));
            }
        }
    }
}
