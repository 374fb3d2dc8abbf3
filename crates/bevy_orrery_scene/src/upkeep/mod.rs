//! An update of the scene: finds what changed in the world, and tells the index.
//!
//! Each stage may be told of a change twice, or of one that is none. So any number of systems can
//! update one index, each by its own change ticks.

mod items;
mod journal;
mod links;
mod release;
mod scan;

use bevy_ecs::prelude::*;

use crate::SceneIndex;
use items::Items;
pub(crate) use journal::{Journal, note_removal, note_sharing};
use links::Links;
use release::Release;

pub(crate) fn upkeep(
    mut index: ResMut<SceneIndex>,
    mut journal: Option<ResMut<Journal>>,
    (mut links, items, mut release): (Links, Items, Release),
    mut commands: Commands,
) {
    let mut blank = Journal::default();
    let journal = journal.as_deref_mut().unwrap_or_else(|| {
        commands.init_resource::<Journal>();
        &mut blank
    });
    let index = &mut *index;
    let is_afresh = !journal.open(index);
    if is_afresh {
        *index = SceneIndex::default();
    }

    links.forget_relinked(index, journal);
    let edited = if is_afresh { items.all(journal) } else { items.edited(journal) };
    let lost_last_use = items.describe(index, &edited, &mut commands);
    if !is_afresh {
        items.follow_moves(index);
    }
    index.settle(|entity| links.parent_of(entity));

    release.despawn_unused(index, journal, is_afresh || lost_last_use, &mut commands);
    release.deselect_despawned();
    journal.close(index);
}
