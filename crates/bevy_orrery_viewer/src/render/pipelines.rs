//! The ways in which the shader is run, and the vertices that each takes.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use wgpu::{Device, RenderPipeline, VertexBufferLayout, VertexStepMode, vertex_attr_array};

use super::target::{COLOR, DEPTH, SAMPLES};
use crate::picture::MOST_LIGHTS;

/// A position and a normal.
pub type ShapeVertex = [[f32; 3]; 2];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct InstanceVertex {
    pub eye_from_mesh: [f32; 12],
    pub color: [f32; 4],
    pub highlight: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct LineVertex {
    pub position: [f32; 3],
    pub color: [u8; 4],
}

const SHAPE_BUFFERS: [Option<VertexBufferLayout>; 2] = [
    Some(VertexBufferLayout {
        array_stride: size_of::<ShapeVertex>() as u64,
        step_mode: VertexStepMode::Vertex,
        attributes: &vertex_attr_array![0 => Float32x3, 1 => Float32x3],
    }),
    Some(VertexBufferLayout {
        array_stride: size_of::<InstanceVertex>() as u64,
        step_mode: VertexStepMode::Instance,
        attributes: &vertex_attr_array![
            2 => Float32x3, 3 => Float32x3, 4 => Float32x3, 5 => Float32x3, 6 => Float32x4, 7 => Float32
        ],
    }),
];

const LINE_BUFFERS: [Option<VertexBufferLayout>; 1] = [Some(VertexBufferLayout {
    array_stride: size_of::<LineVertex>() as u64,
    step_mode: VertexStepMode::Vertex,
    attributes: &vertex_attr_array![0 => Float32x3, 1 => Unorm8x4],
})];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Style {
    Shapes { flipped: bool, double_sided: bool, translucent: bool },
    Lines { on_top: bool },
}

pub struct Pipelines {
    pub frame_layout: wgpu::BindGroupLayout,
    layout: wgpu::PipelineLayout,
    shader: wgpu::ShaderModule,
    built: HashMap<Style, RenderPipeline>,
}

impl Pipelines {
    pub fn new(device: &Device) -> Self {
        let source = format!("const MOST_LIGHTS = {MOST_LIGHTS};\n{}", include_str!("scene.wgsl"));
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let frame_layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &[wgpu::BindGroupLayoutEntry {
                binding: 0,
                visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
                ty: wgpu::BindingType::Buffer {
                    ty: wgpu::BufferBindingType::Uniform,
                    has_dynamic_offset: false,
                    min_binding_size: None,
                },
                count: None,
            }],
        });
        Self {
            layout: device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                bind_group_layouts: &[Some(&frame_layout)],
                ..Default::default()
            }),
            shader: device
                .create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            frame_layout,
            built: HashMap::new(),
        }
    }

    pub fn get(&mut self, device: &Device, style: Style) -> &RenderPipeline {
        if !self.built.contains_key(&style) {
            self.built.insert(style, self.build(device, style));
        }
        &self.built[&style]
    }

    fn build(&self, device: &Device, style: Style) -> RenderPipeline {
        use wgpu::CompareFunction::{Always, GreaterEqual};
        let mut primitive = wgpu::PrimitiveState::default();
        let ([vertex, fragment], buffers, blends, compare) = match style {
            Style::Shapes { flipped, double_sided, translucent } => {
                primitive.front_face =
                    if flipped { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw };
                primitive.cull_mode = (!double_sided).then_some(wgpu::Face::Back);
                (["shape_vertex", "shape_fragment"], &SHAPE_BUFFERS[..], translucent, GreaterEqual)
            }
            Style::Lines { on_top } => {
                primitive.topology = wgpu::PrimitiveTopology::LineList;
                let compare = if on_top { Always } else { GreaterEqual };
                (["line_vertex", "line_fragment"], &LINE_BUFFERS[..], true, compare)
            }
        };
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(vertex),
            layout: Some(&self.layout),
            vertex: wgpu::VertexState {
                module: &self.shader,
                entry_point: Some(vertex),
                buffers,
                compilation_options: Default::default(),
            },
            fragment: Some(wgpu::FragmentState {
                module: &self.shader,
                entry_point: Some(fragment),
                targets: &[Some(wgpu::ColorTargetState {
                    format: COLOR,
                    blend: blends.then_some(wgpu::BlendState::ALPHA_BLENDING),
                    write_mask: wgpu::ColorWrites::COLOR,
                })],
                compilation_options: Default::default(),
            }),
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(!blends),
                depth_compare: Some(compare),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: SAMPLES, ..Default::default() },
            primitive,
            multiview_mask: None,
            cache: None,
        })
    }
}
