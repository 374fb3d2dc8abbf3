//! Samples and blends what a player plays.

use bevy_ecs::entity::Entity;
use glam::{Quat, Vec4};

use super::{Binding, LayerChannels, Nodes};
use crate::player::{ActiveClip, LayerState};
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
    /// For each channel, whether any layer sets it.
    is_sampled: Vec<bool>,
}

impl Binding {
    /// Writes the pose that `player` has at this moment to the nodes. `entity` is the player's.
    pub(crate) fn pose(
        &mut self,
        player: &ClipPlayer,
        entity: Entity,
        nodes: &Nodes,
        scratch: &mut Scratch,
    ) {
        // Only an edit that bypassed change detection can fail here.
        self.is_current = self.layers.len() == player.layers.len()
            && player.played().all(|(_, index, _)| self.align(index, player));
        let played = || player.played().map(|(layer, index, _)| (layer, index));
        if self.is_current
            && (self.has_old_bases || !self.is_grouped || !played().eq(self.played.iter().copied()))
        {
            self.played.clear();
            self.played.extend(played());
            self.regroup(&player.layers, scratch);
            self.is_grouped = true;
            // A node that lacks its component may get it later.
            self.has_old_bases =
                !self.channels.start(&scratch.is_sampled, entity, self.has_old_bases, nodes);
            self.is_due = self.has_old_bases;
        }
        if self.is_current {
            self.blend(&player.layers, &player.clips, scratch);
            // It fails if another player has claimed a node meanwhile.
            self.is_current = self.channels.write(&scratch.pose, nodes);
        }
    }

    /// Works out which channels each layer sets, now that other clips play.
    fn regroup(&mut self, layers: &[LayerState], Scratch { counts, is_sampled, .. }: &mut Scratch) {
        is_sampled.clear();
        is_sampled.resize(self.channels.parts.len(), false);
        // Layer 0 comes last, when it is known which channels are sampled.
        for (layer, own) in layers.iter().zip(&mut self.layers).rev() {
            counts.clear();
            counts.resize(is_sampled.len(), 0);
            let bound = layer.clips().filter_map(|clip| self.clips.get(clip)?.as_ref());
            for &channel in bound.flat_map(|clip| &*clip.channels) {
                counts.get_mut(channel as usize).into_iter().for_each(|count| *count += 1);
            }
            own.vectors.clear();
            own.rotations.clear();
            for (channel, is_sampled) in is_sampled.iter_mut().enumerate() {
                if counts[channel] > 0 && own.masked.get(channel) != Some(&true) {
                    *is_sampled = true;
                    match self.channels.parts[channel].1.kind() {
                        Kind::Vector => own.vectors.push(channel as u32),
                        Kind::Rotation => own.rotations.push(channel as u32),
                    }
                }
            }
            let all = layer.clips().count();
            let mut sampled = is_sampled.iter().zip(&*counts).filter(|(it, _)| **it);
            own.is_whole = all > 0 && sampled.all(|(_, &count)| count == all);
        }
    }

    fn blend(&self, layers: &[LayerState], clips: &[Clip], scratch: &mut Scratch) {
        let hides_bases = (layers.first().zip(self.layers.first())).is_some_and(|(layer, own)| {
            let has_weight = layer.active_clips(clips).next().is_some();
            has_weight && own.is_whole && own.hides_all(layer) && !layer.is_additive
        });
        if hides_bases {
            scratch.pose.resize(self.channels.bases.len(), Vec4::W);
        } else {
            scratch.pose.clone_from(&self.channels.bases);
        }
        for (layer, own) in layers.iter().zip(&self.layers) {
            if layer.is_additive {
                layer
                    .active_clips(clips)
                    .for_each(|active| self.add_clip(&active, layer, own, scratch));
            } else {
                self.lay_over(layer, own, clips, scratch);
            }
        }
    }

    fn lay_over(&self, layer: &LayerState, own: &LayerChannels, clips: &[Clip], all: &mut Scratch) {
        let Scratch { pose, layer: blended, clip, .. } = all;
        let mut actives = layer.active_clips(clips);
        let Some(first) = actives.next() else { return };
        let mut others = actives.peekable();
        if own.hides_all(layer) && others.peek().is_none() {
            return self.sample(&first, pose);
        }
        // Each clip starts from what lies below, which so shows where it has no track.
        blended.clone_from(pose);
        self.sample(&first, blended);
        let mut total = first.weight;
        for active in others {
            clip.clone_from(pose);
            self.sample(&active, clip);
            total += active.weight;
            own.each_kind(|kind, channels| {
                mix(kind, blended, clip, channels, active.weight / total)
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

    fn add_clip(
        &self,
        active: &ActiveClip,
        layer: &LayerState,
        own: &LayerChannels,
        all: &mut Scratch,
    ) {
        let Scratch { pose, clip, .. } = all;
        clip.clear();
        clip.resize(pose.len(), Vec4::ZERO);
        own.rotations.iter().for_each(|&channel| clip[channel as usize] = Quat::IDENTITY.into());
        active.clip.compiled().curves.sample(active.time(), self.bound(active), clip);
        own.each_kind(|kind, channels| {
            add(kind, pose, clip, channels, active.weight * layer.weight)
        });
    }

    fn sample(&self, active: &ActiveClip, pose: &mut [Vec4]) {
        active.clip.compiled().curves.sample(active.time(), self.bound(active), pose);
        if let Some((root, walk)) = self.root.as_ref().zip(self.walk_of(active.index)) {
            root.hold_in_place(walk, active.time(), pose);
        }
    }

    fn bound(&self, active: &ActiveClip) -> &[u32] {
        self.channels_of(active.index).expect("a clip is bound before it is sampled")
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
