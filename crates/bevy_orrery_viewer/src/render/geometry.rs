//! The vertices of a mesh, or of points or lines, on the GPU.

use std::collections::BTreeMap;

use anyhow::Result;
use bevy_orrery::prelude::*;
use bevy_orrery::scene::deform::Influences;
use bevy_orrery::scene::{Attribute, Material, StrokeKind, Strokes, VertexData};
use wgpu::{BindGroup, BindGroupLayout, Buffer, BufferUsages, RenderPass};

use super::Gpu;

/// The attributes that morph targets move, in the order that `vertex.wgsl` knows them by.
pub const MORPHED: [&str; 6] =
    ["POSITION", "NORMAL", "TANGENT", "COLOR_0", "TEXCOORD_0", "TEXCOORD_1"];

/// What meshes and strokes have in common.
struct Source<'a> {
    positions: &'a [Vec3],
    normals: Option<&'a [Vec3]>,
    data: &'a VertexData,
    influences: Option<&'a Influences>,
    indices: &'a [u32],
    /// Points are drawn as instances, which have no index. So their vertices are put in its order.
    is_indexed: bool,
}

pub struct Geometry {
    /// How many indices there are, or how many points.
    pub count: u32,
    /// The joint that carries most of it, if it has a skin.
    pub main_joint: u32,
    /// Positions and normals.
    vertices: Buffer,
    indices: Option<Buffer>,
    tangents: Option<Buffer>,
    colors: Option<Buffer>,
    uv_sets: BTreeMap<u32, Buffer>,
    deformers: BindGroup,
}

impl Source<'_> {
    /// The vertices to upload.
    fn order(&self) -> impl ExactSizeIterator<Item = usize> {
        let count = if self.is_indexed { self.positions.len() } else { self.indices.len() };
        (0..count).map(|n| if self.is_indexed { n } else { self.indices[n] as usize })
    }

    fn upload<const N: usize>(
        &self,
        gpu: &Gpu,
        element: impl Fn(usize) -> [f32; N],
    ) -> Result<Buffer> {
        gpu.allows(self.order().len() as u64 * size_of::<[f32; N]>() as u64, BufferUsages::VERTEX)?;
        let elements: Vec<_> = self.order().map(element).collect();
        gpu.upload(elements.as_flattened(), BufferUsages::VERTEX)
    }

    /// The `Deformers` of `vertex.wgsl`.
    fn upload_deformers(&self, gpu: &Gpu) -> Result<Buffer> {
        let (count, targets) = (self.order().len(), &self.data.morph_targets);
        let joint_sets = self.joint_sets();
        let is_morphed = |name: &str| targets.iter().any(|target| target.contains_key(name));
        let (mut header, mut runs) = (vec![count, joint_sets], 2 * joint_sets);
        for name in MORPHED {
            let length = if is_morphed(name) { targets.len() } else { 0 };
            header.extend([runs, length]);
            runs += length;
        }
        header.resize(header.len().next_multiple_of(4), 0);
        gpu.allows(runs as u64 * count as u64 * 16, BufferUsages::STORAGE)?;

        let mut words: Vec<_> = header.into_iter().map(|number| number as u32).collect();
        let mut add_run = |element: &dyn Fn(usize) -> [f32; 4]| {
            words.extend(self.order().flat_map(|vertex| element(vertex).map(f32::to_bits)));
        };
        for set in 0..joint_sets {
            add_run(&|vertex| self.influences_on(vertex, set).map(|(joint, _)| joint as f32));
            add_run(&|vertex| self.influences_on(vertex, set).map(|(_, weight)| weight));
        }
        for name in MORPHED.into_iter().filter(|name| is_morphed(name)) {
            for target in targets {
                let offsets = target.get(name);
                add_run(&|vertex| offsets.map_or([0.0; 4], |it| offset(it, vertex)));
            }
        }
        gpu.upload(&words, BufferUsages::STORAGE)
    }

    /// How many fours of joints each vertex has.
    fn joint_sets(&self) -> usize {
        self.influences.map_or(0, |it| it.per_vertex().div_ceil(4))
    }

    fn main_joint(&self) -> u32 {
        let mut loads = BTreeMap::<u32, f32>::new();
        for set in 0..self.joint_sets() {
            for (joint, weight) in self.order().flat_map(|vertex| self.influences_on(vertex, set)) {
                *loads.entry(joint).or_default() += weight;
            }
        }
        loads.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(joint, _)| joint)
    }

    /// Four of a vertex's joints, each with its weight.
    fn influences_on(&self, vertex: usize, set: usize) -> [(u32, f32); 4] {
        std::array::from_fn(|part| {
            match self.influences.filter(|it| 4 * set + part < it.per_vertex()) {
                Some(all) => {
                    let at = vertex * all.per_vertex() + 4 * set + part;
                    (all.joints()[at], all.weights()[at])
                }
                None => (0, 0.0),
            }
        })
    }
}

