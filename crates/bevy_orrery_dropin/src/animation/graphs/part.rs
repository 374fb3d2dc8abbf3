//! What a clip does at one node of a graph.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy_animation::AnimationTargetId;
use bevy_orrery_animation::internals::sampling::Curves;
use fixedbitset::FixedBitSet;

use super::layout::{CHANNELS_PER_SLOT, Layout};
use crate::animation::SlowReason;
use crate::animation::clips::{Clip, Events, Property, Track};

/// Where the values of a curve go that has no say.
const NOWHERE: u32 = u32::MAX;

pub struct Part {
    pub curves: Arc<Curves>,
    /// For each of those.
    pub channels: Vec<u32>,
    /// The same, as a set.
    pub cover: FixedBitSet,
    /// The slots that Bevy must play while this part does.
    pub refused: Vec<(usize, SlowReason)>,
    /// The slots that have events.
    pub events: Vec<(usize, Events)>,
}

impl Part {
    /// `reached` are the targets in whose pose the node has a say.
    pub fn new(
        clip: &mut Clip,
        layout: &mut Layout,
        reached: impl Iterator<Item = AnimationTargetId>,
    ) -> Self {
        let (mut refused, mut events) = (Vec::new(), Vec::new());
        // The first channel of each track that has a say.
        let mut starts = BTreeMap::new();
        for target in reached {
            let Some(slot) = layout.slot(target) else { continue };
            match &clip.events {
                Some(all) => events.extend(all.get(&target).map(|found| (slot, found.clone()))),
                None => refused.push((slot, SlowReason::UnknownCurve)),
            }
            let tracks = clip.targets.get(&target).cloned().unwrap_or(Ok(0..0));
            for track in tracks.inspect_err(|&reason| refused.push((slot, reason))).unwrap_or(0..0)
            {
                let start = match &clip.tracks[track] {
                    Track { property: Property::Weights, keys } => {
                        layout.place_morphs(slot, keys.width)
                    }
                    &Track { property, .. } => Some(slot * CHANNELS_PER_SLOT + property as usize),
                };
                match start {
                    Some(start) => _ = starts.insert(track, start),
                    None => refused.push((slot, SlowReason::ConflictingCurves)),
                }
            }
        }
        // To sample some tracks in vain is cheaper than to keep a copy of most.
        let tracks: Vec<_> = match starts.len() * 2 > clip.tracks.len() {
            true => (0..clip.tracks.len()).collect(),
            false => starts.keys().copied().collect(),
        };
        let channels = tracks.iter().flat_map(|track| {
            let (start, count) = (starts.get(track), clip.tracks[*track].keys.width.div_ceil(4));
            (0..count).map(move |index| start.map_or(NOWHERE, |start| (start + index) as u32))
        });
        let channels: Vec<_> = channels.collect();
        let cover = channels.iter().filter(|&&it| it != NOWHERE).map(|&it| it as usize).collect();
        Self { curves: clip.curves(tracks), channels, cover, refused, events }
    }
}
