//! What plays, and where each clip is. Nothing here knows of nodes.

mod event;
mod layer;
mod mask;
mod playback;
#[cfg(feature = "serde")]
mod pooled;
#[cfg(feature = "serde")]
mod stored;
mod stride;

use std::hash::{BuildHasher, Hash, Hasher};

use bevy_ecs::prelude::*;
#[cfg(feature = "bevy_reflect")]
use bevy_ecs::reflect::ReflectComponent;
use bevy_platform::hash::FixedHasher;
#[cfg(feature = "bevy_reflect")]
use bevy_reflect::std_traits::ReflectDefault;
#[cfg(all(feature = "bevy_reflect", feature = "serde"))]
use bevy_reflect::{ReflectDeserialize, ReflectSerialize};
pub(crate) use event::Happening;
pub use event::{ClipEvent, ClipFinished};
pub use layer::{Layer, WhichClip};
pub(crate) use layer::{LayerState, Voice};
pub use mask::Mask;
pub use playback::{Playback, Repeat};
#[cfg(feature = "serde")]
pub use pooled::PooledPlayers;
pub(crate) use stride::Stride;

use crate::rig::Rig;
use crate::{AnimationError, Clip};

/// Plays clips on its node and those below it, down to the next `ClipPlayer`.
///
/// To ask for what it already plays changes nothing, so a system can say in each frame what it wants.
/// The passing of time does not flag the component as changed.
///
/// ```
/// # use bevy_orrery_animation::prelude::*;
/// # let clips = ["Walk", "Run", "Wave"].map(|name| Clip::new(name, []).unwrap());
/// let mut player = ClipPlayer::new(clips);
/// player.play("Walk")?;
/// player.fade_to("Run", 0.3)?.set_speed(1.2)?;
/// player.layer(1).set_mask(Mask::only("Arm")).fade_to("Wave", 0.2)?.set_repeat(Repeat::Once);
/// // Later: a clip that is over holds its last pose until something else is asked for.
/// if player.playback(1).is_some_and(|wave| wave.is_finished()) {
///     player.layer(1).fade_out(0.2)?;
/// }
/// # Ok::<(), AnimationError>(())
/// ```
#[derive(Component, Clone, Debug, Default)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(into = "stored::Stored", try_from = "stored::Stored")
)]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    reflect(opaque, Component, Default, Clone, Debug),
    type_path = "bevy_orrery::animation"
)]
#[cfg_attr(all(feature = "bevy_reflect", feature = "serde"), reflect(Serialize, Deserialize))]
pub struct ClipPlayer {
    pub(crate) clips: Vec<Clip>,
    pub(crate) layers: Vec<LayerState>,
    is_paused: bool,
    pub(crate) rig: Rig,
}

impl ClipPlayer {
    /// A player that has these clips, and plays none yet.
    pub fn new(clips: impl IntoIterator<Item = Clip>) -> Self {
        Self { clips: clips.into_iter().collect(), ..Self::default() }
    }

    /// The clips that it was made with, and then those that it has been given to play.
    pub fn clips(&self) -> &[Clip] {
        &self.clips
    }

    /// Adds a clip, and returns its index. It takes the place of one with the same name, unless that
    /// is empty; also in mid-play.
    pub fn insert_clip(&mut self, clip: Clip) -> usize {
        let is_namesake = |old: &Clip| old.name() == clip.name() && !old.name().is_empty();
        let index = self.clips.iter().position(is_namesake).unwrap_or(self.clips.len());
        self.clips.splice(index..self.clips.len().min(index + 1), [clip]);
        let playbacks = self.layers.iter_mut().flat_map(|layer| &mut layer.playbacks);
        playbacks.for_each(|playback| playback.measure(&self.clips));
        self.rig.forget_clip(index);
        index
    }

    /// Plays `clip` in place of all else, at once. To start one over, [`seek`](Playback::seek) 0.
    pub fn play<'c>(
        &mut self,
        clip: impl Into<WhichClip<'c>>,
    ) -> Result<&mut Playback, AnimationError> {
        self.layer(0).play(clip)
    }

    /// Plays `clip`, while all else fades out over `seconds`.
    pub fn fade_to<'c>(
        &mut self,
        clip: impl Into<WhichClip<'c>>,
        seconds: f32,
    ) -> Result<&mut Playback, AnimationError> {
        self.layer(0).fade_to(clip, seconds)
    }

    /// Plays several clips in step, each by its share of the weights, while all else fades out over
    /// `seconds`. If just these clips play already, they take the new weights at once.
    pub fn blend<'c>(
        &mut self,
        weights: impl IntoIterator<Item = (impl Into<WhichClip<'c>>, f32)>,
        seconds: f32,
    ) -> Result<&mut Playback, AnimationError> {
        self.layer(0).blend(weights, seconds)
    }

    /// What the layer with this number plays, or fades to.
    pub fn playback(&self, layer: u8) -> Option<&Playback> {
        self.layers.get(usize::from(layer))?.current()
    }

    /// The same, to edit.
    pub fn playback_mut(&mut self, layer: u8) -> Option<&mut Playback> {
        self.rig.is_edited = true;
        let layer = self.layers.get_mut(usize::from(layer)).filter(|layer| layer.has_current)?;
        layer.playbacks.last_mut()
    }

    /// The layer with this number. [`play`](Self::play) and its kin act on layer 0.
    pub fn layer(&mut self, number: u8) -> Layer<'_> {
        let number = usize::from(number);
        self.rig.is_edited = true;
        if self.layers.len() <= number {
            self.layers.resize_with(number + 1, LayerState::default);
        }
        Layer { clips: &mut self.clips, state: &mut self.layers[number] }
    }

    /// Ends what plays on all layers. What that moved returns to rest.
    pub fn stop(&mut self) {
        self.rig.is_edited = true;
        self.layers.iter_mut().for_each(|layer| layer.fade_out(0.0));
    }

    /// Holds all clips and fades where they are. An edit, such as a seek, still shows.
    pub fn pause(&mut self) {
        self.is_paused = true;
    }

    /// Ends a pause.
    pub fn resume(&mut self) {
        self.is_paused = false;
    }

    /// Whether it is paused.
    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    /// A hash of the times and weights that the pose depends on.
    pub(crate) fn mixture(&self) -> u64 {
        let mut hasher = FixedHasher.build_hasher();
        for layer in &self.layers {
            (layer.weight.to_bits(), layer.is_additive).hash(&mut hasher);
            for Voice { index, playback, weight, .. } in layer.voices(&self.clips) {
                (index, weight.to_bits(), playback.phase.to_bits()).hash(&mut hasher);
            }
        }
        hasher.finish()
    }

    /// Returns whether the pose may be another.
    pub(crate) fn advance(&mut self, seconds: f32) -> bool {
        let seconds = if self.is_paused { 0.0 } else { seconds };
        self.layers.iter_mut().fold(false, |moved, layer| layer.advance(seconds) | moved)
    }
}
