//! Lets go of what is gone: shared subtrees that nothing refers to, and selected paths.

use bevy_ecs::entity::Entities;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_orrery_ecs::Unfiltered;
use bevy_orrery_transform::{NodeEdits, Walks, WorldNodes};

use super::Journal;
use crate::{NodePath, SceneIndex, Selection, SharedRoot};

#[derive(SystemParam)]
pub(crate) struct Garbage<'w, 's> {
    roots: Query<'w, 's, (Entity, &'static SharedRoot), Unfiltered>,
    selection: Option<ResMut<'w, Selection>>,
    entities: &'w Entities,
}

impl Garbage<'_, '_> {
    /// Looks at the roots only if one may have lost its last reference or its last use.
    pub(super) fn despawn_unused(
        &self,
        index: &SceneIndex,
        journal: &mut Journal,
        lost_last_use: bool,
        commands: &mut Commands,
    ) {
        let dropped_tokens = SharedRoot::dropped_tokens();
        let was_dropped =
            std::mem::replace(&mut journal.dropped_tokens, dropped_tokens) != dropped_tokens;
        if !(was_dropped || lost_last_use || journal.reshared) {
            return;
        }
        for (root, marker) in &self.roots {
            if !marker.is_referenced() && index.users_of(root) == 0 {
                commands.queue(move |world: &mut World| despawn_shared(world, root));
            }
        }
    }

    pub(super) fn deselect_despawned(&mut self) {
        let is_alive = |path: &NodePath| {
            path.entities().iter().all(|&step| self.entities.contains_spawned(step))
        };
        if let Some(selection) = self.selection.as_mut().filter(|it| !it.iter().all(is_alive)) {
            selection.0.retain(is_alive);
        }
    }
}

fn despawn_shared(world: &mut World, root: Entity) {
    // By now it may be gone, or be shared again.
    if world.get::<SharedRoot>(root).is_none_or(SharedRoot::is_referenced) {
        return;
    }
    // Another shared root below it has references of its own.
    let below = world.depth_first(root).into_iter().flatten().skip(1);
    let others: Vec<_> =
        below.filter(|&entity| world.get::<SharedRoot>(entity).is_some()).collect();
    for entity in others.into_iter().chain([root]) {
        if let Ok(mut entity) = world.get_entity_mut(entity)
            && entity.detach_in_place().is_err()
        {
            entity.remove::<ChildOf>();
        }
    }
    let _ = world.despawn_subtree(root);
}
