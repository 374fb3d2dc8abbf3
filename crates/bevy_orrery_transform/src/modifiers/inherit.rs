//! Taking only a part of the parent's pose.

use bevy_ecs::prelude::*;
#[cfg(feature = "bevy_reflect")]
use bevy_reflect::std_traits::ReflectDefault;
use glam::{DAffine3, DMat3, DVec3};

use crate::decomposed::Frame;

/// Chooses what a node takes from its parent. A node without it takes all.
///
/// ```
/// # use bevy_orrery_transform::Inherit;
/// // A label: it goes where its parent goes, but stays upright and keeps its size.
/// let label = Inherit { translation: true, ..Inherit::NONE };
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery",
    reflect(Component, Default, Clone, Debug, PartialEq)
)]
pub struct Inherit {
    /// Whether the node's origin is a point of its parent, carried by all that the parent does.
    /// If not, its translation is from the world's origin, turned and scaled as the node is.
    pub translation: bool,
    /// Whether the node turns with its parent.
    pub rotation: bool,
    /// Whether the node takes its parent's scale, mirror and shear.
    pub scale: bool,
}

impl Inherit {
    /// What a node without this component does.
    pub const ALL: Self = Self { translation: true, rotation: true, scale: true };
    /// The node's transform is its pose in the world.
    pub const NONE: Self = Self { translation: false, rotation: false, scale: false };

    /// What the node takes from a parent with this pose.
    #[inline(always)]
    pub(super) fn take_from(self, world_from_parent: &DAffine3) -> Inherited {
        match self == Self::ALL {
            true => Inherited { origin: *world_from_parent, axes: world_from_parent.matrix3 },
            false => self.take_part_of(world_from_parent),
        }
    }

    fn take_part_of(self, world_from_parent: &DAffine3) -> Inherited {
        let parent = &world_from_parent.matrix3;
        let axes = match (self.rotation, self.scale) {
            (true, true) => *parent,
            (true, false) => DMat3::from_quat(Frame::of(parent, DVec3::ONE).rotation()),
            (false, true) => {
                let frame = Frame::of(parent, DVec3::ONE);
                frame.shear().matrix().mul_diagonal_scale(frame.scale())
            }
            (false, false) => DMat3::IDENTITY,
        };
        let origin = if self.translation { *world_from_parent } else { DAffine3::from_mat3(axes) };
        Inherited { origin, axes }
    }
}

impl Default for Inherit {
    fn default() -> Self {
        Self::ALL
    }
}

/// What takes a node's local matrix to the world. Without [`Inherit`], both are the parent's pose.
#[derive(Clone, Copy)]
pub(crate) struct Inherited {
    /// For its translation.
    pub origin: DAffine3,
    /// For the rest.
    pub axes: DMat3,
}

impl Inherited {
    #[inline]
    pub fn carry(&self, local: &DAffine3) -> DAffine3 {
        let translation = self.origin.transform_point3(local.translation);
        DAffine3::from_mat3_translation(self.axes * local.matrix3, translation)
    }
}
