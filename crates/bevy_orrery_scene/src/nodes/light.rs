//! Lights, in the units of glTF.

use bevy_ecs::prelude::*;
use bevy_orrery_transform::Transform;
use glam::Vec3;

use super::Visibility;

/// A light at a node's origin, which shines along its -Z. No scale affects it.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(Transform, Visibility)]
#[component(summary_tick, on_remove = crate::upkeep::note_removal)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery",
    reflect(Component, Clone, Debug, PartialEq)
)]
#[non_exhaustive]
pub struct Light {
    /// Where it shines.
    pub kind: LightKind,
    /// Red, green and blue in linear light, each from 0 to 1.
    pub color: Vec3,
    /// In lux for a directional light, and in candela for the others.
    pub intensity: f32,
    /// How far a point or spot light reaches, in the world's units. `None` is without end.
    pub range: Option<f32>,
}

/// Where a [`Light`] shines.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery",
    reflect(Clone, Debug, PartialEq)
)]
#[non_exhaustive]
pub enum LightKind {
    /// Everywhere, from one direction.
    Directional,
    /// From a point, in all directions.
    Point,
    /// From a point, within a cone.
    Spot {
        /// The angle from the axis, in radians, within which it has its full strength.
        inner_angle: f32,
        /// The angle from the axis at which it has faded out, up to a quarter turn.
        outer_angle: f32,
    },
}

impl Light {
    /// A white light of this kind and intensity.
    pub const fn new(kind: LightKind, intensity: f32) -> Self {
        Self { kind, color: Vec3::ONE, intensity, range: None }
    }

    /// This light in another colour.
    #[must_use]
    pub const fn with_color(self, color: Vec3) -> Self {
        Self { color, ..self }
    }

    /// This light with an end to its reach.
    #[must_use]
    pub const fn with_range(self, range: f32) -> Self {
        Self { range: Some(range), ..self }
    }
}
