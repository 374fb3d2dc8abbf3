//! The ways in which the shaders are run, and what each takes.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable};
use wgpu::{
    BindGroupLayout, BindingType, BufferBindingType, Device, Face, PrimitiveTopology,
    RenderPipeline, ShaderStages, VertexBufferLayout, VertexStepMode, vertex_attr_array,
};

use super::copier::Copier;
use super::geometry::MORPHED;
use super::target::{COLOR, DEPTH, ENCODED, SAMPLES};
use crate::picture::MOST_LIGHTS;

const SHADERS: [&str; 4] = [
    include_str!("shaders/frame.wgsl"),
    include_str!("shaders/vertex.wgsl"),
    include_str!("shaders/surface.wgsl"),
    include_str!("shaders/light.wgsl"),
];

/// Each vertex buffer of a shape: positions with normals, tangents, colours, and coordinates for
/// each texture.
const SHAPE_BUFFERS: [&[wgpu::VertexAttribute]; 8] = [
    &vertex_attr_array![0 => Float32x3, 1 => Float32x3],
    &vertex_attr_array![2 => Float32x4],
    &vertex_attr_array![3 => Float32x4],
    &vertex_attr_array![4 => Float32x2],
    &vertex_attr_array![5 => Float32x2],
    &vertex_attr_array![6 => Float32x2],
    &vertex_attr_array![7 => Float32x2],
    &vertex_attr_array![8 => Float32x2],
];
const GUIDE_BUFFERS: [&[wgpu::VertexAttribute]; 1] =
    [&vertex_attr_array![0 => Float32x3, 1 => Unorm8x4]];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct GuideVertex {
    pub position: [f32; 3],
    pub color: [u8; 4],
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Style {
    Faces { flipped: bool, culled: Option<Face>, blends: bool },
    Lines { blends: bool },
    Points { blends: bool },
    Guides { on_top: bool },
}

/// The three bind groups of the shaders.
pub struct Layouts {
    pub frame: BindGroupLayout,
    pub material: BindGroupLayout,
    pub deformers: BindGroupLayout,
}

pub struct Pipelines {
    pub layouts: Layouts,
    pub encode: Copier,
    shader: wgpu::ShaderModule,
    built: HashMap<Style, RenderPipeline>,
}

impl Layouts {
    fn new(device: &Device) -> Self {
        let layout = |bindings: &[(ShaderStages, BindingType)]| {
            let entry = |(binding, &(visibility, ty))| wgpu::BindGroupLayoutEntry {
                binding,
                visibility,
                ty,
                count: None,
            };
            let entries = &(0..).zip(bindings).map(entry).collect::<Vec<_>>();
            device
                .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
        };
        let buffer =
            |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let uniform = (ShaderStages::VERTEX_FRAGMENT, buffer(BufferBindingType::Uniform));
        let storage =
            (ShaderStages::VERTEX, buffer(BufferBindingType::Storage { read_only: true }));
        let image = BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let texture = [image, BindingType::Sampler(wgpu::SamplerBindingType::Filtering)];
        let textures = texture.map(|ty| (ShaderStages::FRAGMENT, ty)).repeat(5);
        Self {
            frame: layout(&[uniform, storage, storage, storage]),
            material: layout(&[vec![uniform], textures].concat()),
            deformers: layout(&[storage]),
        }
    }
}

impl Pipelines {
    pub fn new(device: &Device) -> Self {
        let constants =
            format!("const MOST_LIGHTS = {MOST_LIGHTS}; const MORPHED = {}u;", MORPHED.len());
        let source = wgpu::ShaderSource::Wgsl((constants + &SHADERS.concat()).into());
        Self {
            layouts: Layouts::new(device),
            encode: Copier::new(device, "encode", ENCODED),
            shader: device
                .create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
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
        let Layouts { frame, material, deformers } = &self.layouts;
        let mut groups = &[Some(frame), Some(material), Some(deformers)][..];
        let (mut buffers, mut step_mode) = (&SHAPE_BUFFERS[..], VertexStepMode::Vertex);
        let mut primitive = wgpu::PrimitiveState::default();
        let mut compare = wgpu::CompareFunction::GreaterEqual;
        let (vertex, fragment, blends) = match style {
            Style::Faces { flipped, culled, blends } => {
                primitive.front_face =
                    if flipped { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw };
                primitive.cull_mode = culled;
                ("shape_vertex", "face_fragment", blends)
            }
            Style::Lines { blends } => {
                primitive.topology = PrimitiveTopology::LineList;
                ("shape_vertex", "stroke_fragment", blends)
            }
            Style::Points { blends } => {
                step_mode = VertexStepMode::Instance;
                ("point_vertex", "stroke_fragment", blends)
            }
            Style::Guides { on_top } => {
                (groups, buffers) = (&groups[..1], &GUIDE_BUFFERS);
                primitive.topology = PrimitiveTopology::LineList;
                if on_top {
                    compare = wgpu::CompareFunction::Always;
                }
                ("guide_vertex", "guide_fragment", true)
            }
        };
        let buffers = buffers.iter().map(|&attributes| {
            let array_stride = attributes.iter().map(|it| it.format.size()).sum();
            Some(VertexBufferLayout { array_stride, step_mode, attributes })
        });
        let layout =
            wgpu::PipelineLayoutDescriptor { bind_group_layouts: groups, ..Default::default() };
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(vertex),
            layout: Some(&device.create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState {
                module: &self.shader,
                entry_point: Some(vertex),
                buffers: &buffers.collect::<Vec<_>>(),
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
