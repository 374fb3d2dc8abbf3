//! Edits of many links in linear time.
//!
//! `bevy_ecs` searches a list of children from its end, and shifts what follows. So each entity is
//! made to leave when it is the last.

use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::prelude::*;

use super::Walks;
use crate::NodeError;
use crate::internals::Sealed;

/// Edits of many links at once, in linear time and at any depth.
pub trait HierarchyEdits: Sealed {
    /// Despawns `top` and all below it. `World::despawn` overflows the stack on a deep tree.
    fn despawn_subtree(&mut self, top: Entity) -> Result<(), NodeError>;

    /// Makes roots of `entities`. They keep their local transforms.
    fn unlink_all(&mut self, entities: &[Entity]) -> Result<(), NodeError>;
}

impl HierarchyEdits for World {
    fn despawn_subtree(&mut self, top: Entity) -> Result<(), NodeError> {
        let subtree: Vec<_> = self.depth_first(top)?.collect();
        // An observer may have despawned one meanwhile.
        subtree.into_iter().rev().for_each(|entity| _ = self.try_despawn(entity));
        Ok(())
    }

    fn unlink_all(&mut self, entities: &[Entity]) -> Result<(), NodeError> {
        if let Some(&missing) = entities.iter().find(|&&entity| self.get_entity(entity).is_err()) {
            return Err(NodeError::Missing(missing));
        }
        queue_to_leave(self, entities);
        for &entity in entities {
            if let Ok(mut entity) = self.get_entity_mut(entity) {
                entity.remove::<ChildOf>();
            }
        }
        Ok(())
    }
}

/// [`HierarchyEdits`] as commands. Failures go to Bevy's error handler.
pub trait HierarchyCommands: Sealed {
    /// See [`HierarchyEdits::despawn_subtree`].
    fn despawn_subtree(&mut self, top: Entity);

    /// See [`HierarchyEdits::unlink_all`].
    fn unlink_all(&mut self, entities: &[Entity]);
}

impl HierarchyCommands for Commands<'_, '_> {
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
