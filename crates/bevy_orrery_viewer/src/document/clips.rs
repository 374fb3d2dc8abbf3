//! Plays the file's clips. That is no edit: a save holds nothing of it.

use anyhow::{Context, Result, anyhow, ensure};
use bevy_orrery::animation::Playback;
use bevy_orrery::prelude::*;

use super::Document;

impl Document {
    fn player(&self) -> Option<&ClipPlayer> {
        self.world.get(self.player?)
    }

    fn player_mut(&mut self) -> Result<&mut ClipPlayer> {
        self.is_posed = false;
        let player = self.player.and_then(|node| self.world.get_mut::<ClipPlayer>(node));
        Ok(player.context("the scene has no clips")?.into_inner())
    }

    pub fn clips(&self) -> &[Clip] {
        self.player().map_or(&[], ClipPlayer::clips)
    }

    /// A clip's name, or else its number.
    pub fn clip_name(&self, index: usize) -> String {
        match self.clips()[index].name() {
            "" => format!("clip {index}"),
            name => name.replace(char::is_control, "\u{fffd}"),
        }
    }

    /// The clip with this name, or else with this number.
    pub fn find_clip(&self, wanted: &str) -> Result<usize> {
        let names: Vec<_> = (0..self.clips().len()).map(|index| self.clip_name(index)).collect();
        ensure!(!names.is_empty(), "there is no clip {wanted:?}: the scene has none");
        let by_number = || wanted.parse().ok().filter(|&index| index < names.len());
        let index = names.iter().position(|name| name == wanted).or_else(by_number);
        index.ok_or_else(|| anyhow!("there is no clip {wanted:?}, only {names:?}"))
    }

    /// The clip that is shown, or faded to, and its clock.
    pub fn playback(&self) -> Option<(usize, &Playback)> {
        let playback = self.player()?.playback(0)?;
        Some((playback.clips().next()?.0, playback))
    }

    pub fn playback_mut(&mut self) -> Result<&mut Playback> {
        self.player_mut()?.playback_mut(0).context("no clip is chosen")
    }

    /// Plays a clip at the speed of the last, which fades out over `seconds`.
    pub fn fade_to(&mut self, clip: usize, seconds: f32) -> Result<()> {
        let (speed, repeat) =
            self.playback().map_or((1.0, Repeat::Loop), |(_, it)| (it.speed(), it.repeat()));
        let player = self.player_mut()?;
        player.fade_to(clip, seconds)?.set_speed(speed)?.set_repeat(repeat);
        player.resume();
        Ok(())
    }

    /// Holds a clip still at `time`, or at the nearer of its ends.
    pub fn seek(&mut self, clip: usize, time: f32) -> Result<()> {
        self.fade_to(clip, 0.0)?;
        self.playback_mut()?.seek(time)?;
        self.set_playing(false);
        Ok(())
    }

    /// Shows the authored poses again.
    pub fn stop(&mut self) -> Result<()> {
        self.player_mut()?.stop();
        animate(&mut self.world, 0.0);
        Ok(())
    }

    pub fn is_playing(&self) -> bool {
        let is_paused = self.player().is_some_and(ClipPlayer::is_paused);
        self.spins || !is_paused && self.playback().is_some_and(|(_, it)| !it.is_finished())
    }

    /// With no clip chosen, the first plays. One that has ended starts over.
    pub fn set_playing(&mut self, playing: bool) {
        self.spins = playing && self.summary.can_spin;
        let start = match self.playback() {
            Some((clip, playback)) => {
                playback.is_finished().then_some((clip, playback.speed() < 0.0))
            }
            None => Some((0, false)),
        };
        if let Some((clip, is_backwards)) = start.filter(|_| playing) {
            // It fails only if there are no clips.
            _ = self.seek(clip, if is_backwards { f32::MAX } else { 0.0 });
        }
        if let Some(mut player) =
            self.player.and_then(|node| self.world.get_mut::<ClipPlayer>(node))
        {
            if playing { player.resume() } else { player.pause() }
        }
    }

    /// The scene as a save writes it: in its authored poses.
    pub fn export(&self) -> Result<Export> {
        Ok(Export::of_scene(&self.world)?)
    }
}
