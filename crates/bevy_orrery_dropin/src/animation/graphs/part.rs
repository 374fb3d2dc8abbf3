//! What a clip does at one node of a graph.

use std::sync::Arc;

use bevy_animation::AnimationTargetId;
use fixedbitset::FixedBitSet;

use super::layout::{CHANNELS_PER_SLOT, Layout};
use crate::animation::SlowReason;
use crate::animation::clips::{Clip, Events, Property};

/// Where the values of a curve go that has no say.
const NOWHERE: u32 = u32::MAX;

pub struct Part {
    pub clip: Arc<Clip>,
    /// For each curve of the clip.
    pub channels: Vec<u32>,
    /// The same, as a set.
    pub cover: FixedBitSet,
    /// The slots that Bevy must play while this part does.
    pub refused: Vec<(usize, SlowReason)>,
    /// The slots that have events.
    pub events: Vec<(usize, Events)>,
}

impl Part {
    /// `reaches` says whether the node has a say in a target's pose.
    pub fn new(
        clip: Arc<Clip>,
        layout: &mut Layout,
        reaches: impl Fn(AnimationTargetId) -> bool,
    ) -> Self {
        let slot = |layout: &Layout, target| layout.slot(target).filter(|_| reaches(target));
        let mut refused: Vec<_> = (clip.refused.iter())
            .filter_map(|&(target, reason)| Some((slot(layout, target)?, reason)))
            .collect();
        let mut channels = Vec::new();
        for track in &clip.tracks {
            let end = channels.len() + track.width.div_ceil(4);
            match (slot(layout, track.target), track.property) {
                (None, _) => {}
                (Some(slot), Property::Weights) => match layout.place_morphs(slot, track.width) {
                    Some(range) => channels.extend(range.map(|channel| channel as u32)),
                    None => refused.push((slot, SlowReason::ConflictingCurves)),
                },
                (Some(slot), field) => {
                    channels.push((slot * CHANNELS_PER_SLOT + field as usize) as u32);
                }
            }
            channels.resize(end, NOWHERE);
        }
        let used = channels.iter().filter(|&&channel| channel != NOWHERE);
        let cover = used.map(|&channel| channel as usize).collect();
        let events = match &clip.events {
            Some(events) => (events.iter())
                .filter_map(|events| Some((slot(layout, events.target)?, events.clone())))
                .collect(),
            None => {
                refused.extend((0..layout.slots()).map(|slot| (slot, SlowReason::UnknownCurve)));
                Vec::new()
            }
        };
        Self { clip, channels, cover, refused, events }
    }
}
