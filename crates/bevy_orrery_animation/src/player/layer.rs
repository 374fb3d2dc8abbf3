//! What plays on one layer, and how it fades.

use smallvec::SmallVec;

use super::playback::Member;
use super::{Mask, Playback};
use crate::error::checked;
use crate::{AnimationError, Clip};

/// One of a player's clips: a name, an index, or the clip itself. The player has one that is
/// not its own for as long as it plays.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum WhichClip<'a> {
    /// The first with this name.
    Name(&'a str),
    /// The one at this place in [`ClipPlayer::clips`](crate::ClipPlayer::clips).
    Index(usize),
    /// This one.
    Clip(&'a Clip),
}

impl<'a> From<&'a str> for WhichClip<'a> {
    fn from(name: &'a str) -> Self {
        Self::Name(name)
    }
}

impl From<usize> for WhichClip<'_> {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

impl<'a> From<&'a Clip> for WhichClip<'a> {
    fn from(clip: &'a Clip) -> Self {
        Self::Clip(clip)
    }
}

impl WhichClip<'_> {
    fn index(self, clips: &mut Vec<Clip>) -> Result<usize, AnimationError> {
        match self {
            Self::Name(name) => {
                clips.iter().position(|clip| clip.name() == name).ok_or_else(|| {
                    let known = clips.iter().map(|clip| clip.name().into()).collect();
                    AnimationError::NoSuchName { name: name.into(), known }
                })
            }
            Self::Index(index) if index < clips.len() => Ok(index),
            Self::Index(index) => Err(AnimationError::NoSuchIndex(index)),
            Self::Clip(clip) => Ok(clips.iter().position(|it| it == clip).unwrap_or_else(|| {
                clips.push(clip.clone());
                clips.len() - 1
            })),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct LayerState {
    /// Those that fade out, and then the current one.
    pub playbacks: Vec<Playback>,
    pub(super) has_current: bool,
    /// The weight of what lies below, as the layer fades in or out. With the playbacks' it makes 1.
    pub unplayed: f32,
    /// The seconds until the fade is over.
    pub(super) fade: f32,
    pub weight: f32,
    pub mask: Mask,
    pub is_additive: bool,
}

impl Default for LayerState {
    fn default() -> Self {
        Self {
            playbacks: Vec::new(),
            has_current: false,
            unplayed: 1.0,
            fade: 0.0,
            weight: 1.0,
            mask: Mask::default(),
            is_additive: false,
        }
    }
}

/// A clip that has a say in a layer's pose.
pub(crate) struct ActiveClip<'a> {
    /// Its place among the player's clips.
    pub index: usize,
    pub clip: &'a Clip,
    pub playback: &'a Playback,
    /// Within the layer. It is above zero.
    pub weight: f32,
}

impl ActiveClip<'_> {
    pub fn time(&self) -> f32 {
        self.time_at(self.playback.progress())
    }

    pub fn time_at(&self, progress: f64) -> f32 {
        (progress * f64::from(self.clip.duration())) as f32
    }
}

impl LayerState {
    pub fn current(&self) -> Option<&Playback> {
        self.playbacks.last().filter(|_| self.has_current)
    }

    /// The indices of the clips that it plays, with any weight. A layer with no weight plays none.
    pub fn clips(&self) -> impl Iterator<Item = usize> {
        self.counted().iter().flat_map(Playback::members).map(|member| member.clip)
    }

    pub fn active_clips<'a>(&'a self, clips: &'a [Clip]) -> impl Iterator<Item = ActiveClip<'a>> {
        self.counted().iter().flat_map(move |playback| {
            playback.members().filter_map(move |&Member { clip: index, share }| {
                let (clip, weight) = (clips.get(index)?, share * playback.weight);
                (weight > 0.0).then_some(ActiveClip { index, clip, playback, weight })
            })
        })
    }

    fn counted(&self) -> &[Playback] {
        if self.weight > 0.0 { &self.playbacks } else { &[] }
    }

    /// Returns whether the pose may be another.
    pub fn advance(&mut self, seconds: f32) -> bool {
        let is_fading = self.fade > 0.0 && seconds != 0.0;
        if is_fading {
            self.fade_by(seconds.abs());
        }
        self.playbacks.iter_mut().fold(is_fading, |moved, it| it.advance(seconds) | moved)
    }

    /// Each weight goes straight to where the fade ends.
    fn fade_by(&mut self, seconds: f32) {
        let kept = if seconds < self.fade { 1.0 - seconds / self.fade } else { 0.0 };
        self.fade = (self.fade - seconds).max(0.0);
        self.unplayed *= kept;
        self.playbacks.iter_mut().for_each(|playback| playback.weight *= kept);
        match self.playbacks.last_mut().filter(|_| self.has_current) {
            Some(current) => current.weight += 1.0 - kept,
            None => self.unplayed += 1.0 - kept,
        }
        if kept == 0.0 {
            let kept = usize::from(self.has_current);
            self.playbacks.drain(..self.playbacks.len().saturating_sub(kept));
        }
    }

