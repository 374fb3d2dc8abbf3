//! What clips say of a node's visibility.

use bevy_ecs::prelude::*;

/// Whether the node is visible, in the place of its authored `Visibility`. `None` while no clip says.
///
/// Players write it, and the scene graph reads it. A clone gets its own from its player.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[component(clone_behavior = Ignore, summary_tick)]
pub struct SampledVisibility(pub Option<bool>);
