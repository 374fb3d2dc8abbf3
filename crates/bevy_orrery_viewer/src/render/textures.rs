//! Images with their mipmaps, and samplers, on the GPU.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use bevy_orrery::scene::{Filter, Image, Sampler, Wrap};
use image::RgbaImage;
use wgpu::{AddressMode, FilterMode, MipmapFilterMode, TextureFormat, TextureUsages, TextureView};

use super::Gpu;
use super::copier::Copier;
use crate::document::Images;

#[derive(Default)]
pub struct Textures {
    /// By the id of the image, and how its numbers are read. `None` if it cannot be shown.
    views: HashMap<(u64, TextureFormat), Option<TextureView>>,
    samplers: HashMap<Sampler, wgpu::Sampler>,
    shrinkers: HashMap<TextureFormat, Copier>,
}

impl Textures {
    /// Why an image cannot be shown is left with `images`.
    pub fn view(
        &mut self,
        gpu: &Gpu,
        images: &mut Images,
        image: &Image,
        format: TextureFormat,
    ) -> Option<TextureView> {
        let key = (image.id(), format);
        if !self.views.contains_key(&key) {
            let view = images.spend(image, |pixels| gpu.guard(|| self.upload(gpu, pixels, format)));
            self.views.insert(key, view);
        }
        self.views[&key].clone()
    }

    pub fn upload(
        &mut self,
        gpu: &Gpu,
        pixels: &RgbaImage,
        format: TextureFormat,
    ) -> Result<TextureView> {
        let (device, (width, height)) = (&gpu.device, pixels.dimensions());
        let limit = device.limits().max_texture_dimension_2d;
        ensure!(
            width.max(height) <= limit,
            "it has {width} by {height} pixels, and the GPU allows {limit} a side"
        );
        let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size,
            mip_level_count: size.max_mips(wgpu::TextureDimension::D2),
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: TextureUsages::TEXTURE_BINDING
                | TextureUsages::COPY_DST
                | TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
        });
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * width), ..Default::default() };
        gpu.queue.write_texture(texture.as_image_copy(), pixels, layout, size);

        let level = |base_mip_level| {
            texture.create_view(&wgpu::TextureViewDescriptor {
                base_mip_level,
                mip_level_count: Some(1),
                ..Default::default()
            })
        };
        let mut encoder = device.create_command_encoder(&Default::default());
        for smaller in 1..texture.mip_level_count() {
            let shrinker = self
                .shrinkers
                .entry(format)
                .or_insert_with(|| Copier::new(device, "shrink", format));
            shrinker.copy(gpu, &mut encoder, &level(smaller - 1), &level(smaller));
        }
        gpu.queue.submit([encoder.finish()]);
        Ok(texture.create_view(&Default::default()))
    }

    pub fn sampler(&mut self, gpu: &Gpu, sampler: Sampler) -> wgpu::Sampler {
        // Anisotropy keeps a slanted texture sharp. It needs smooth filters, and a real GPU to be quick.
        let is_smooth = [Some(sampler.magnify), Some(sampler.minify), sampler.mipmaps]
            == [Some(Filter::Linear); 3];
        let create = || {
            let is_quick = gpu.device.adapter_info().device_type != wgpu::DeviceType::Cpu;
            let anisotropy_clamp = if is_smooth && is_quick { 16 } else { 1 };
            gpu.device
                .create_sampler(&wgpu::SamplerDescriptor { anisotropy_clamp, ..describe(sampler) })
        };
        self.samplers.entry(sampler).or_insert_with(create).clone()
    }
}

fn describe(
    Sampler { magnify, minify, mipmaps, wrap, .. }: Sampler,
) -> wgpu::SamplerDescriptor<'static> {
    let [mag_filter, min_filter] = [magnify, minify].map(|filter| match filter {
        Filter::Nearest => FilterMode::Nearest,
        Filter::Linear => FilterMode::Linear,
    });
    let [address_mode_u, address_mode_v] = wrap.map(|wrap| match wrap {
        Wrap::Repeat => AddressMode::Repeat,
        Wrap::Mirror => AddressMode::MirrorRepeat,
        Wrap::Clamp => AddressMode::ClampToEdge,
    });
    wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter,
        min_filter,
        mipmap_filter: match mipmaps {
            Some(Filter::Linear) => MipmapFilterMode::Linear,
            _ => MipmapFilterMode::Nearest,
        },
        // A quarter still rounds to the first level, while zero would never minify.
        lod_max_clamp: if mipmaps.is_some() { 32.0 } else { 0.25 },
        ..Default::default()
    }
}
