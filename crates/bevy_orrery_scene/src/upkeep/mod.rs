//! An update of the scene: finds what changed in the world, and tells the index.
//!
//! Each stage may be told of a change twice, or of one that is none. So any number of systems can
//! update one index, each by its own change ticks.

mod choices;
mod items;
mod journal;
mod links;
mod release;
mod removals;
mod rigs;
mod scan;
mod watch;

use bevy_ecs::entity::Entities;
use bevy_ecs::prelude::*;

use crate::SceneIndex;
pub(crate) use choices::mark_choices;
use items::Items;
pub(crate) use journal::{Journal, note_removal};
use links::Links;
use release::Release;
use rigs::RigChanges;
pub(crate) use watch::watch;

pub(crate) fn upkeep(
    mut index: ResMut<SceneIndex>,
    mut journal: Option<ResMut<Journal>>,
    (mut links, items, mut rigs, mut release): (Links, Items, RigChanges, Release),
    entities: &Entities,
    mut commands: Commands,
) {
    let mut blank = Journal::default();
    let journal =
        journal.as_deref_mut().filter(|it| it.is_watched(entities)).unwrap_or_else(|| {
            commands.queue(watch);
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
    rigs.follow(index);
    index.settle(|entity| links.parent_of(entity));

    release.despawn_unused(index, journal, is_afresh || lost_last_use, &mut commands);
    release.deselect_despawned();
    journal.close(index);
}
