//! The stored form of a player. It is apart from the player's own fields, so that those can change.
//! The types that it takes as they are, such as `Travel`, `Mask` and `Repeat`, are part of the format.

use serde::{Deserialize, Serialize};

use super::playback::Member;
use super::{ClipPlayer, LayerState, Mask, Playback, Repeat};
use crate::binding::StoredBases;
use crate::error::checked;
use crate::root_motion::Travel;
use crate::{AnimationError, Clip};

/// `C` stands for a clip.
#[derive(Serialize, Deserialize)]
pub(super) enum Stored<C = Clip> {
    V1 {
        clips: Vec<C>,
        layers: Vec<StoredLayer>,
        is_paused: bool,
        rests: StoredBases,
    },
    V2 {
        clips: Vec<C>,
        own_clips: usize,
        layers: Vec<StoredLayer>,
        is_paused: bool,
        travel: Option<Box<Travel>>,
    },
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredLayer {
    playbacks: Vec<StoredPlayback>,
    has_current: bool,
    unplayed: f32,
    fade: f32,
    weight: f32,
    mask: Mask,
    is_additive: bool,
}

#[derive(Serialize, Deserialize)]
struct StoredPlayback {
    /// Each one's index and share.
    clips: Vec<(usize, f32)>,
    duration: f64,
    phase: f64,
    speed: f32,
    repeat: Repeat,
    is_fresh: bool,
    weight: f32,
}

impl<C> Stored<C> {
    pub(super) fn of(player: &ClipPlayer, clips: Vec<C>) -> Self {
        let &ClipPlayer { own_clips, is_paused, .. } = player;
        let layers = player.layers.iter().map(StoredLayer::of).collect();
        match player.has_stored_bases() {
            // It was loaded from that version, and has not met its nodes yet.
            true => Self::V1 { clips, layers, is_paused, rests: player.stored_bases.clone() },
            false => {
                Self::V2 { clips, own_clips, layers, is_paused, travel: player.travel.clone() }
            }
        }
    }

    pub(super) fn load(
        self,
        clip: impl Fn(C) -> Result<Clip, AnimationError>,
    ) -> Result<ClipPlayer, AnimationError> {
        let (clips, own_clips, layers, is_paused, travel, stored_bases) = match self {
            Self::V1 { clips, layers, is_paused, rests } => {
                (clips, usize::MAX, layers, is_paused, None, rests)
            }
            Self::V2 { clips, own_clips, layers, is_paused, travel } => {
                (clips, own_clips, layers, is_paused, travel, StoredBases::default())
            }
        };
        let clips = clips.into_iter().map(clip).collect::<Result<Vec<_>, _>>()?;
        checked("the number of layers", layers.len() as f32, 0.0..=256.0)?;
        let layers = layers.into_iter().map(|it| it.load(clips.len())).collect::<Result<_, _>>()?;
        stored_bases.check()?;
        travel.iter().try_for_each(|travel| travel.check())?;
        Ok(ClipPlayer {
            own_clips: own_clips.min(clips.len()),
            clips,
            layers,
            is_paused,
            travel,
            stored_bases,
        })
    }
}

impl From<ClipPlayer> for Stored {
    fn from(player: ClipPlayer) -> Self {
        Self::of(&player, player.clips.clone())
    }
}

impl TryFrom<Stored> for ClipPlayer {
    type Error = AnimationError;

    fn try_from(stored: Stored) -> Result<Self, Self::Error> {
        stored.load(Ok)
    }
}

/// A sum of weights can pass 1 by rounding.
fn share(number: f32) -> Result<f32, AnimationError> {
    checked("a share", number, 0.0..=1.1)
}

impl StoredLayer {
    fn of(layer: &LayerState) -> Self {
        let &LayerState { has_current, unplayed, fade, weight, is_additive, .. } = layer;
        let playbacks = layer.playbacks.iter().map(StoredPlayback::of).collect();
        let mask = layer.mask.clone();
        Self { playbacks, has_current, unplayed, fade, weight, mask, is_additive }
    }

    fn load(self, clips: usize) -> Result<LayerState, AnimationError> {
        Ok(LayerState {
            has_current: self.has_current && !self.playbacks.is_empty(),
            playbacks: self.playbacks.iter().map(|it| it.load(clips)).collect::<Result<_, _>>()?,
            unplayed: share(self.unplayed)?,
            fade: checked("the length of a fade", self.fade, 0.0..)?,
            weight: checked("the weight of a layer", self.weight, 0.0..)?,
            mask: self.mask,
            is_additive: self.is_additive,
        })
    }
}

impl StoredPlayback {
    fn of(playback: &Playback) -> Self {
        let &Playback { duration, phase, speed, repeat, is_fresh, weight, .. } = playback;
        Self { clips: playback.clips().collect(), duration, phase, speed, repeat, is_fresh, weight }
    }

    fn load(&self, clips: usize) -> Result<Playback, AnimationError> {
        let &Self { duration, phase, speed, repeat, is_fresh, weight, .. } = self;
        let mut members = self.clips.iter().map(|&(clip, part)| match clip < clips {
            true => Ok(Member { clip, share: share(part)? }),
            false => Err(AnimationError::NoSuchIndex(clip)),
        });
        checked("a duration", duration as f32, 0.0..)?;
        checked("a phase", phase as f32, 0.0..=2.0)?;
        Ok(Playback {
            first: members.next().ok_or(AnimationError::EmptyBlend)??,
            others: members.collect::<Result<_, _>>()?,
            duration,
            phase,
            speed: checked("a speed", speed, ..)?,
            repeat,
            is_fresh,
            weight: share(weight)?,
            stride: None,
        })
    }
}
