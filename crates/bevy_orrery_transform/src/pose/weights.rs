//! The record of a node whose morph weights are driven.

use bevy_ecs::prelude::*;

use super::MorphWeights;

/// What clips have done to a node's [`MorphWeights`], as [`Driven`](super::Driven) is for its
/// `Transform`. Clips set the first so many weights.
#[derive(Component, Clone, Debug)]
#[component(summary_tick)]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery",
    reflect(Component, Clone)
)]
pub struct DrivenWeights {
    /// Those that clips set.
    shown: Vec<f32>,
    /// The player that samples them, or last did.
    #[entities]
    pub player: Entity,
    /// It may be shorter than `shown`.
    base: Vec<f32>,
}

impl Default for DrivenWeights {
    fn default() -> Self {
        Self { shown: Vec::new(), player: Entity::PLACEHOLDER, base: Vec::new() }
    }
}

impl DrivenWeights {
    /// How many weights clips set.
    pub fn sampled(&self) -> usize {
        self.shown.len()
    }

    /// The base of the node that has `weights`.
    pub fn base(&self, weights: &MorphWeights, is_frame_open: bool) -> MorphWeights {
        let mut base = Vec::new();
        self.base_into(&weights.0, is_frame_open, &mut base);
        MorphWeights(base)
    }

    fn base_into(&self, weights: &[f32], is_frame_open: bool, base: &mut Vec<f32>) {
        let is_ours = |at: usize| {
            let shown = self.shown.get(at);
            shown.is_some_and(|it| is_frame_open || it.to_bits() == weights[at].to_bits())
        };
        let kept = |at: usize| self.base.get(at).copied().unwrap_or(0.0);
        // What clips added to the end of the list goes with them.
        let is_added = |&at: &usize| at >= self.base.len() && is_ours(at);
        let len = weights.len() - (0..weights.len()).rev().take_while(is_added).count();
        base.clear();
        base.extend((0..len).map(|at| if is_ours(at) { kept(at) } else { weights[at] }));
    }

    /// The base as of the last [`set_sampled`](Self::set_sampled).
    pub fn last_base(&self) -> &[f32] {
        &self.base
    }

    /// Takes in what the program has written to `weights`.
    pub fn take_write(&mut self, weights: &MorphWeights, is_frame_open: bool) {
        self.rebase(self.base(weights, is_frame_open), weights);
    }

    /// Makes `base` the base, and `weights` what is shown.
    pub fn rebase(&mut self, base: MorphWeights, weights: &MorphWeights) {
        self.base = base.0;
        self.shown.iter_mut().zip(&weights.0).for_each(|(shown, weight)| *shown = *weight);
    }

    /// Lets clips set the first `count` weights. The others return to their base. All writes must
    /// have been taken in. Returns whether that changed `weights`.
    pub fn set_sampled(&mut self, weights: &mut MorphWeights, count: usize) -> bool {
        if count == self.shown.len() && count <= weights.0.len() {
            return false;
        }
        let mut new = self.base(weights, true).0;
        self.base.clone_from(&new);
        new.resize(new.len().max(count), 0.0);
        new[..count].iter_mut().zip(&weights.0).for_each(|(new, shown)| *new = *shown);
        new[..count].clone_into(&mut self.shown);
        std::mem::replace(&mut weights.0, new) != weights.0
    }

    /// Shows `sampled`, as far as clips set them. Returns whether that changed `weights`.
    #[inline]
    pub fn show(&mut self, weights: &mut MorphWeights, sampled: impl Iterator<Item = f32>) -> bool {
        let mut differs = false;
        for ((weight, shown), new) in weights.0.iter_mut().zip(&mut self.shown).zip(sampled) {
            differs |= *weight != new;
            (*weight, *shown) = (new, new);
        }
        differs
    }
}
