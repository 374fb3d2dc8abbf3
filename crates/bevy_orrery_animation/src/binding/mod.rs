//! What ties a player's clips to nodes: names, channels, and the pose of each step.

mod bind;
mod channels;
mod concern;
mod endings;
mod fits;
#[cfg(feature = "serde")]
mod handover;
mod links;
mod lookahead;
#[cfg(feature = "serde")]
mod migration;
mod names;
mod pose;
mod release;
mod tree;
mod visibility;

use std::sync::Arc;

use bevy_ecs::entity::MapEntities;
use bevy_ecs::prelude::*;
use bevy_orrery_transform::internals::tree::clone_and_map_late;
use bevy_platform::collections::HashSet;

pub use bind::bound_nodes;
use channels::Channels;
pub(crate) use channels::{Claims, Nodes};
use concern::Concern;
pub(crate) use concern::names_below;
pub use fits::Fits;
#[cfg(feature = "serde")]
pub use handover::Handover;
pub(crate) use links::Plays;
pub use links::{Alias, PlayedBy};
#[cfg(feature = "serde")]
pub(crate) use migration::StoredBases;
#[cfg(feature = "serde")]
pub use migration::adopt_stored_bases;
pub(crate) use names::Names;
pub(crate) use pose::Scratch;
pub(crate) use release::{Unclaimed, note_removal};
pub(crate) use tree::NameTree;
use visibility::show_outcome;

use crate::clip::Digest;
use crate::root_motion::{Root, Walk};
use crate::{ClipPlayer, Mask};

/// How many clips stay bound that the player has let go of. It may be given them again.
const SPARE_CLIPS: usize = 8;

/// Each [`ClipPlayer`](crate::ClipPlayer) has one. All of it is worked out anew, but for the
/// [`Fits`]: a clone has those alone.
#[derive(Component, Default)]
#[component(clone_behavior = Custom(clone_and_map_late::<Self>), map_entities)]
pub(crate) struct Binding {
    /// Whether nothing has changed below the player since it was bound.
    pub is_current: bool,
    /// Whether it must be posed, even if no time passes.
    pub is_due: bool,
    /// Whether the bases of the nodes must be read again.
    has_old_bases: bool,
    channels: Channels,
    /// A clip that plays is at its index in the player.
    clips: Vec<Option<BoundClip>>,
    layers: Vec<LayerChannels>,
    /// The layers and clips that `layers` were worked out for, if they were.
    played: Vec<(usize, usize)>,
    is_grouped: bool,
    pub root: Option<Box<Root>>,
    fits: Fits,
    concern: Option<Box<Concern>>,
    has_warned: bool,
}

struct BoundClip {
    id: u64,
    layout: Digest,
    /// That of each curve, and then any others that it sets.
    channels: Arc<[u32]>,
    walk: Option<Box<Walk>>,
}

/// The channels that one layer sets.
#[derive(Default)]
struct LayerChannels {
    mask: Mask,
    /// For each channel, whether the mask leaves it out. Empty if it leaves none out.
    masked: Vec<bool>,
    vectors: Vec<u32>,
    rotations: Vec<u32>,
    /// Whether each of its clips sets all channels that are written.
    is_whole: bool,
}

impl Binding {
    pub fn node_count(&self) -> usize {
        self.channels.moved().entities().len()
    }

    pub fn votes(&mut self) -> &mut visibility::Votes {
        &mut self.channels.votes
    }

    /// Whether it can tell the edits that matter to it from the others.
    pub fn has_concern(&self) -> bool {
        self.concern.is_some()
    }

    /// See [`Concern::is_touched`].
    pub fn is_touched(&self, edited: &[Entity], arrived: &HashSet<&str>) -> bool {
        self.concern.as_ref().is_none_or(|concern| concern.is_touched(edited, arrived))
    }

    /// Says that the program has written to one of its nodes.
    pub fn touch(&mut self) {
        (self.is_due, self.has_old_bases) = (true, true);
    }

    pub fn walk_of(&self, index: usize) -> Option<&Walk> {
        self.clips.get(index)?.as_ref()?.walk.as_deref()
    }

    fn channels_of(&self, index: usize) -> Option<&[u32]> {
        Some(&self.clips.get(index)?.as_ref()?.channels)
    }

    /// Puts the clip that `player` has at `index` there, if it is bound. Returns whether it is.
    #[inline]
    fn align(&mut self, index: usize, player: &ClipPlayer) -> bool {
        let clip = &player.clips[index];
        let is_it = |bound: &Option<BoundClip>| bound.as_ref().is_some_and(|it| it.id == clip.id());
        if self.clips.get(index).is_some_and(is_it) {
            return true;
        }
        // A player may list one clip twice, and each place needs its own.
        let is_free = |at: usize| player.clips.get(at).is_none_or(|it| it.id() != clip.id());
        let Some(at) = (0..self.clips.len()).find(|&at| is_it(&self.clips[at]) && is_free(at))
        else {
            return false;
        };
        self.clips.resize_with(self.clips.len().max(index + 1), || None);
        self.clips.swap(index, at);
        self.is_grouped = false;
        true
    }
}

impl Clone for Binding {
    fn clone(&self) -> Self {
        Self { fits: self.fits.clone(), has_warned: self.has_warned, ..Self::default() }
    }
}

impl MapEntities for Binding {
    fn map_entities<E: EntityMapper>(&mut self, mapper: &mut E) {
        self.fits.map_entities(mapper);
    }
}