/// What a morph target adds: nothing to a fourth number that it lacks.
fn offset(offsets: &Attribute, vertex: usize) -> [f32; 4] {
    let [x, y, z, w] = offsets.get(vertex);
    [x, y, z, if offsets.format().width < 4 { 0.0 } else { w }]
}

impl Geometry {
    pub fn of_mesh(gpu: &Gpu, layout: &BindGroupLayout, mesh: &Mesh) -> Result<Self> {
        let source = Source {
            positions: mesh.positions(),
            normals: mesh.normals(),
            data: mesh.vertex_data(),
            influences: mesh.influences(),
            indices: mesh.triangles().as_flattened(),
            is_indexed: true,
        };
        Self::new(gpu, layout, &source)
    }

    pub fn of_strokes(gpu: &Gpu, layout: &BindGroupLayout, strokes: &Strokes) -> Result<Self> {
        let normals = strokes.vertex_data().attributes.get("NORMAL");
        let normals: Option<Vec<_>> = normals.map(|it| it.iter().map(Vec3::from_array).collect());
        let source = Source {
            positions: strokes.positions(),
            normals: normals.as_deref(),
            data: strokes.vertex_data(),
            influences: strokes.influences(),
            indices: strokes.indices(),
            is_indexed: strokes.kind() == StrokeKind::Lines,
        };
        Self::new(gpu, layout, &source)
    }

    fn new(gpu: &Gpu, layout: &BindGroupLayout, source: &Source) -> Result<Self> {
        let vertices = source.upload(gpu, |vertex| {
            let (at, normal) =
                (source.positions[vertex], source.normals.map_or(Vec3::ZERO, |all| all[vertex]));
            [at.x, at.y, at.z, normal.x, normal.y, normal.z]
        })?;
        let attributes = &source.data.attributes;
        let wide =
            |name| attributes.get(name).map(|it| source.upload::<4>(gpu, |vertex| it.get(vertex)));
        let uv_sets = attributes.iter().filter_map(|(name, uvs)| {
            let set = name.strip_prefix("TEXCOORD_")?.parse().ok()?;
            Some(source.upload::<2>(gpu, |vertex| uvs.get(vertex)).map(|buffer| (set, buffer)))
        });
        let indices = source.is_indexed.then(|| gpu.upload(source.indices, BufferUsages::INDEX));
        Ok(Self {
            count: source.indices.len().try_into()?,
            main_joint: source.main_joint(),
            vertices,
            indices: indices.transpose()?,
            tangents: wide("TANGENT").transpose()?,
            colors: wide("COLOR_0").transpose()?,
            uv_sets: uv_sets.collect::<Result<_>>()?,
            deformers: gpu.bind(layout, [source.upload_deformers(gpu)?.as_entire_binding()]),
        })
    }

    /// What the vertex buffers after the first hold under `material`.
    fn optional(&self, material: &Material) -> impl Iterator<Item = Option<&Buffer>> {
        let uvs = material.textures().map(|texture| self.uv_sets.get(&texture?.uv_set));
        [self.tangents.as_ref(), self.colors.as_ref()].into_iter().chain(uvs)
    }

    /// A bit for each optional buffer that is there.
    pub fn attributes(&self, material: &Material) -> u32 {
        (0..)
            .zip(self.optional(material))
            .map(|(bit, buffer)| u32::from(buffer.is_some()) << bit)
            .sum()
    }

    pub fn bind(&self, pass: &mut RenderPass, material: &Material) {
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        // In place of what is missing, any buffer that is long enough will do.
        for (slot, buffer) in (1..).zip(self.optional(material)) {
            pass.set_vertex_buffer(slot, buffer.unwrap_or(&self.vertices).slice(..));
        }
        if let Some(indices) = &self.indices {
            pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
        }
        pass.set_bind_group(2, &self.deformers, &[]);
    }
}
