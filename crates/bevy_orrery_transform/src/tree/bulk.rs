//! Edits of many links in linear time.
//!
//! `bevy_ecs` searches a list of children from its end, and shifts what follows. So each entity is
//! made to leave when it is the last.

use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::prelude::*;

use super::{Walks, copy_subtree};
use crate::internals::Sealed;
use crate::{NodeError, WorldNodes};

/// Despawns `top` and all below it, from the leaves up.
pub fn despawn_subtree(world: &mut World, top: Entity) -> Result<(), NodeError> {
    let subtree: Vec<_> = world.depth_first(top)?.collect();
    // An observer may have despawned one meanwhile.
    subtree.into_iter().rev().for_each(|entity| _ = world.try_despawn(entity));
    Ok(())
}

/// Makes roots of `entities`.
pub fn unlink_all(world: &mut World, entities: &[Entity]) -> Result<(), NodeError> {
    if let Some(&missing) = entities.iter().find(|&&entity| world.get_entity(entity).is_err()) {
        return Err(NodeError::Missing(missing));
    }
    queue_to_leave(world, entities);
    for &entity in entities {
        if let Ok(mut entity) = world.get_entity_mut(entity) {
            entity.remove::<ChildOf>();
        }
    }
    Ok(())
}

/// The edits of [`WorldNodes`] as commands. Failures go to Bevy's error handler.
pub trait HierarchyCommands: Sealed {
    /// See [`WorldNodes::duplicate_subtree`]. The entity can be given further commands at once.
    fn duplicate_subtree(&mut self, top: Entity) -> Entity;

    /// See [`WorldNodes::despawn_subtree`].
    fn despawn_subtree(&mut self, top: Entity);

    /// See [`WorldNodes::unlink_all`].
    fn unlink_all(&mut self, entities: &[Entity]);
}

impl HierarchyCommands for Commands<'_, '_> {
    fn duplicate_subtree(&mut self, top: Entity) -> Entity {
        let copy = self.spawn_empty().id();
        self.queue(move |world: &mut World| {
            let outcome = copy_subtree(world, top, Some(copy)).map(drop);
            outcome.inspect_err(|_| _ = world.try_despawn(copy))
        });
        copy
    }

    fn despawn_subtree(&mut self, top: Entity) {
        self.queue(move |world: &mut World| world.despawn_subtree(top));
    }

    fn unlink_all(&mut self, entities: &[Entity]) {
        let entities = entities.to_vec();
        self.queue(move |world: &mut World| world.unlink_all(&entities));
    }
}

/// Orders the lists that hold `leavers`, so that each is last when they leave in the given order.
pub(crate) fn queue_to_leave(world: &mut World, leavers: &[Entity]) {
    let mut seen = EntityHashSet::default();
    let mut by_parent = EntityHashMap::<Vec<Entity>>::default();
    for &leaver in leavers.iter().filter(|&&leaver| seen.insert(leaver)) {
        if let Some(link) = world.get::<ChildOf>(leaver) {
            by_parent.entry(link.parent()).or_default().push(leaver);
        }
    }
    for (parent, leavers) in by_parent.into_iter().filter(|(_, leavers)| leavers.len() > 1) {
        if let Some(mut children) = world.get_mut::<Children>(parent) {
            let list = children.collection_mut_risky();
            list.retain(|child| !seen.contains(child));
            list.extend(leavers.into_iter().rev());
        }
    }
}
