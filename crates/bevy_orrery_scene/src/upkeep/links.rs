//! Follows the links, on which the cached boxes of subtrees depend.

use bevy_ecs::entity::Entities;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;

use super::Journal;
use crate::SceneIndex;
use bevy_orrery_ecs::read_removals;
use bevy_orrery_ecs::{Watched, changed};

#[derive(SystemParam)]
pub(crate) struct Links<'w, 's> {
    links: Watched<'w, 's, ChildOf>,
    unlinked: RemovedComponents<'w, 's, ChildOf>,
    entities: &'w Entities,
}

impl Links<'_, '_> {
    pub(super) fn parent_of(&self, entity: Entity) -> Option<Entity> {
        Some(self.links.get(entity).ok()?.1.parent())
    }

    pub(super) fn forget_relinked(&mut self, index: &mut SceneIndex, journal: &Journal) {
        let (Self { links, unlinked, entities }, subtrees) = (self, index.subtrees());
        // Nothing tells when a root is despawned, so such entries go when they have become many.
        if journal.reshared || subtrees.len() > 2 * entities.len() as usize {
            *subtrees = Default::default();
        }
        if subtrees.len() == 0 {
            return unlinked.clear();
        }
        subtrees.forget_bereft();
        if !read_removals(unlinked, |entity| subtrees.forget(entity)) {
            *subtrees = Default::default();
        }
        for (entity, link) in changed(links) {
            subtrees.forget(entity);
            subtrees.forget(link.parent());
        }
    }
}