    /// Begins a fade. One to where the layer is going already can only be cut short.
    fn start_fade(&mut self, seconds: f32, is_new: bool) {
        self.fade = if is_new { seconds } else { self.fade.min(seconds) };
        if self.fade == 0.0 {
            self.fade_by(0.0);
        }
    }

    pub(super) fn fade_out(&mut self, seconds: f32) {
        let is_new = std::mem::take(&mut self.has_current);
        self.start_fade(seconds, is_new);
    }
}

/// One layer of a player, to edit.
///
/// Each layer is laid over those with lower numbers. Where its clips have no track, and as far as
/// its weight is below 1, they show through; and through layer 0, the authored pose.
#[derive(Debug)]
pub struct Layer<'a> {
    pub(super) clips: &'a mut Vec<Clip>,
    pub(super) state: &'a mut LayerState,
}

impl<'a> Layer<'a> {
    /// As [`ClipPlayer::play`](crate::ClipPlayer::play), on this layer.
    pub fn play<'c>(
        self,
        clip: impl Into<WhichClip<'c>>,
    ) -> Result<&'a mut Playback, AnimationError> {
        self.fade_to(clip, 0.0)
    }

    /// As [`ClipPlayer::fade_to`](crate::ClipPlayer::fade_to), on this layer.
    pub fn fade_to<'c>(
        self,
        clip: impl Into<WhichClip<'c>>,
        seconds: f32,
    ) -> Result<&'a mut Playback, AnimationError> {
        self.blend([(clip, 1.0)], seconds)
    }

    /// As [`ClipPlayer::blend`](crate::ClipPlayer::blend), on this layer.
    pub fn blend<'c>(
        self,
        weights: impl IntoIterator<Item = (impl Into<WhichClip<'c>>, f32)>,
        seconds: f32,
    ) -> Result<&'a mut Playback, AnimationError> {
        let Self { clips, state } = self;
        let (seconds, known) = (checked("the length of a fade", seconds, 0.0..)?, clips.len());
        let members = members(weights, clips).inspect_err(|_| clips.truncate(known))?;
        let is_new = !state.current().is_some_and(|current| current.has_clips_of(&members));
        if is_new {
            let fading = state.playbacks.iter().position(|it| it.has_clips_of(&members));
            let mut playback = match fading {
                Some(at) => state.playbacks.remove(at),
                None => Playback::new(members[0], &members, state.current()),
            };
            playback.revive();
            state.playbacks.push(playback);
            state.has_current = true;
        }
        state.start_fade(seconds, is_new);
        let current = state.playbacks.last_mut().expect("a fade keeps the current playback");
        current.set_members(members[0], &members[1..], clips);
        Ok(current)
    }

    /// Fades to what lies below.
    pub fn fade_out(self, seconds: f32) -> Result<Self, AnimationError> {
        self.state.fade_out(checked("the length of a fade", seconds, 0.0..)?);
        Ok(self)
    }

    /// How much it counts. At 1, the default, it hides what lies below. Only an additive layer makes
    /// use of more.
    pub fn set_weight(self, weight: f32) -> Result<Self, AnimationError> {
        self.state.weight = checked("the weight of a layer", weight, 0.0..)?;
        Ok(self)
    }

    /// Which nodes it moves.
    pub fn set_mask(self, mask: Mask) -> Self {
        self.state.mask = mask;
        self
    }

    /// Whether its clips hold differences, which are added to what lies below: numbers are summed,
    /// and a rotation turns the node in its parent's space. [`Clip::relative_to`] makes such clips.
    pub fn set_additive(self, is_additive: bool) -> Self {
        self.state.is_additive = is_additive;
        self
    }
}

/// At least one, in the order of the clips, with shares that add up to 1.
fn members<'c>(
    weights: impl IntoIterator<Item = (impl Into<WhichClip<'c>>, f32)>,
    clips: &mut Vec<Clip>,
) -> Result<SmallVec<[Member; 16]>, AnimationError> {
    let (mut members, mut sum) = (SmallVec::<[Member; 16]>::new(), 0.0);
    for (clip, weight) in weights {
        let share = checked("the weight of a clip", weight, 0.0..)?;
        members.push(Member { clip: clip.into().index(clips)?, share });
        sum += f64::from(share);
    }
    members.sort_unstable_by_key(|member| member.clip);
    members.iter_mut().for_each(|it| it.share = (f64::from(it.share) / sum) as f32);
    if sum > 0.0 { Ok(members) } else { Err(AnimationError::EmptyBlend) }
}
