//! The textures that a picture is drawn into.

use anyhow::{Context, Result};
use bevy_orrery::glam::UVec2;
use image::RgbaImage;
use wgpu::{Device, TextureFormat, TextureUsages, TextureView};

use super::Gpu;
use super::copier::Copier;

/// In this format, glass and the edges of shapes are blended in linear light.
pub const COLOR: TextureFormat = TextureFormat::Rgba8UnormSrgb;
/// The same bytes, as egui expects them. OpenGL cannot view one texture in both formats.
pub const ENCODED: TextureFormat = TextureFormat::Rgba8Unorm;
pub const DEPTH: TextureFormat = TextureFormat::Depth32Float;
pub const SAMPLES: u32 = 4;
const BACKGROUND: wgpu::Color = wgpu::Color { r: 0.012, g: 0.013, b: 0.02, a: 1.0 };

pub struct Target {
    pub size: UVec2,
    /// The finished picture.
    pub encoded: TextureView,
    resolved: TextureView,
    samples: TextureView,
    depth: TextureView,
}

impl Target {
    pub fn new(device: &Device, size: UVec2) -> Self {
        let texture = |format, sample_count, usage| {
            let descriptor = wgpu::TextureDescriptor {
                label: None,
                size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
                mip_level_count: 1,
                dimension: wgpu::TextureDimension::D2,
                usage: usage | TextureUsages::RENDER_ATTACHMENT,
                view_formats: &[],
                format,
                sample_count,
            };
            device.create_texture(&descriptor).create_view(&Default::default())
        };
        Self {
            size,
            encoded: texture(ENCODED, 1, TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC),
            resolved: texture(COLOR, 1, TextureUsages::TEXTURE_BINDING),
            samples: texture(COLOR, SAMPLES, TextureUsages::empty()),
            depth: texture(DEPTH, SAMPLES, TextureUsages::empty()),
        }
    }

    /// Starts an empty picture. Depth is reversed, so zero is far.
    pub fn begin<'a>(&self, encoder: &'a mut wgpu::CommandEncoder) -> wgpu::RenderPass<'a> {
        fn clear<T>(value: T) -> wgpu::Operations<T> {
            wgpu::Operations { load: wgpu::LoadOp::Clear(value), store: wgpu::StoreOp::Discard }
        }
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.samples,
                resolve_target: Some(&self.resolved),
                ops: clear(BACKGROUND),
                depth_slice: None,
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(clear(0.0)),
                stencil_ops: None,
            }),
            ..Default::default()
        })
    }

    /// Ends the picture that was begun.
    pub fn finish(&self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, encode: &Copier) {
        encode.copy(gpu, encoder, &self.resolved, &self.encoded);
    }

    /// Waits for the picture, and copies it from the GPU.
    pub fn read(&self, Gpu { device, queue, .. }: &Gpu) -> Result<RgbaImage> {
        let row = self.size.x * 4;
        let stride = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: u64::from(stride * self.size.y),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
        let (texture, mut encoder) =
            (self.encoded.texture(), device.create_command_encoder(&Default::default()));
        let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        // If the mapping fails, asking for its range below says so.
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., drop);
        queue.submit([encoder.finish()]);
        device.poll(wgpu::PollType::wait_indefinitely())?;
        let bytes = buffer.get_mapped_range(..)?;
        let rows = bytes.chunks(stride as usize).flat_map(|line| &line[..row as usize]);
        RgbaImage::from_raw(self.size.x, self.size.y, rows.copied().collect())
            .context("the GPU returned too few pixels")
    }
}
