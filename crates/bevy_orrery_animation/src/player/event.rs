//! What a player says when it passes an event of a clip, or comes to its end.

use bevy_ecs::prelude::*;

use super::{ClipPlayer, Stride};
use crate::Clip;

/// Triggered on a player's entity each time it passes one of a clip's [events](Clip::with_events),
/// forwards or backwards, once the poses are written.
///
/// One step gives the events of at most 1,000 laps of a clip, and of no more laps than have 16,384 events.
#[derive(EntityEvent, Clone, Debug)]
pub struct ClipEvent {
    /// The entity of the player.
    pub entity: Entity,
    /// The clip that has the event.
    pub clip: Clip,
    /// The number of the layer that plays it.
    pub layer: u8,
    /// How much that clip counts: in its blend, in its fade and by its layer. It is above zero.
    pub weight: f32,
    index: usize,
}

impl ClipEvent {
    /// The name of the event.
    pub fn name(&self) -> &str {
        self.clip.event(self.index).1
    }

    /// Where it is in its clip, in seconds.
    pub fn time(&self) -> f32 {
        self.clip.event(self.index).0
    }
}

/// Triggered on a player's entity when a clip that plays [once](crate::Repeat::Once) comes to its
/// end, after that step's [`ClipEvent`]s on its layer. A blend triggers one for each clip.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct ClipFinished {
    /// The entity of the player.
    pub entity: Entity,
    /// The clip that is over.
    pub clip: Clip,
    /// The number of the layer that played it.
    pub layer: u8,
}

pub(crate) enum Happening {
    /// All events of that clip which the stride passes. They are listed only as they are triggered.
    Events(ClipEvent, Stride),
    Finished(ClipFinished),
}

impl Happening {
    pub fn trigger(self, world: &mut World) {
        match self {
            Self::Events(first, stride) => {
                passes(&first.clip, &stride, |index| {
                    world.trigger(ClipEvent { index, ..first.clone() })
                });
            }
            Self::Finished(finished) => world.trigger(finished),
        }
    }
}

fn passes(clip: &Clip, stride: &Stride, pass: impl FnMut(usize)) {
    let duration = f64::from(clip.duration()).max(f64::MIN_POSITIVE);
    stride.passes(clip.events().len(), |index| f64::from(clip.event(index).0) / duration, pass);
}

impl ClipPlayer {
    /// Tells what happened in the last step, clip by clip.
    pub(crate) fn for_each_happening(&self, entity: Entity, mut tell: impl FnMut(Happening)) {
        for (state, layer) in self.layers.iter().zip(0..=u8::MAX) {
            for active in state.active_clips(&self.clips) {
                let (clip, weight) = (active.clip, active.weight * state.weight);
                let Some(stride) = active.playback.stride.filter(|_| clip.events().len() > 0)
                else {
                    continue;
                };
                let mut first = None;
                passes(clip, &stride, |index| _ = first.get_or_insert(index));
                if let Some(index) = first {
                    tell(Happening::Events(
                        ClipEvent { entity, clip: clip.clone(), layer, weight, index },
                        stride,
                    ));
                }
            }
            let ended = state.current().filter(|it| it.stride.is_some() && it.is_finished());
            let clips = ended.into_iter().flat_map(|it| it.clips());
            let clips = clips.filter_map(|(index, _)| self.clips.get(index).cloned());
            clips.for_each(|clip| tell(Happening::Finished(ClipFinished { entity, clip, layer })));
        }
    }
}
