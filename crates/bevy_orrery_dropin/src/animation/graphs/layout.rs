//! Where a graph's targets are in a pose.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bevy_animation::AnimationTargetId;
use bevy_platform::collections::HashMap;

/// A slot's translation, rotation and scale are so many channels in a row. Morph weights come after
/// those of all slots.
pub const CHANNELS_PER_SLOT: usize = 3;

/// Gives each target id a *slot*, which it keeps when the graph is edited.
#[derive(Default)]
pub struct Layout {
    slots: HashMap<AnimationTargetId, usize>,
    morphs: Vec<Morphs>,
    channels: usize,
    version: u64,
}

#[derive(Clone, Copy, Default)]
struct Morphs {
    /// Stays true, so that edits of the graph do not make its rigs bind again.
    were_seen: bool,
    first_channel: usize,
    weights: usize,
}

impl Layout {
    /// Adds slots for new ids, and forgets the channels of morph weights.
    pub fn renew(&mut self, ids: impl Iterator<Item = AnimationTargetId>) {
        for id in ids {
            let next = self.slots.len();
            self.slots.entry(id).or_insert(next);
        }
        if self.morphs.len() < self.slots.len() {
            self.morphs.resize(self.slots.len(), Morphs::default());
            self.outdate_rigs();
        }
        self.morphs.iter_mut().for_each(|morphs| morphs.weights = 0);
        self.channels = self.slots.len() * CHANNELS_PER_SLOT;
    }

    fn outdate_rigs(&mut self) {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        self.version = NEXT.fetch_add(1, Relaxed);
    }

    /// Layouts of one version give each id the same slot, and the same slots [morphs](Self::has_morphs).
    pub fn version(&self) -> u64 {
        self.version
    }

    pub fn slot(&self, id: AnimationTargetId) -> Option<usize> {
        self.slots.get(&id).copied()
    }

    pub fn slots(&self) -> usize {
        self.morphs.len()
    }

    /// The length of a pose.
    pub fn channels(&self) -> usize {
        self.channels
    }

    pub fn is_rotation(&self, channel: usize) -> bool {
        channel % CHANNELS_PER_SLOT == 1 && channel < self.slots() * CHANNELS_PER_SLOT
    }

    pub fn has_morphs(&self, slot: usize) -> bool {
        self.morphs[slot].were_seen
    }

    /// The first channel of a slot's morph weights, and how many weights there are.
    pub fn morphs(&self, slot: usize) -> Option<(usize, usize)> {
        let Morphs { first_channel, weights, .. } = self.morphs[slot];
        (weights > 0).then_some((first_channel, weights))
    }

    /// The first channel for so many morph weights. `None` if the slot already has another number.
    pub fn place_morphs(&mut self, slot: usize, weights: usize) -> Option<usize> {
        if !self.has_morphs(slot) {
            self.outdate_rigs();
        }
        let (morphs, channels) = (&mut self.morphs[slot], weights.div_ceil(4));
        if morphs.weights == 0 {
            *morphs = Morphs { were_seen: true, first_channel: self.channels, weights };
            self.channels += channels;
        }
        (morphs.weights == weights).then_some(morphs.first_channel)
    }
}
