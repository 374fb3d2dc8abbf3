//! Samples and blends what a player plays.

use glam::{Quat, Vec4};

use super::channels::State;
use super::{LayerChannels, Nodes, Rig};
use crate::player::{LayerState, Voice};
use crate::sampling::{Kind, add, mix};
use crate::{Clip, ClipPlayer};

/// What one thread poses rigs in.
#[derive(Default)]
pub(crate) struct Scratch {
    /// The layers so far.
    pose: Vec<Vec4>,
    /// The clips of this layer so far.
    layer: Vec<Vec4>,
    clip: Vec<Vec4>,
    /// For each channel, how many clips of a layer set it.
    counts: Vec<usize>,
}

impl ClipPlayer {
    /// Writes the pose of this moment to the nodes.
    pub(crate) fn pose(&mut self, nodes: &Nodes, scratch: &mut Scratch) {
        self.rig.shown = self.mixture();
        let Self { rig, layers, clips, .. } = self;
        let is_regrouped = !rig.is_grouped || !played(layers).eq(rig.played.iter().copied());
        if is_regrouped {
            rig.regroup(layers, &mut scratch.counts);
            rig.is_grouped = rig.channels.start(nodes);
        }
        rig.blend(layers, clips, scratch);
        if !rig.channels.write(&scratch.pose, nodes) {
            // The player was out of the world while another had its nodes.
            (rig.bound_to, rig.is_due) = (None, true);
        }
        if is_regrouped {
            rig.channels.turn(State::Ending, State::Idle);
        }
    }
}

fn played(layers: &[LayerState]) -> impl Iterator<Item = (usize, usize)> {
    layers.iter().enumerate().flat_map(|(at, layer)| layer.clips().map(move |clip| (at, clip)))
}

impl Rig {
    /// Works out which channels each layer sets, now that other clips play.
    fn regroup(&mut self, layers: &[LayerState], counts: &mut Vec<usize>) {
        self.played.clear();
        self.played.extend(played(layers));
        self.channels.turn(State::Starting, State::Idle);
        self.channels.turn(State::Driven, State::Ending);
        // Layer 0 comes last, when all states are known.
        for (layer, own) in layers.iter().zip(&mut self.layers).rev() {
            let states = &mut self.channels.states;
            counts.clear();
            counts.resize(states.len(), 0);
            let channels = layer.clips().filter_map(|clip| self.clips.get(clip)?.as_deref());
            for &channel in channels.flatten() {
                counts.get_mut(channel as usize).into_iter().for_each(|count| *count += 1);
            }
            own.vectors.clear();
            own.rotations.clear();
            for (channel, state) in states.iter_mut().enumerate() {
                if counts[channel] > 0 && own.masked.get(channel) != Some(&true) {
                    *state = match *state {
                        State::Idle | State::Starting => State::Starting,
                        State::Driven | State::Ending => State::Driven,
                    };
                    match self.channels.parts[channel].1.kind() {
                        Kind::Vector => own.vectors.push(channel as u32),
                        Kind::Rotation => own.rotations.push(channel as u32),
                    }
                }
            }
            let all = layer.clips().count();
            let mut written = states.iter().zip(&*counts).filter(|(it, _)| **it != State::Idle);
            own.is_whole = all > 0 && written.all(|(_, &count)| count == all);
        }
    }

    fn blend(&self, layers: &[LayerState], clips: &[Clip], scratch: &mut Scratch) {
        let hides_rest = (layers.first().zip(self.layers.first())).is_some_and(|(layer, own)| {
            let is_heard = layer.voices(clips).next().is_some();
            is_heard && own.is_whole && own.hides_all(layer) && !layer.is_additive
        });
        if hides_rest {
            scratch.pose.resize(self.channels.rest.len(), Vec4::W);
        } else {
            scratch.pose.clone_from(&self.channels.rest);
        }
        for (layer, own) in layers.iter().zip(&self.layers) {
            if layer.is_additive {
                layer.voices(clips).for_each(|voice| self.add_voice(&voice, layer, own, scratch));
            } else {
                self.lay_over(layer, own, clips, scratch);
            }
        }
    }

    fn lay_over(&self, layer: &LayerState, own: &LayerChannels, clips: &[Clip], all: &mut Scratch) {
        let Scratch { pose, layer: blended, clip, .. } = all;
        let mut voices = layer.voices(clips);
        let Some(first) = voices.next() else { return };
        let mut others = voices.peekable();
        if own.hides_all(layer) && others.peek().is_none() {
            return self.sample(&first, pose);
        }
        // Each clip starts from what lies below, which so shows where it has no track.
        blended.clone_from(pose);
        self.sample(&first, blended);
        let mut total = first.weight;
        for voice in others {
            clip.clone_from(pose);
            self.sample(&voice, clip);
            total += voice.weight;
            own.each_kind(|kind, channels| {
                mix(kind, blended, clip, channels, voice.weight / total)
            });
        }
        let share = layer.weight.min(1.0) * total / (total + layer.unplayed);
        if own.hides_all(layer) {
            std::mem::swap(pose, blended);
        } else if share == 1.0 {
            own.each_kind(|_, all| {
                all.iter().for_each(|&it| pose[it as usize] = blended[it as usize])
            });
        } else {
            own.each_kind(|kind, channels| mix(kind, pose, blended, channels, share));
        }
    }

    fn add_voice(&self, voice: &Voice, layer: &LayerState, own: &LayerChannels, all: &mut Scratch) {
        let Scratch { pose, clip, .. } = all;
        clip.clear();
        clip.resize(pose.len(), Vec4::ZERO);
        own.rotations.iter().for_each(|&channel| clip[channel as usize] = Quat::IDENTITY.into());
        voice.clip.compiled().curves.sample(voice.time(), self.channels_of(voice), clip);
        own.each_kind(|kind, channels| {
            add(kind, pose, clip, channels, voice.weight * layer.weight)
        });
    }

    fn sample(&self, voice: &Voice, pose: &mut [Vec4]) {
        voice.clip.compiled().curves.sample(voice.time(), self.channels_of(voice), pose);
        self.root.as_ref().inspect(|root| root.hold_in_place(voice, pose));
    }

    fn channels_of(&self, voice: &Voice) -> &[u32] {
        self.clips[voice.index].as_deref().expect("a clip is bound before it is sampled")
    }
}

impl LayerChannels {
    /// Whether nothing from below shows in the channels that its clips set.
    fn hides_all(&self, layer: &LayerState) -> bool {
        self.masked.is_empty() && layer.weight >= 1.0 && layer.unplayed == 0.0
    }

    fn each_kind(&self, mut visit: impl FnMut(Kind, &[u32])) {
        visit(Kind::Vector, &self.vectors);
        visit(Kind::Rotation, &self.rotations);
    }
}
