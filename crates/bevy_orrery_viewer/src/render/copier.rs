//! Runs a shader of `copy.wgsl`. wgpu's own blitter never filters as it shrinks.

use wgpu::{BindingResource, CommandEncoder, Device, FilterMode, TextureFormat, TextureView};

use super::Gpu;

pub struct Copier {
    pipeline: wgpu::RenderPipeline,
    sampler: wgpu::Sampler,
}

impl Copier {
    pub fn new(device: &Device, shader: &str, format: TextureFormat) -> Self {
        let module = &device.create_shader_module(wgpu::include_wgsl!("shaders/copy.wgsl"));
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(shader),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                buffers: &[],
                compilation_options: Default::default(),
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(shader),
                targets: &[Some(format.into())],
                compilation_options: Default::default(),
            }),
            depth_stencil: None,
            multisample: Default::default(),
            primitive: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let (mag_filter, min_filter) = (FilterMode::Linear, FilterMode::Linear);
        let smooth = wgpu::SamplerDescriptor { mag_filter, min_filter, ..Default::default() };
        Self { pipeline, sampler: device.create_sampler(&smooth) }
    }

    pub fn copy(
        &self,
        gpu: &Gpu,
        encoder: &mut CommandEncoder,
        from: &TextureView,
        to: &TextureView,
    ) {
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: to,
                resolve_target: None,
                ops: Default::default(),
                depth_slice: None,
            })],
            ..Default::default()
        });
        let source = [BindingResource::TextureView(from), BindingResource::Sampler(&self.sampler)];
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &gpu.bind(&self.pipeline.get_bind_group_layout(0), source), &[]);
        pass.draw(0..3, 0..1);
    }
}
