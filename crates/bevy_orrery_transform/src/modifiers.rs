//! The rare components that change how a node's pose is made.

use bevy_ecs::prelude::*;
#[cfg(feature = "bevy_reflect")]
use bevy_reflect::std_traits::ReflectDefault;
use glam::{DAffine3, DMat3, DVec3};

use crate::parts::Parts;

/// The part of an affine matrix that translation, rotation and scale cannot hold: how far the
/// node's axes lean, in radians. It applies after the scale and before the rotation.
///
/// Edits such as `reparent_in_place` add it when they need it, and remove it when they do not.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery",
    reflect(Component, Default, Clone, Debug, PartialEq)
)]
pub struct Shear {
    /// How far the Y axis leans towards X.
    pub xy: f64,
    /// How far the Z axis leans towards X.
    pub xz: f64,
    /// How far the Z axis leans towards Y.
    pub yz: f64,
}

impl Shear {
    /// Axes at right angles.
    pub const NONE: Self = Self { xy: 0.0, xz: 0.0, yz: 0.0 };

    /// The leaning axes, each of unit length.
    pub fn matrix(&self) -> DMat3 {
        if *self == Self::NONE {
            return DMat3::IDENTITY;
        }
        let [xy, xz, yz] = [self.xy, self.xz, self.yz].map(f64::sin_cos);
        let (y, z) = (DVec3::new(xy.0, xy.1, 0.0), DVec3::new(xz.0, xz.1 * yz.0, xz.1 * yz.1));
        DMat3::from_cols(DVec3::X, y, z)
    }

    /// Whether no angle is larger than `tolerance`.
    pub fn is_within(&self, tolerance: f64) -> bool {
        [self.xy, self.xz, self.yz].iter().all(|angle| angle.abs() <= tolerance)
    }
}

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

    /// What a parent with this pose hands down.
    pub(crate) fn seat(self, world_from_parent: &DAffine3) -> Seat {
        let parts = || Parts::of(world_from_parent, DVec3::ONE);
        let axes = match (self.rotation, self.scale) {
            (true, true) => world_from_parent.matrix3,
            (true, false) => DMat3::from_quat(parts().rotation),
            (false, true) => Parts { rotation: glam::DQuat::IDENTITY, ..parts() }.linear(),
            (false, false) => DMat3::IDENTITY,
        };
        let origin = if self.translation { *world_from_parent } else { DAffine3::from_mat3(axes) };
        Seat { origin, axes }
    }
}

impl Default for Inherit {
    fn default() -> Self {
        Self::ALL
    }
}

/// What takes a node's local matrix to the world. Without [`Inherit`], both are the parent's pose.
#[derive(Clone, Copy)]
pub(crate) struct Seat {
    /// For its translation.
    pub origin: DAffine3,
    /// For the rest.
    pub axes: DMat3,
}

impl Seat {
    pub fn carry(&self, local: &DAffine3) -> DAffine3 {
        let translation = self.origin.transform_point3(local.translation);
        DAffine3::from_mat3_translation(self.axes * local.matrix3, translation)
    }
}
