//! The colour of a shape.

use bevy_ecs::prelude::*;
use glam::Vec4;

/// The colour and the sides of a node's [`Shape`](super::Shape). A shape without one is white. A
/// [`Surface`](super::Surface) beside it adds textures, metal and the like.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(summary_tick, on_remove = crate::upkeep::note_removal)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery",
    reflect(Component, Clone, Debug, PartialEq)
)]
#[non_exhaustive]
pub struct Material {
    /// Red, green and blue in linear light, and opacity, each from 0 to 1.
    pub color: Vec4,
    /// Whether the back of each triangle is drawn too. Picks hit both sides in any case.
    pub double_sided: bool,
}

impl Material {
    /// An opaque surface of this colour, in linear light.
    pub const fn rgb(red: f32, green: f32, blue: f32) -> Self {
        Self::rgba(red, green, blue, 1.0)
    }

    /// A surface of this colour, in linear light, and opacity.
    pub const fn rgba(red: f32, green: f32, blue: f32, alpha: f32) -> Self {
        Self { color: Vec4::new(red, green, blue, alpha), double_sided: false }
    }

    /// This material, drawn from both sides or not.
    #[must_use]
    pub const fn with_double_sided(self, double_sided: bool) -> Self {
        Self { double_sided, ..self }
    }

    /// A key that is equal for equal materials.
    #[doc(hidden)]
    pub fn key(&self) -> ([u32; 4], bool) {
        (self.color.to_array().map(f32::to_bits), self.double_sided)
    }
}

impl Default for Material {
    fn default() -> Self {
        Self::rgb(1.0, 1.0, 1.0)
    }
}
