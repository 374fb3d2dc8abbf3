//! The clock of a clip, or of a blend of clips.

use super::stride::Stride;
use crate::error::checked;
use crate::{AnimationError, Clip};

/// What happens at the end of a clip.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Repeat {
    /// It starts over.
    #[default]
    Loop,
    /// It holds its last pose.
    Once,
    /// It turns back.
    PingPong,
}

/// One clip of a playback: its index in the player, and its share of the blend.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Member {
    pub clip: usize,
    pub share: f32,
}

/// A clip, or a blend of clips, as it plays.
///
/// It starts at 0 s, at speed 1, in a loop. But one that takes over from a blend, or a blend that
/// takes over, goes on as that did if the two have a clip in common. And a loop that is asked for
/// again while it fades out goes on too.
///
/// The clips of a blend are always the same share of the way through. Together they last the
/// weighted mean of their durations, in which a clip that is just one pose has no say.
#[derive(Clone, Debug)]
pub struct Playback {
    /// Apart from the others, so that to play one clip allocates nothing.
    pub(super) first: Member,
    pub(super) others: Vec<Member>,
    pub(super) duration: f64,
    /// From 0 to 1; and on to 2 on the way back of a ping-pong.
    pub(super) phase: f64,
    pub(super) speed: f32,
    pub(super) repeat: Repeat,
    /// Whether it has not moved since it was started or sought.
    pub(super) is_fresh: bool,
    /// How far it has faded in.
    pub(crate) weight: f32,
    /// The way that the last step went.
    pub(crate) stride: Option<Stride>,
}

impl Playback {
    /// The seconds since the start of the clip.
    pub fn time(&self) -> f32 {
        (self.progress() * self.duration) as f32
    }

    /// The seconds that it takes at speed 1.
    pub fn duration(&self) -> f32 {
        self.duration as f32
    }

    /// Jumps to `time`, clamped to the clip. No event on the way fires, and no root moves.
    pub fn seek(&mut self, time: f32) -> Result<&mut Self, AnimationError> {
        let time = f64::from(checked("a time", time, ..)?);
        self.phase = if self.duration > 0.0 { (time / self.duration).clamp(0.0, 1.0) } else { 0.0 };
        self.is_fresh = true;
        Ok(self)
    }

    /// How many seconds of the clip pass in one.
    pub fn speed(&self) -> f32 {
        self.speed
    }

    /// A negative speed plays backwards: from the end, if the clip has yet to begin.
    pub fn set_speed(&mut self, speed: f32) -> Result<&mut Self, AnimationError> {
        self.speed = checked("a speed", speed, ..)?;
        Ok(self)
    }

    /// What happens at its end.
    pub fn repeat(&self) -> Repeat {
        self.repeat
    }

    /// Sets what happens at its end.
    pub fn set_repeat(&mut self, repeat: Repeat) -> &mut Self {
        if repeat != self.repeat {
            (self.phase, self.repeat) = (self.progress(), repeat);
        }
        self
    }

    /// Whether it plays [once](Repeat::Once), and has come to its end.
    pub fn is_finished(&self) -> bool {
        let is_at_end = if self.speed < 0.0 { self.phase <= 0.0 } else { self.phase >= 1.0 };
        self.repeat == Repeat::Once && !self.is_fresh && (is_at_end || self.duration == 0.0)
    }

    /// Each clip's index in [`ClipPlayer::clips`](crate::ClipPlayer::clips), and its share of the blend.
    pub fn clips(&self) -> impl Iterator<Item = (usize, f32)> {
        self.members().map(|member| (member.clip, member.share))
    }

    pub(crate) fn members(&self) -> impl Iterator<Item = &Member> {
        std::iter::once(&self.first).chain(&self.others)
    }

    /// How far through its clips it is, from 0 to 1.
    pub(crate) fn progress(&self) -> f64 {
        Stride::folded(self.phase)
    }

    /// If it has a clip in common with `before`, it goes on from there.
    pub(super) fn new(first: Member, all: &[Member], before: Option<&Self>) -> Self {
        let mut new = Self {
            first,
            others: Vec::new(),
            duration: 0.0,
            phase: 0.0,
            speed: 1.0,
            repeat: Repeat::Loop,
            is_fresh: true,
            weight: 0.0,
            stride: None,
        };
        let is_akin = |other: &&Self| other.members().any(|a| all.iter().any(|b| a.clip == b.clip));
        if let Some(&Self { phase, speed, repeat, is_fresh, .. }) = before.filter(is_akin) {
            new = Self { phase, speed, repeat, is_fresh, ..new };
        }
        new
    }

    pub(super) fn has_clips_of(&self, members: &[Member]) -> bool {
        self.members().map(|it| it.clip).eq(members.iter().map(|it| it.clip))
    }

    pub(super) fn set_members(&mut self, first: Member, others: &[Member], clips: &[Clip]) {
        self.first = first;
        others.clone_into(&mut self.others);
        self.measure(clips);
    }

    /// Gives its clips other indices, and keeps them in the order of those.
    pub(super) fn renumber(&mut self, new: impl Fn(usize) -> usize) {
        self.others.iter_mut().chain([&mut self.first]).for_each(|it| it.clip = new(it.clip));
        if let Some(least) =
            self.others.iter_mut().min_by_key(|it| it.clip).filter(|it| it.clip < self.first.clip)
        {
            std::mem::swap(least, &mut self.first);
        }
        self.others.sort_unstable_by_key(|member| member.clip);
    }

    pub(super) fn measure(&mut self, clips: &[Clip]) {
        let lengths =
            self.members().filter_map(|it| Some((it.share, clips.get(it.clip)?.duration())));
        let (mut sum, mut shares) = (0.0, 0.0);
        for (share, length) in lengths.filter(|&(_, length)| length > 0.0) {
            sum += f64::from(share) * f64::from(length);
            shares += f64::from(share);
        }
        self.duration = if shares > 0.0 { sum / shares } else { 0.0 };
    }

    /// It is asked for again while it fades out.
    pub(super) fn revive(&mut self) {
        if self.repeat == Repeat::Once {
            (self.phase, self.is_fresh) = (0.0, true);
        }
    }

    /// Returns whether it moved.
    pub(super) fn advance(&mut self, seconds: f32) -> bool {
        let seconds = f64::from(seconds) * f64::from(self.speed);
        self.stride = None;
        if seconds == 0.0 {
            return false;
        }
        let is_first = std::mem::take(&mut self.is_fresh);
        let from = if is_first && seconds < 0.0 && self.phase == 0.0 { 1.0 } else { self.phase };
        let stride = match self.duration > 0.0 {
            true => Stride::new(from, seconds / self.duration, self.repeat, is_first),
            false => Stride::new(0.0, 0.0, Repeat::Once, is_first),
        };
        self.phase = stride.to;
        self.stride = (is_first || stride.laps != 0 || stride.to != from).then_some(stride);
        self.stride.is_some()
    }
}
