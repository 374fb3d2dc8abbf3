//! The weights of morph targets.

use bevy_ecs::prelude::*;

/// How much each morph target of this node's meshes counts. Targets past the end count 0.
#[derive(Component, Clone, Debug, Default, PartialEq)]
#[component(summary_tick)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    reflect(Component, Clone),
    type_path = "bevy_orrery::animation"
)]
pub struct MorphWeights(pub Vec<f32>);
