//! The fields that most materials leave alone.

use std::hash::{BuildHasher, Hash};
use std::sync::{Arc, OnceLock};

use bevy_platform::hash::FixedHasher;
use glam::Vec3;

use super::Texture;

/// The further fields of a [`Material`](super::Material), which dereferences to them. Each texture
/// multiplies its factor.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct MaterialDetails {
    /// From 0 to 1.
    pub metallic: f32,
    /// From 0 for a mirror to 1.
    pub roughness: f32,
    /// The light that it gives off: red, green and blue in linear light. Each may be above 1.
    pub emissive: Vec3,
    /// Whether it shows its colour as it is, whatever the light.
    pub unlit: bool,
    /// Colour in sRGB, and alpha. The attribute `COLOR_0` multiplies the colour too.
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
    /// What the material is called.
    pub name: Option<Arc<str>>,
    /// Custom data as JSON text: the material's `extras` in glTF.
    pub extras: Option<Arc<str>>,
}

static PLAIN: MaterialDetails = MaterialDetails {
    metallic: 0.0,
    roughness: 1.0,
    emissive: Vec3::ZERO,
    unlit: false,
    color_texture: None,
    metallic_roughness_texture: None,
    normal_texture: None,
    normal_scale: 1.0,
    occlusion_texture: None,
    occlusion_strength: 1.0,
    emissive_texture: None,
    name: None,
    extras: None,
};

impl MaterialDetails {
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
        let factors = [self.metallic, self.roughness, self.normal_scale, self.occlusion_strength];
        (
            factors.map(f32::to_bits),
            self.emissive.to_array().map(f32::to_bits),
            (self.unlit, &self.name, &self.extras),
            self.textures().map(|texture| texture.map(Texture::key)),
        )
    }
}

/// Details that are copied when one of their holders writes. `None` stands for the plain ones.
#[derive(Clone)]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery",
    reflect(opaque, Clone, Debug, PartialEq)
)]
pub(super) struct SharedDetails(Option<Arc<Hashed>>);

#[derive(Clone)]
struct Hashed {
    details: MaterialDetails,
    /// Kept, as a draw list asks for it at each occurrence.
    digest: OnceLock<u64>,
}

impl SharedDetails {
    pub const PLAIN: Self = Self(None);

    #[inline]
    pub fn get(&self) -> &MaterialDetails {
        self.0.as_ref().map_or(&PLAIN, |own| &own.details)
    }

    pub fn get_mut(&mut self) -> &mut MaterialDetails {
        let plain = || Arc::new(Hashed { details: PLAIN.clone(), digest: OnceLock::new() });
        let own = Arc::make_mut(self.0.get_or_insert_with(plain));
        own.digest.take();
        &mut own.details
    }

    /// Equal for equal details, and 0 for the plain ones.
    #[inline]
    pub fn digest(&self) -> u64 {
        let hash = |details: &MaterialDetails| FixedHasher.hash_one(details.key());
        self.0
            .as_ref()
            .map_or(0, |own| *own.digest.get_or_init(|| hash(&own.details) ^ hash(&PLAIN)))
    }
}

impl PartialEq for SharedDetails {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.get(), other.get()) || self.get().key() == other.get().key()
    }
}

impl std::fmt::Debug for SharedDetails {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.get().fmt(f)
    }
}
