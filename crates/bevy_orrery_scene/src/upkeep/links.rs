//! Follows the links, on which the cached boxes of subtrees depend.

use bevy_ecs::entity::Entities;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_orrery_transform::internals::Unfiltered;

use super::Journal;
use super::removals::read_all;
use super::scan::{Watched, changed};
use crate::SceneIndex;

#[derive(SystemParam)]
pub(crate) struct Links<'w, 's> {
    links: Watched<'w, 's, ChildOf, Unfiltered>,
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
        if !read_all(unlinked, |entity| subtrees.forget(entity)) {
            *subtrees = Default::default();
        }
        for (entity, link) in changed(links) {
            subtrees.forget(entity);
            subtrees.forget(link.parent());
        }
    }
}
