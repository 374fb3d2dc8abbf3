//! Follows a recipe, to make the pose of one rig.

use bevy_orrery_animation::internals::sampling::{Kind, add, mix};
use glam::{Quat, Vec4};

use super::graphs::{Graph, Recipe, Step, Weight};

/// A clip that plays at one branch of a graph.
#[derive(Clone, Copy)]
pub struct ActiveClip {
    pub branch: usize,
    pub time: f32,
    pub weight: f32,
}

/// One thread's stack of poses, end to end.
#[derive(Default)]
pub struct Mixer(Vec<Vec4>);

impl Mixer {
    /// Only the channels that the recipe covers have a meaning.
    pub fn pose(&mut self, graph: &Graph, recipe: &Recipe, active: &[ActiveClip]) -> &[Vec4] {
        let length = graph.layout.channels();
        // One more, for a step to work in.
        self.0.resize(self.0.len().max((recipe.levels + 1) * length), Vec4::ZERO);
        let value = |weight: &Weight| match *weight {
            Weight::One => 1.0,
            Weight::OfClip(clip) => active[clip].weight,
            Weight::OfNode(node) => graph.nodes[node].weight,
        };
        for (level, step) in &recipe.steps {
            let (pose, child) = self.0[level * length..].split_at_mut(length);
            match step {
                &Step::Sample { clip, node } => {
                    let part = graph.nodes[node].part.as_ref().expect("an active clip has a part");
                    part.curves.sample(active[clip].time, &part.channels, pose);
                }
                Step::Copy(channels) => {
                    channels.iter().for_each(|&it| pose[it as usize] = child[it as usize]);
                }
                Step::Mix { kind, channels, weight, earlier } => {
                    let total = earlier.iter().map(value).sum::<f32>() + value(weight);
                    mix(*kind, pose, child, channels, value(weight) / total);
                }
                Step::Add { kind, channels, weight } => {
                    add(*kind, pose, child, channels, value(weight))
                }
                Step::Weigh { kind, channels, weight } => {
                    let (below, spare) = self.0.split_at_mut(recipe.levels * length);
                    let pose = &mut below[level * length..];
                    let nothing =
                        if *kind == Kind::Rotation { Quat::IDENTITY.into() } else { Vec4::ZERO };
                    for channel in channels.iter().map(|&it| it as usize) {
                        spare[channel] = std::mem::replace(&mut pose[channel], nothing);
                    }
                    add(*kind, pose, spare, channels, value(weight));
                }
            }
        }
        &self.0[..length]
    }
}
