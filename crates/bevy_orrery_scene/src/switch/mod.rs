//! Nodes that show some of their children: a [`Switch`] by its value, a [`Lod`] by the view.

mod choice;
mod lod;

use bevy_ecs::prelude::*;

pub(crate) use choice::{Choice, Level};
pub(crate) use lod::Eye;
pub use lod::Lod;

/// Which of this node's children are shown. The others are hidden, with all below them, whatever
/// their `Visibility`. The node's own shape, light or use is not affected.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[component(summary_tick)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery::scene",
    reflect(Component, Clone, Debug, PartialEq)
)]
#[non_exhaustive]
pub enum Switch {
    /// Each child.
    #[default]
    All,
    /// No child.
    None,
    /// The child at this position in `Children`, if there is one.
    Child(usize),
}

impl Switch {
    /// Whether it shows the child at this position.
    pub fn shows(self, position: usize) -> bool {
        self == Self::All || self == Self::Child(position)
    }
}
