//! All of a material but its colour and its sides.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, LazyLock, OnceLock};

use bevy_ecs::prelude::*;
use bevy_platform::hash::FixedHasher;
#[cfg(all(feature = "bevy_reflect", feature = "serde"))]
use bevy_reflect::{ReflectDeserialize, ReflectSerialize};
use glam::Vec3;

use super::{Material, Texture};

/// What a node's [`Material`] lacks of glTF's metallic-roughness model: the fields of
/// [`SurfaceData`]. A node without one is rough, plain and no metal.
///
/// Clones share the fields until one of them is written to.
///
/// ```
/// # use bevy_orrery_scene::{Material, Shape, Surface};
/// let mut gold = Surface::default();
/// (gold.metallic, gold.roughness) = (1.0, 0.3);
/// let ring = (Shape::Sphere { radius: 1.0 }, Material::rgb(1.0, 0.77, 0.34), gold);
/// ```
#[derive(Component, Clone)]
#[component(summary_tick, on_remove = crate::upkeep::note_removal)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(into = "SurfaceData", from = "SurfaceData")
)]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery",
    reflect(opaque, Component, Clone, Debug, PartialEq)
)]
#[cfg_attr(all(feature = "bevy_reflect", feature = "serde"), reflect(Serialize, Deserialize))]
pub struct Surface(Arc<Hashed>);

#[derive(Clone)]
struct Hashed {
    data: SurfaceData,
    /// Kept, as a draw list asks for it at each occurrence.
    hash: OnceLock<u64>,
}

/// The fields of a [`Surface`]. Each texture multiplies its factor.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct SurfaceData {
    /// From 0 to 1.
    pub metallic: f32,
    /// From 0 for a mirror to 1.
    pub roughness: f32,
    /// The light that it gives off: red, green and blue in linear light, each from 0 to 1.
    pub emissive: Vec3,
    /// What its opacity means.
    pub alpha_mode: AlphaMode,
    /// Under a mask, it multiplies the opacity before that is held to the cutoff. From 0 to 1.
    pub mask_opacity: f32,
    /// Whether it shows its colour as it is, whatever the light.
    pub unlit: bool,
    /// Colour in sRGB, and opacity, for the [`Material`]'s. The attribute `COLOR_0` multiplies it too.
    pub color_texture: Option<Texture>,
    /// Roughness in green, and metal in blue.
    pub metallic_roughness_texture: Option<Texture>,
    /// Normals in tangent space.
    pub normal_texture: Option<Texture>,
    /// Multiplies the X and Y of those normals.
    pub normal_scale: f32,
    /// In red, how much of the light from all around arrives.
    pub occlusion_texture: Option<Texture>,
    /// How much of that shade is applied, from 0 to 1.
    pub occlusion_strength: f32,
    /// The light that it gives off, in sRGB.
    pub emissive_texture: Option<Texture>,
}

/// What the opacity of a colour means.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum AlphaMode {
    /// Nothing: the surface is solid. But a [`Material`] with an opacity below 1 is blended.
    #[default]
    Opaque,
    /// The surface is solid where the opacity reaches the cutoff, and absent elsewhere.
    Mask {
        /// The least opacity that is drawn.
        cutoff: f32,
    },
    /// What is behind shows through.
    Blend,
}

impl SurfaceData {
    /// The alpha mode that holds together with `material`.
    pub fn alpha_mode_with(&self, material: &Material) -> AlphaMode {
        match self.alpha_mode {
            AlphaMode::Opaque if material.color.w < 1.0 => AlphaMode::Blend,
            mode => mode,
        }
    }

    /// The five textures, in the order of the fields.
    pub fn textures(&self) -> [Option<&Texture>; 5] {
        [
            &self.color_texture,
            &self.metallic_roughness_texture,
            &self.normal_texture,
            &self.occlusion_texture,
            &self.emissive_texture,
        ]
        .map(Option::as_ref)
    }

    /// The five textures, to change them.
    pub fn textures_mut(&mut self) -> [&mut Option<Texture>; 5] {
        [
            &mut self.color_texture,
            &mut self.metallic_roughness_texture,
            &mut self.normal_texture,
            &mut self.occlusion_texture,
            &mut self.emissive_texture,
        ]
    }

    fn key(&self) -> impl Eq + Hash {
        let (mode, cutoff) = match self.alpha_mode {
            AlphaMode::Opaque => (0, 0.0),
            AlphaMode::Mask { cutoff } => (1, cutoff),
            AlphaMode::Blend => (2, 0.0),
        };
        let factors =
            [self.metallic, self.roughness, self.normal_scale, self.occlusion_strength, cutoff];
        (
            factors.map(f32::to_bits),
            self.emissive.to_array().map(f32::to_bits),
            (mode, self.mask_opacity.to_bits(), self.unlit),
            self.textures().map(|texture| texture.map(Texture::key)),
        )
    }
}

impl Surface {
    /// That of a node with none.
    #[inline]
    pub(crate) fn plain() -> &'static Self {
        static PLAIN: LazyLock<Surface> = LazyLock::new(|| {
            Surface::from(SurfaceData {
                metallic: 0.0,
                roughness: 1.0,
                emissive: Vec3::ZERO,
                alpha_mode: AlphaMode::Opaque,
                mask_opacity: 1.0,
                unlit: false,
                color_texture: None,
                metallic_roughness_texture: None,
                normal_texture: None,
                normal_scale: 1.0,
                occlusion_texture: None,
                occlusion_strength: 1.0,
                emissive_texture: None,
            })
        });
        &PLAIN
    }
}

impl Default for Surface {
    fn default() -> Self {
        Self::plain().clone()
    }
}

impl From<SurfaceData> for Surface {
    fn from(data: SurfaceData) -> Self {
        Self(Arc::new(Hashed { data, hash: OnceLock::new() }))
    }
}

impl From<Surface> for SurfaceData {
    fn from(surface: Surface) -> Self {
        Arc::unwrap_or_clone(surface.0).data
    }
}

impl Deref for Surface {
    type Target = SurfaceData;

    fn deref(&self) -> &SurfaceData {
        &self.0.data
    }
}

impl DerefMut for Surface {
    fn deref_mut(&mut self) -> &mut SurfaceData {
        let own = Arc::make_mut(&mut self.0);
        own.hash.take();
        &mut own.data
    }
}

/// Numbers are compared by their bits.
impl PartialEq for Surface {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.key() == other.key()
    }
}

impl Eq for Surface {}

impl Hash for Surface {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(*self.0.hash.get_or_init(|| FixedHasher.hash_one(self.key())));
    }
}

impl std::fmt::Debug for Surface {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.data.fmt(f)
    }
}
