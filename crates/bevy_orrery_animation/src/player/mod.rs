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

use bevy_ecs::prelude::*;
#[cfg(feature = "bevy_reflect")]
use bevy_ecs::reflect::ReflectComponent;

#[cfg(feature = "bevy_reflect")]
use bevy_reflect::std_traits::ReflectDefault;
#[cfg(all(feature = "bevy_reflect", feature = "serde"))]
use bevy_reflect::{ReflectDeserialize, ReflectSerialize};
pub(crate) use event::Happening;
pub use event::{ClipEvent, ClipFinished};
pub(crate) use layer::{ActiveClip, LayerState};
pub use layer::{Layer, WhichClip};
pub use mask::Mask;
pub use playback::{Playback, Repeat};
#[cfg(feature = "serde")]
pub use pooled::PooledPlayers;
pub(crate) use stride::Stride;

use crate::binding::Binding;
use crate::root_motion::Travel;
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
#[require(Binding)]
#[component(on_add = crate::plugin::check_plugin, on_remove = crate::binding::note_removal)]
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
    /// Its own, and then the *guests*, which it has only while they play.
    pub(crate) clips: Vec<Clip>,
    own_clips: usize,
    pub(crate) layers: Vec<LayerState>,
    is_paused: bool,
    pub(crate) travel: Option<Box<Travel>>,
    #[cfg(feature = "serde")]
    pub(crate) stored_bases: crate::binding::StoredBases,
}

impl ClipPlayer {
    /// A player that has these clips, and plays none yet.
    pub fn new(clips: impl IntoIterator<Item = Clip>) -> Self {
        let clips: Vec<_> = clips.into_iter().collect();
        Self { own_clips: clips.len(), clips, ..Self::default() }
    }

    /// Its own clips, which it was made with or has had inserted. After those come any others that it
    /// has been given to play, for as long as they do.
    pub fn clips(&self) -> &[Clip] {
        &self.clips
    }

    /// Adds a clip, and returns its index. It takes the place of one with the same name, unless that
    /// is empty; also in mid-play.
    pub fn insert_clip(&mut self, clip: Clip) -> usize {
        let is_namesake = |old: &Clip| old.name() == clip.name() && !old.name().is_empty();
        let own = self.clips[..self.own_clips].iter().position(is_namesake);
        let is_it = |old: &Clip| is_namesake(old) || *old == clip;
        let guest = || Some(self.own_clips + self.clips[self.own_clips..].iter().position(is_it)?);
        let index = match own.or_else(guest) {
            Some(index) if index < self.own_clips => index,
            // A guest, or a new place at the end, moves to the end of the player's own.
            guest => {
                let (from, to) = (guest.unwrap_or(self.clips.len()), self.own_clips);
                self.clips.resize(self.clips.len().max(from + 1), clip.clone());
                self.clips[to..=from].rotate_right(1);
                self.renumber(|it| {
                    if it == from { to } else { it + usize::from((to..from).contains(&it)) }
                });
                self.own_clips += 1;
                to
            }
        };
        self.clips[index] = clip;
        let playbacks = self.layers.iter_mut().flat_map(|layer| &mut layer.playbacks);
        playbacks.for_each(|playback| playback.measure(&self.clips));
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
        let layer = self.layers.get_mut(usize::from(layer)).filter(|layer| layer.has_current)?;
        layer.playbacks.last_mut()
    }

    /// The layer with this number. [`play`](Self::play) and its kin act on layer 0.
    pub fn layer(&mut self, number: u8) -> Layer<'_> {
        let number = usize::from(number);
        if self.layers.len() <= number {
            self.layers.resize_with(number + 1, LayerState::default);
        }
        Layer { clips: &mut self.clips, state: &mut self.layers[number] }
    }

    /// Ends what plays on all layers. What that moved returns to its authored pose.
    pub fn stop(&mut self) {
        self.layers.iter_mut().for_each(|layer| layer.fade_out(0.0));
        self.drop_guests();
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

    /// The layer, the index and the clip of each clip that plays, with any weight.
    pub(crate) fn played(&self) -> impl Iterator<Item = (usize, usize, &Clip)> {
        let layers = self.layers.iter().enumerate();
        let indices = layers.flat_map(|(at, layer)| layer.clips().map(move |index| (at, index)));
        indices.filter_map(|(layer, index)| Some((layer, index, self.clips.get(index)?)))
    }

    pub(crate) fn has_stored_bases(&self) -> bool {
        cfg_select! {
            feature = "serde" => !self.stored_bases.is_empty(),
            _ => false,
        }
    }

    /// Returns whether the pose may be another.
    pub(crate) fn advance(&mut self, seconds: f32) -> bool {
        let moved =
            self.layers.iter_mut().fold(false, |moved, layer| layer.advance(seconds) | moved);
        self.drop_guests();
        moved
    }

    /// Lets go of the guests that play no more.
    #[inline]
    fn drop_guests(&mut self) {
        for guest in (self.own_clips..self.clips.len()).rev() {
            let playbacks = self.layers.iter().flat_map(|layer| &layer.playbacks);
            if !playbacks.flat_map(Playback::members).any(|member| member.clip == guest) {
                self.clips.remove(guest);
                self.renumber(|index| index - usize::from(index > guest));
            }
        }
    }

    fn renumber(&mut self, new: impl Fn(usize) -> usize) {
        let playbacks = self.layers.iter_mut().flat_map(|layer| &mut layer.playbacks);
        playbacks.for_each(|playback| playback.renumber(&new));
    }
}
