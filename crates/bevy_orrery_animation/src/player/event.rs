//! What a player says when it passes an event of a clip.

use bevy_ecs::prelude::*;

use super::Player;
use crate::Clip;

/// Triggered on a player's entity each time it passes one of a clip's [events](Clip::with_events),
/// forwards or backwards, once the poses are written.
///
/// One step gives the events of at most 1,000 laps of a clip.
#[derive(EntityEvent, Clone, Debug)]
pub struct ClipEvent {
    /// The entity of the player.
    pub entity: Entity,
    /// The clip that has the event.
    pub clip: Clip,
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

impl Player {
    /// Lists the events of the last step, clip by clip.
    pub(crate) fn list_events(&self, entity: Entity, events: &mut Vec<ClipEvent>) {
        for layer in &self.layers {
            for voice in layer.voices(&self.clips) {
                let (clip, weight) = (voice.clip, voice.weight * layer.weight);
                let (Some(stride), count @ 1..) = (voice.playback.stride, clip.events().len())
                else {
                    continue;
                };
                let duration = f64::from(clip.duration()).max(f64::MIN_POSITIVE);
                stride.passes(
                    count,
                    |index| f64::from(clip.event(index).0) / duration,
                    |index| events.push(ClipEvent { entity, clip: clip.clone(), weight, index }),
                );
            }
        }
    }
}
