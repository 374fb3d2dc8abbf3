//! What ties a player's clips to nodes: names, channels, rests, and the pose of each step.

mod bind;
mod channels;
mod links;
mod lookahead;
mod names;
mod pose;

use bevy_ecs::prelude::*;
pub use bind::{bound_nodes, rests};
use channels::Channels;
pub use channels::Rest;
pub(crate) use channels::{Claims, Nodes};
pub(crate) use links::Plays;
pub use links::{Alias, PlayedBy};
use names::Known;
pub(crate) use pose::Scratch;

use crate::root_motion::Root;
use crate::{Mask, NamePath};

/// All of it is worked out anew, but for the rests: a copy or a stored one has those alone.
#[derive(Default)]
pub(crate) struct Rig {
    /// The entity of the player, as long as nothing has changed below it since it was bound.
    pub bound_to: Option<Entity>,
    /// Whether it must be posed, even if no time passes.
    pub is_due: bool,
    /// Whether a user has had the player's layers to edit since the last step.
    pub is_edited: bool,
    /// The [`ClipPlayer::mixture`](crate::ClipPlayer::mixture) that it was last posed with.
    pub shown: u64,
    channels: Channels,
    /// For each clip that has been played, the channel of each of its curves.
    clips: Vec<Option<Box<[u32]>>>,
    layers: Vec<LayerChannels>,
    /// The layers and clips that `layers` were worked out for, if they were.
    played: Vec<(usize, usize)>,
    is_grouped: bool,
    pub root: Option<Box<Root>>,
    known: Known,
    has_warned: bool,
    /// The rests of the rig that this is a copy of, until it is bound.
    copied: Rests,
}

/// It is stored with a player, so its form is fixed.
#[derive(Clone, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Rests(Vec<(NamePath, Rest)>);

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

impl Rig {
    pub fn rests(&self) -> Rests {
        let own = self.channels.rests().map(|(_, path, rest)| (path.clone(), rest));
        Rests(self.copied.0.iter().cloned().chain(own).collect())
    }

    /// The clip at `index` is now another.
    pub fn forget_clip(&mut self, index: usize) {
        self.clips.get_mut(index).map(Option::take);
        self.is_edited = true;
    }

    pub fn node_count(&self) -> usize {
        self.channels.moved().entities().len()
    }

    pub fn morphed(&self) -> impl Iterator<Item = Entity> {
        self.channels.morphed().entities()
    }
}

impl From<Rests> for Rig {
    fn from(copied: Rests) -> Self {
        Self { copied, ..Self::default() }
    }
}

#[cfg(feature = "serde")]
impl Rests {
    pub fn check(&self) -> Result<(), crate::AnimationError> {
        self.0.iter().try_for_each(|(_, rest)| rest.check())
    }
}

impl Clone for Rig {
    fn clone(&self) -> Self {
        self.rests().into()
    }
}

impl std::fmt::Debug for Rig {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Rig of {} nodes", self.node_count())
    }
}
