//! An f32 node that has a place in the f64 world.

use bevy_ecs::prelude::*;

#[cfg(feature = "bevy_reflect")]
use bevy_reflect::std_traits::ReflectDefault;
use glam::DVec3;

use crate::Transform;
#[cfg(doc)]
use crate::{Transform64, worlds::Origin};

/// Gives an f32 node an [`offset`](Self::offset) in double precision, and keeps a root in its place when
/// the [`Origin`] shifts.
///
/// A rider follows its parent as any node does, but its pose is worked out in double precision. Below
/// a node that has both transforms, it counts from the [`Transform64`] alone. With no node above it, it
/// counts from the world's zero. It has no effect in a shared subtree.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[require(Transform)]
#[component(immutable, on_add = super::watch_hook)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery",
    reflect(Component, Default, Clone, Debug, PartialEq)
)]
#[non_exhaustive]
pub struct Rider {
    /// What is added to the node's translation. The edits that move it, or keep it in place, put a
    /// translation here that is too long for f32, and those that set a local one clear it.
    pub offset: DVec3,
}

impl Rider {
    /// A rider with this [`offset`](Self::offset). The default has none.
    pub const fn from_offset(offset: DVec3) -> Self {
        Self { offset }
    }

    /// Inserts it, unless `node` is gone or has it.
    pub(crate) fn put_on(self, node: &mut EntityWorldMut) {
        if !node.is_despawned() && node.get() != Some(&self) {
            node.insert(self);
        }
    }
}
