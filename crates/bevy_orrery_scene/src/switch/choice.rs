//! What a switch or an LOD node says of one child. The pass of visibility hands it down.

use bevy_ecs::entity::EntityIndex;
use bevy_ecs::prelude::*;

use crate::Visibility;

/// An update of the scene keeps one on each child of a switch or an LOD node.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[require(Visibility)]
#[component(clone_behavior = Ignore, summary_tick)]
pub(crate) struct Choice {
    pub is_off: bool,
    pub level: Option<Level>,
}

/// A child of an LOD node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Level {
    pub lod: EntityIndex,
    /// No LOD node chooses the greatest number, which stands for all later ones.
    position: u8,
    is_last: bool,
}

impl Level {
    pub fn new(lod: Entity, position: usize, children: usize) -> Self {
        let is_last = position + 1 == children;
        Self { lod: lod.index(), position: position.try_into().unwrap_or(u8::MAX), is_last }
    }

    /// Whether it is shown when its node chooses `level`.
    #[inline]
    pub fn serves(self, level: u8) -> bool {
        level == self.position || (self.is_last && level > self.position)
    }
}
