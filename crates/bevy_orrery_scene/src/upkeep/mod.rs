//! An update of the scene: finds what changed in the world, and tells the index.
//!
//! Each stage may be told of a change twice, or of one that is none. So any number of systems can
//! update one index, each by its own change ticks.

mod cameras;
mod choices;
mod garbage;
mod items;
mod journal;
mod links;
mod rigs;

use bevy_ecs::prelude::*;

use crate::SceneIndex;
use cameras::Cameras;
pub(crate) use cameras::DrawnCameras;
pub(crate) use choices::{mark_choices, restore_visibility};
use garbage::Garbage;
use items::Items;
pub(crate) use journal::{Journal, note_removal, note_sharing};
use links::Links;
use rigs::RigChanges;

pub(crate) fn upkeep(
    mut index: ResMut<SceneIndex>,
    mut journal: ResMut<Journal>,
    (mut links, items, mut rigs): (Links, Items, RigChanges),
    (mut cameras, mut garbage): (Cameras, Garbage),
    mut commands: Commands,
) {
    let (index, journal) = (&mut *index, &mut *journal);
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
    garbage.despawn_unused(index, journal, is_afresh || lost_last_use, &mut commands);
    garbage.deselect_despawned();
    journal.close(index);
    cameras.record(index.stamp);
}
