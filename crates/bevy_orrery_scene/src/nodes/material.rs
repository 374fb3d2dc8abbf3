//! What a shape is made of.

use std::hash::{Hash, Hasher};
use std::ops::{Deref, DerefMut};

use bevy_ecs::prelude::*;
#[cfg(feature = "bevy_reflect")]
use bevy_reflect::{ReflectDeserialize, ReflectSerialize};
use glam::Vec4;

use super::MaterialDetails;
use super::material_details::SharedDetails;

/// How a node's [`Shape`](super::Shape) and [`Strokes`](super::Strokes) are drawn, in glTF's
/// metallic-roughness model. A node without one is white, rough and no metal.
///
/// It dereferences to [`MaterialDetails`], which has the fields that most materials leave alone. Those
/// take no memory until one is written, and clones share them.
///
/// ```
/// # use bevy_orrery_scene::prelude::*;
/// let mut gold = Material::rgb(1.0, 0.77, 0.34);
/// (gold.metallic, gold.roughness) = (1.0, 0.3);
/// let ring = (Shape::Sphere { radius: 1.0 }, gold);
/// ```
#[derive(Component, Clone, Debug)]
#[component(summary_tick, on_remove = crate::upkeep::note_removal)]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery",
    reflect(Component, Clone, Debug, PartialEq, Serialize, Deserialize)
)]
pub struct Material {
    /// Red, green and blue in linear light, and alpha, each from 0 to 1.
    pub color: Vec4,
    /// What the alpha means.
    pub alpha_mode: AlphaMode,
    /// Whether the back of each triangle is drawn too. Picks hit both sides in any case.
    pub double_sided: bool,
    pub(super) details: SharedDetails,
}

/// What the alpha of a colour means.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery",
    reflect(Clone, Debug, PartialEq)
)]
#[non_exhaustive]
pub enum AlphaMode {
    /// Nothing: the surface is solid.
    #[default]
    Opaque,
    /// The surface is solid where the alpha reaches the cutoff, and absent elsewhere.
    Mask {
        /// The least alpha that is drawn.
        cutoff: f32,
    },
    /// The alpha is the opacity, and what is behind shows through.
    Blend,
}

impl Material {
    /// An opaque material of this colour, in linear light.
    pub const fn rgb(red: f32, green: f32, blue: f32) -> Self {
        Self::rgba(red, green, blue, 1.0)
    }

    /// A material of this colour, in linear light. It is blended if `alpha` is below 1.
    pub const fn rgba(red: f32, green: f32, blue: f32, alpha: f32) -> Self {
        Self {
            color: Vec4::new(red, green, blue, alpha),
            alpha_mode: if alpha < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque },
            double_sided: false,
            details: SharedDetails::PLAIN,
        }
    }

    /// This material, drawn from both sides or not.
    #[must_use]
    pub const fn with_double_sided(mut self, double_sided: bool) -> Self {
        self.double_sided = double_sided;
        self
    }

    /// Whether its mask leaves nothing. Textures and vertex colours can only lower the alpha.
    #[inline]
    pub(crate) fn is_masked_out(&self) -> bool {
        matches!(self.alpha_mode, AlphaMode::Mask { cutoff } if self.color.w < cutoff)
    }

    /// The bits of all but the details, in two words to hash.
    #[inline]
    fn bits(&self) -> (u128, u64) {
        let color = self.color.to_array().into_iter();
        let (mode, cutoff) = match self.alpha_mode {
            AlphaMode::Opaque => (0, 0),
            AlphaMode::Mask { cutoff } => (1, cutoff.to_bits()),
            AlphaMode::Blend => (2, 0),
        };
        (
            color.fold(0, |all, part| all << 32 | u128::from(part.to_bits())),
            u64::from(cutoff) << 32 | mode << 1 | u64::from(self.double_sided),
        )
    }
}

impl Default for Material {
    fn default() -> Self {
        Self::rgb(1.0, 1.0, 1.0)
    }
}

impl Deref for Material {
    type Target = MaterialDetails;

    #[inline]
    fn deref(&self) -> &MaterialDetails {
        self.details.get()
    }
}

impl DerefMut for Material {
    fn deref_mut(&mut self) -> &mut MaterialDetails {
        self.details.get_mut()
    }
}

/// Numbers are compared by their bits.
impl PartialEq for Material {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.bits() == other.bits() && self.details == other.details
    }
}

impl Eq for Material {}

impl Hash for Material {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        let (color, rest) = self.bits();
        (color, rest ^ self.details.digest()).hash(state);
    }
}
