//! Materials, as `surface.wgsl` takes them.

use std::collections::HashMap;

use anyhow::Result;
use bevy_orrery::scene::{AlphaMode, Material, Sampler, Texture};
use bytemuck::{Pod, Zeroable};
use image::RgbaImage;
use wgpu::TextureFormat::{Rgba8Unorm as NUMBERS, Rgba8UnormSrgb as COLORS};
use wgpu::{BindGroup, BindGroupLayout, BindingResource, BufferUsages, TextureView};

use super::Gpu;
use super::textures::Textures;
use crate::document::Images;

/// What each of a material's textures holds.
const FORMATS: [wgpu::TextureFormat; 5] = [COLORS, NUMBERS, NUMBERS, NUMBERS, COLORS];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct MaterialUniform {
    emissive: [f32; 3],
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    is_unlit: u32,
    /// The first number alone counts.
    cutoff: [f32; 4],
    maps: [Map; 5],
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Map {
    image_from_uv: [f32; 6],
    uv_set: u32,
    is_present: u32,
}

pub struct Materials {
    groups: HashMap<Material, BindGroup>,
    textures: Textures,
    /// Bound where there is no texture, and never read.
    blank: TextureView,
}

impl Map {
    fn of(texture: &Texture) -> Self {
        let image_from_uv = texture.image_from_uv().to_cols_array();
        Self { image_from_uv, uv_set: texture.uv_set, is_present: 1 }
    }
}

impl Materials {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let mut textures = Textures::default();
        let blank = textures.upload(gpu, &RgbaImage::new(1, 1), NUMBERS)?;
        Ok(Self { groups: HashMap::new(), textures, blank })
    }

    /// A texture whose image cannot be shown is left out.
    pub fn get(
        &mut self,
        gpu: &Gpu,
        layout: &BindGroupLayout,
        images: &mut Images,
        material: &Material,
    ) -> Result<BindGroup> {
        if let Some(known) = self.groups.get(material) {
            return Ok(known.clone());
        }
        let mut uniform = MaterialUniform {
            emissive: material.emissive.into(),
            metallic: material.metallic,
            roughness: material.roughness,
            normal_scale: material.normal_scale,
            occlusion_strength: material.occlusion_strength,
            is_unlit: material.unlit.into(),
            cutoff: match material.alpha_mode {
                AlphaMode::Mask { cutoff } => [cutoff; 4],
                _ => [0.0; 4],
            },
            maps: Default::default(),
        };
        let mut bound =
            vec![(self.blank.clone(), self.textures.sampler(gpu, Sampler::default())); 5];
        for (slot, texture) in material.textures().into_iter().enumerate() {
            if let Some(texture) = texture
                && let Some(view) = self.textures.view(gpu, images, &texture.image, FORMATS[slot])
            {
                uniform.maps[slot] = Map::of(texture);
                bound[slot] = (view, self.textures.sampler(gpu, texture.sampler));
            }
        }
        // Its factor alone would make the whole surface glow.
        if material.emissive_texture.is_some() && uniform.maps[4].is_present == 0 {
            uniform.emissive = [0.0; 3];
        }
        let buffer = gpu.upload(&[uniform], BufferUsages::UNIFORM)?;
        let textures = bound.iter().flat_map(|(view, sampler)| {
            [BindingResource::TextureView(view), BindingResource::Sampler(sampler)]
        });
        let group = gpu.bind(layout, [buffer.as_entire_binding()].into_iter().chain(textures));
        self.groups.insert(material.clone(), group.clone());
        Ok(group)
    }
}
