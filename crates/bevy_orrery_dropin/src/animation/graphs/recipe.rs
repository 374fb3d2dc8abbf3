//! The steps that evaluate a graph for all its targets at once, while certain clips play.
//!
//! They are Bevy's operations, in Bevy's order, on a stack of poses. A clip or a mask may leave a
//! channel out, so each step lists its channels, and a branch's weight differs among them.

use bevy_orrery_animation::internals::sampling::Kind;
use fixedbitset::FixedBitSet;

use super::graph::{Node, Operation};
use super::layout::{CHANNELS_PER_SLOT, Layout};
use super::tree::Branch;

/// A number that may be another in each frame.
#[derive(Clone, Copy)]
pub enum Weight {
    One,
    OfClip(usize),
    OfNode(usize),
}

/// Each works on the pose at a level of the stack. Its *child* is the pose above it.
pub enum Step {
    Sample {
        clip: usize,
        node: usize,
    },
    /// Takes the child's values.
    Copy(Vec<u32>),
    /// Goes towards the child, by its weight's share of that and the `earlier` ones.
    Mix {
        kind: Kind,
        channels: Vec<u32>,
        weight: Weight,
        earlier: Vec<Weight>,
    },
    /// Adds the child, by its weight.
    Add {
        kind: Kind,
        channels: Vec<u32>,
        weight: Weight,
    },
    /// Becomes itself added to nothing, by a weight.
    Weigh {
        kind: Kind,
        channels: Vec<u32>,
        weight: Weight,
    },
}

#[derive(Default)]
pub struct Recipe {
    /// With their levels. The result is at level 0.
    pub steps: Vec<(usize, Step)>,
    pub levels: usize,
    /// The channels of the result.
    pub cover: FixedBitSet,
    /// For each slot, whether the result has its translation, rotation and scale.
    pub fields: Vec<[bool; CHANNELS_PER_SLOT]>,
}

/// A blend or additive branch, some of whose children are still to come.
struct Sum {
    branch: usize,
    cover: FixedBitSet,
    /// Of a blend: its channels, by the weights of the children that had them.
    groups: Vec<(FixedBitSet, Vec<Weight>)>,
}

impl Recipe {
    /// `active` are the branches that play, in order. Their nodes must have parts.
    pub fn new(active: &[usize], branches: &[Branch], nodes: &[Node], layout: &Layout) -> Self {
        let (mut recipe, mut sums) = (Self::default(), Vec::<Sum>::new());
        for (clip, &leaf) in active.iter().enumerate() {
            let node = branches[leaf].node;
            recipe.steps.push((sums.len(), Step::Sample { clip, node }));
            recipe.levels = recipe.levels.max(sums.len() + 1);
            let mut cover = FixedBitSet::with_capacity(layout.channels());
            nodes[node].part.iter().for_each(|part| cover.union_with(&part.cover));
            let (mut branch, mut weight) = (leaf, Weight::OfClip(clip));
            // Hands the pose up, as far as no later active clip has a say.
            while let Some(parent) = branches[branch].parent {
                let Branch { node, end, .. } = branches[parent];
                let earlier = sums.pop_if(|sum| sum.branch == parent);
                let mut writer = Steps { steps: &mut recipe.steps, level: sums.len(), layout };
                let sum = match (earlier, nodes[node].operation == Operation::Add) {
                    (Some(sum), true) => writer.add(sum, &cover, weight),
                    (Some(sum), false) => writer.blend(sum, &cover, weight),
                    (None, is_additive) => writer.start(parent, &cover, weight, is_additive),
                };
                if active.get(clip + 1).is_some_and(|&next| next < end) {
                    sums.push(sum);
                    break;
                }
                (cover, branch, weight) = (sum.cover, parent, Weight::OfNode(node));
            }
            recipe.cover = cover;
        }
        let has = |slot, field| recipe.cover.contains(slot * CHANNELS_PER_SLOT + field);
        let fields = (0..layout.slots()).map(|slot| std::array::from_fn(|field| has(slot, field)));
        Self { fields: fields.collect(), ..recipe }
    }
}

/// Appends the steps that bring a child into the sum at `level`.
struct Steps<'a> {
    steps: &'a mut Vec<(usize, Step)>,
    level: usize,
    layout: &'a Layout,
}

impl Steps<'_> {
    /// The first child is at that level already.
    fn start(
        &mut self,
        branch: usize,
        child: &FixedBitSet,
        weight: Weight,
        is_additive: bool,
    ) -> Sum {
        if is_additive {
            self.by_kind(self.level, child.ones(), |kind, channels| Step::Weigh {
                kind,
                channels,
                weight,
            });
        }
        Sum { branch, cover: child.clone(), groups: vec![(child.clone(), vec![weight])] }
    }

    fn blend(&mut self, mut sum: Sum, child: &FixedBitSet, weight: Weight) -> Sum {
        for (group, earlier) in std::mem::take(&mut sum.groups) {
            let mix =
                |kind, channels| Step::Mix { kind, channels, weight, earlier: earlier.clone() };
            self.by_kind(self.level, group.intersection(child), mix);
            sum.groups.push((&group & child, [&earlier[..], &[weight]].concat()));
            sum.groups.push((group.difference(child).collect(), earlier));
        }
        sum.groups.push((child.difference(&sum.cover).collect(), vec![weight]));
        sum.groups.retain(|(group, _)| !group.is_clear());
        self.copy_the_rest(sum, child)
    }

    fn add(&mut self, sum: Sum, child: &FixedBitSet, weight: Weight) -> Sum {
        let (level, layout, common) = (self.level, self.layout, || child.intersection(&sum.cover));
        let weigh = |weight| move |kind, channels| Step::Weigh { kind, channels, weight };
        // Bevy first adds the sum so far to nothing, which can flip and round a rotation.
        self.by_kind(level, common().filter(|&it| layout.is_rotation(it)), weigh(Weight::One));
        self.by_kind(level, common(), |kind, channels| Step::Add { kind, channels, weight });
        self.by_kind(level + 1, child.difference(&sum.cover), weigh(weight));
        self.copy_the_rest(sum, child)
    }

    /// Takes the channels that only the child has.
    fn copy_the_rest(&mut self, mut sum: Sum, child: &FixedBitSet) -> Sum {
        let channels: Vec<_> = child.difference(&sum.cover).map(|it| it as u32).collect();
        self.steps.extend((!channels.is_empty()).then_some((self.level, Step::Copy(channels))));
        sum.cover.union_with(child);
        sum
    }

    fn by_kind(
        &mut self,
        level: usize,
        channels: impl Iterator<Item = usize>,
        step: impl Fn(Kind, Vec<u32>) -> Step,
    ) {
        let (rotations, vectors): (Vec<_>, _) =
            channels.map(|it| it as u32).partition(|&it| self.layout.is_rotation(it as usize));
        for (kind, channels) in [(Kind::Vector, vectors), (Kind::Rotation, rotations)] {
            self.steps.extend((!channels.is_empty()).then(|| (level, step(kind, channels))));
        }
    }
}
