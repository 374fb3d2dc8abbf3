//! The component that morph tracks write.

use bevy_ecs::prelude::*;
#[cfg(feature = "bevy_reflect")]
use bevy_ecs::reflect::ReflectComponent;
use glam::Vec4;

/// How much each morph target of this node's meshes counts. Targets past the end count 0.
#[derive(Component, Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    reflect(Component, Clone),
    type_path = "bevy_orrery::animation"
)]
pub struct MorphWeights(pub Vec<f32>);

/// How many weights a track may set. Real models have some hundreds at most.
pub(crate) const MOST_WEIGHTS: usize = 1 << 16;

/// The four weights from `first` on.
pub(crate) fn four(weights: &[f32], first: usize) -> Vec4 {
    Vec4::from_array(std::array::from_fn(|at| weights.get(first + at).copied().unwrap_or(0.0)))
}
