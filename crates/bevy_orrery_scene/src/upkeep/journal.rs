//! What change ticks cannot tell, from one update to the next.
//!
//! It is apart from the index, which a program may take out of the world while it edits.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bevy_ecs::entity::{Entities, EntityIndex};
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use fixedbitset::FixedBitSet;

use crate::SceneIndex;

#[derive(Resource, Default)]
pub(crate) struct Journal {
    /// The entity indices that lost a component of an item. So it stays small however long no
    /// update runs.
    removals: FixedBitSet,
    has_removals: bool,
    /// Whether a shared root came or went.
    pub(super) reshared: bool,
    /// The items that lacked a `Transform` or a `GlobalTransform` at the last update.
    pub(super) unplaced: Vec<Entity>,
    /// [`SharedRoot::dropped_tokens`](crate::SharedRoot::dropped_tokens) at the last update.
    pub(super) dropped_tokens: usize,
    /// Names the last update.
    stamp: Option<usize>,
}

impl Journal {
    fn note_removal(&mut self, entity: Entity) {
        self.removals.grow_and_insert(entity.index_u32() as usize);
        self.has_removals = true;
    }

    /// Begins an update. Returns whether it holds all that happened since `index` had a whole one.
    pub(super) fn open(&mut self, index: &SceneIndex) -> bool {
        self.stamp.take().is_some_and(|stamp| index.stamp == Some(stamp))
    }

    /// The entities that now have an index which lost a component. They may not be spawned.
    pub(super) fn removals(&self, entities: &Entities) -> impl Iterator<Item = Entity> {
        let indices = self.has_removals.then(|| self.removals.ones()).into_iter().flatten();
        let indices = indices.filter_map(|index| EntityIndex::from_raw_u32(index as u32));
        indices.map(|index| entities.resolve_from_index(index))
    }

    /// Ends an update.
    pub(super) fn close(&mut self, index: &mut SceneIndex) {
        static UPDATES: AtomicUsize = AtomicUsize::new(0);
        if std::mem::take(&mut self.has_removals) {
            self.removals.clear();
        }
        self.reshared = false;
        self.stamp = Some(UPDATES.fetch_add(1, Relaxed));
        index.stamp = self.stamp;
    }
}

/// The hook of the components that make an item.
pub(crate) fn note_removal(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if let Some(mut journal) = world.get_resource_mut::<Journal>() {
        journal.note_removal(entity);
    }
}

/// The hook of a shared root that comes or goes.
pub(crate) fn note_sharing(mut world: DeferredWorld, _: HookContext) {
    if let Some(mut journal) = world.get_resource_mut::<Journal>() {
        journal.reshared = true;
    }
}
