//! Axes that are not at right angles.

use bevy_ecs::prelude::*;
#[cfg(feature = "bevy_reflect")]
use bevy_reflect::std_traits::ReflectDefault;
use glam::{DMat3, DVec3};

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
        // A 2D shear has only one angle.
        let sin_cos = |angle: f64| if angle == 0.0 { (angle, 1.0) } else { angle.sin_cos() };
        let [xy, xz, yz] = [self.xy, self.xz, self.yz].map(sin_cos);
        let (y, z) = (DVec3::new(xy.0, xy.1, 0.0), DVec3::new(xz.0, xz.1 * yz.0, xz.1 * yz.1));
        DMat3::from_cols(DVec3::X, y, z)
    }

    /// Whether no angle is larger than `tolerance`.
    pub fn is_within(&self, tolerance: f64) -> bool {
        [self.xy, self.xz, self.yz].iter().all(|angle| angle.abs() <= tolerance)
    }
}
