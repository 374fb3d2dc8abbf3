//! Evaluates a graph for all targets of a rig at once, with Bevy's operations in Bevy's order.

use bevy_orrery_animation::internals::{Kind, add, mix};
use fixedbitset::FixedBitSet;
use glam::{Quat, Vec4};

use super::graphs::{Graph, Layout, Operation, Part};

/// A clip that plays at one branch of a graph.
#[derive(Clone, Copy)]
pub struct Voice {
    pub branch: usize,
    pub time: f32,
    pub weight: f32,
}

/// The value of a branch.
#[derive(Default)]
pub struct Pose {
    pub values: Vec<Vec4>,
    /// The channels that have one. Clips and masks leave others out.
    pub cover: FixedBitSet,
}

/// A blend or additive branch, some of whose children are still to come.
#[derive(Default)]
struct Sum {
    branch: usize,
    pose: Pose,
    /// For each channel, the weight of the children that had it.
    weights: Vec<f32>,
}

/// One thread's scratch memory.
#[derive(Default)]
pub struct Mixer {
    current: Pose,
    sums: Vec<Sum>,
    lists: Lists,
}

impl Mixer {
    /// `voices` must be in the order of their branches.
    pub fn evaluate(&mut self, graph: &Graph, voices: &[Voice]) -> Option<&Pose> {
        let Self { current, sums, lists } = self;
        let (branches, layout) = (graph.branches.as_ref()?, &graph.layout);
        let mut open = 0;
        for (index, voice) in voices.iter().enumerate() {
            current.sample(
                graph.nodes[branches[voice.branch].node].part.as_ref()?,
                voice.time,
                layout,
            );
            let (mut branch, mut weight) = (voice.branch, voice.weight);
            // Hands the pose up, as far as no later voice has a say.
            loop {
                let Some(parent) = branches[branch].parent else { return Some(current) };
                let node = &graph.nodes[branches[parent].node];
                let is_first = sums[..open].last().is_none_or(|sum| sum.branch != parent);
                let is_last =
                    voices.get(index + 1).is_none_or(|next| next.branch >= branches[parent].end);
                let is_additive = node.operation == Operation::Add;
                // A blend of one child is that child.
                if is_additive || !(is_first && is_last) {
                    if is_first {
                        open += 1;
                        sums.resize_with(sums.len().max(open), Sum::default);
                        sums[open - 1].branch = parent;
                    }
                    let sum = &mut sums[open - 1];
                    match (is_additive, is_first) {
                        (false, true) => sum.start_blend(current, weight),
                        (false, false) => sum.blend(current, weight, layout, lists),
                        (true, _) => sum.add(current, weight, is_first, layout, lists),
                    }
                    if !is_last {
                        break;
                    }
                    std::mem::swap(current, &mut sum.pose);
                    open -= 1;
                }
                (branch, weight) = (parent, node.weight);
            }
        }
        None
    }
}

impl Pose {
    fn sample(&mut self, part: &Part, time: f32, layout: &Layout) {
        self.fit(layout);
        self.cover.union_with(&part.cover);
        part.clip.curves.sample(time, &part.channels, &mut self.values);
    }

    /// Makes room for all channels, and covers none.
    fn fit(&mut self, layout: &Layout) {
        self.values.resize(self.values.len().max(layout.channels()), Vec4::ZERO);
        self.cover.clear();
        self.cover.grow(layout.channels());
    }
}

impl Sum {
    fn start_blend(&mut self, child: &mut Pose, weight: f32) {
        std::mem::swap(&mut self.pose, child);
        self.weights.clear();
        self.weights.resize(self.pose.values.len(), weight);
    }

    fn blend(&mut self, child: &Pose, weight: f32, layout: &Layout, lists: &mut Lists) {
        let Self { pose, weights, .. } = self;
        let mut pending = std::mem::take(&mut lists.pending);
        for channel in child.cover.ones() {
            if pose.cover.put(channel) {
                weights[channel] += weight;
                pending.push(channel);
            } else {
                (pose.values[channel], weights[channel]) = (child.values[channel], weight);
            }
        }
        // Channels whose earlier children were the same have one weight, and are mixed together.
        while let Some(total) = pending.first().map(|&channel| weights[channel]) {
            let alike = pending.extract_if(.., |&mut it| weights[it].to_bits() == total.to_bits());
            for (kind, channels) in lists.by_kind(alike, layout) {
                mix(kind, &mut pose.values, &child.values, channels, weight / total);
            }
        }
        lists.pending = pending;
    }

    fn add(
        &mut self,
        child: &Pose,
        weight: f32,
        is_first: bool,
        layout: &Layout,
        lists: &mut Lists,
    ) {
        let pose = &mut self.pose;
        if is_first {
            pose.fit(layout);
        } else {
            // Bevy first adds the sum so far to nothing, which can flip and round a rotation.
            let mut earlier = std::mem::take(&mut lists.earlier);
            earlier.resize(pose.values.len(), Vec4::ZERO);
            let [_, (kind, rotations)] =
                lists.by_kind(child.cover.intersection(&pose.cover), layout);
            for channel in rotations.iter().map(|&channel| channel as usize) {
                earlier[channel] = std::mem::replace(&mut pose.values[channel], nothing(kind));
            }
            add(kind, &mut pose.values, &earlier, rotations, 1.0);
            lists.earlier = earlier;
        }
        for (kind, channels) in lists.by_kind(child.cover.ones(), layout) {
            for channel in channels.iter().map(|&channel| channel as usize) {
                if !pose.cover.put(channel) {
                    pose.values[channel] = nothing(kind);
                }
            }
            add(kind, &mut pose.values, &child.values, channels, weight);
        }
    }
}

/// What an additive branch starts from.
fn nothing(kind: Kind) -> Vec4 {
    if kind == Kind::Rotation { Quat::IDENTITY.into() } else { Vec4::ZERO }
}

#[derive(Default)]
struct Lists {
    vectors: Vec<u32>,
    rotations: Vec<u32>,
    pending: Vec<usize>,
    earlier: Vec<Vec4>,
}

impl Lists {
    fn by_kind(
        &mut self,
        channels: impl Iterator<Item = usize>,
        layout: &Layout,
    ) -> [(Kind, &[u32]); 2] {
        let Self { vectors, rotations, .. } = self;
        vectors.clear();
        rotations.clear();
        for channel in channels {
            if layout.is_rotation(channel) { &mut *rotations } else { &mut *vectors }
                .push(channel as u32);
        }
        [(Kind::Vector, vectors), (Kind::Rotation, rotations)]
    }
}
