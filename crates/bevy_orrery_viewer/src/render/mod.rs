//! Draws a [`Picture`] with wgpu.

mod calls;
mod copier;
mod geometry;
mod gpu;
mod materials;
mod pipelines;
mod target;
mod textures;

use std::collections::HashMap;
use std::rc::Rc;

use anyhow::{Context, Result};
use bevy_orrery::glam::UVec2;
use bevy_orrery::prelude::*;
use bevy_orrery::scene::{DrawList, Instance};
use bytemuck::{Pod, Zeroable};
use image::RgbaImage;
use wgpu::{BindGroup, BufferUsages, RenderPass};

use crate::document::{Document, Images};
use crate::picture::{Lamp, Line, MOST_LIGHTS, Picture};
use calls::{Calls, Group, Kind};
use geometry::Geometry;
pub use gpu::{Gpu, NO_ADAPTER, device_settings, instance_settings};
use materials::Materials;
use pipelines::{GuideVertex, Pipelines, Style};
use target::Target;

/// The side of a point, as a share of the picture's height, and at least in pixels.
const POINT: (f32, f32) = (0.004, 2.0);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct FrameUniform {
    clip_from_eye: [f32; 16],
    back: [f32; 3],
    lamp_count: u32,
    point_reach: [f32; 2],
    environment: f32,
    exposure: f32,
    lamps: [Lamp; MOST_LIGHTS],
}

/// It keeps all that it has uploaded, so each document gets a new one.
pub struct Renderer {
    /// The first occurrence of each mesh that the GPU has no room for, and why. They are not drawn.
    left_out: Vec<(NodePath, anyhow::Error)>,
    gpu: Gpu,
    pipelines: Pipelines,
    target: Target,
    materials: Materials,
    /// By the id of a mesh, and by that of strokes.
    geometries: HashMap<(bool, u64), Option<Rc<Geometry>>>,
}

impl Renderer {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        gpu.guard(|| {
            Ok(Self {
                left_out: Vec::new(),
                gpu: gpu.clone(),
                pipelines: Pipelines::new(&gpu.device),
                target: Target::new(&gpu.device, UVec2::ONE),
                materials: Materials::new(gpu)?,
                geometries: HashMap::new(),
            })
        })
    }

    /// The last picture that was drawn.
    pub fn texture(&self) -> &wgpu::TextureView {
        &self.target.encoded
    }

    /// A message for each mesh that is not drawn.
    pub fn problems(&self, document: &Document) -> impl Iterator<Item = String> {
        self.left_out.iter().map(|(path, error)| {
            format!(
                "\"{}\" is not drawn: {error}",
                document.name_of(document.whole_of(path.node()))
            )
        })
    }

    pub fn read(&self) -> Result<RgbaImage> {
        self.gpu.guard(|| self.target.read(&self.gpu))
    }

    pub fn draw(&mut self, picture: &Picture, images: &mut Images, size: UVec2) -> Result<()> {
        let gpu = &self.gpu.clone();
        if self.target.size != size {
            self.target = gpu.guard(|| Ok(Target::new(&gpu.device, size)))?;
        }
        gpu.guard(|| {
            let groups = self.groups(&picture.list, images)?;
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            self.record(
                &mut self.target.begin(&mut encoder),
                picture,
                &Calls::new(&groups, picture),
            )?;
            self.target.finish(gpu, &mut encoder, &self.pipelines.encode);
            gpu.queue.submit([encoder.finish()]);
            Ok(())
        })
    }

    /// Uploads what is new in `list`.
    fn groups<'a>(&mut self, list: &'a DrawList, images: &mut Images) -> Result<Vec<Group<'a>>> {
        let (gpu, layouts, mut groups) = (&self.gpu, &self.pipelines.layouts, Vec::new());
        let mut geometry = |key, instances: &[Instance], upload: &dyn Fn() -> Result<Geometry>| {
            let known = self.geometries.entry(key).or_insert_with(|| {
                let refuse = |error| self.left_out.push((instances[0].path.clone(), error));
                gpu.guard(upload).map(Rc::new).map_err(refuse).ok()
            });
            known.clone()
        };
        for batch in &list.batches {
            let upload = || Geometry::of_mesh(gpu, &layouts.deformers, &batch.mesh);
            let Some(geometry) = geometry((true, batch.mesh.id()), &batch.instances, &upload)
            else {
                continue;
            };
            groups.push(Group {
                kind: Kind::Faces { flipped: batch.flipped },
                material: &batch.material,
                instances: &batch.instances,
                center: batch.mesh.bounds().center(),
                geometry,
                binding: self.materials.get(gpu, &layouts.material, images, &batch.material)?,
            });
        }
        for batch in &list.strokes {
            let upload = || Geometry::of_strokes(gpu, &layouts.deformers, &batch.strokes);
            let Some(geometry) = geometry((false, batch.strokes.id()), &batch.instances, &upload)
            else {
                continue;
            };
            groups.push(Group {
                kind: Kind::Strokes(batch.strokes.kind()),
                material: &batch.material,
                instances: &batch.instances,
                center: batch.strokes.bounds().center(),
                geometry,
                binding: self.materials.get(gpu, &layouts.material, images, &batch.material)?,
            });
        }
        Ok(groups)
    }

    fn record(&mut self, pass: &mut RenderPass, picture: &Picture, calls: &Calls) -> Result<()> {
        let (eye, viewport) = (picture.view.transform().translation, picture.view.viewport());
        let (corner, size) = (viewport.position, viewport.size);
        pass.set_viewport(corner.x, corner.y, size.x, size.y, 0.0, 1.0);
        let frame = self.bind_frame(picture, calls).context("the view cannot be drawn")?;
        pass.set_bind_group(0, &frame, &[]);
        calls
            .solid
            .iter()
            .for_each(|call| call.record(pass, &self.gpu.device, &mut self.pipelines));
        self.draw_guides(pass, &picture.lines, eye, false)?;
        calls
            .blended
            .iter()
            .for_each(|call| call.record(pass, &self.gpu.device, &mut self.pipelines));
        self.draw_guides(pass, &picture.overlay, eye, true)
    }

    fn bind_frame(
        &self,
        Picture { view, lighting, list, .. }: &Picture,
        calls: &Calls,
    ) -> Result<BindGroup> {
        let (eye, size) = (view.transform(), view.viewport().size);
        let turn = Mat4::from_quat(eye.rotation.inverse());
        let mut frame = FrameUniform {
            clip_from_eye: (view.projection(DepthRange::OneToZero) * turn).to_cols_array(),
            back: match view.lens() {
                Lens::Orthographic { .. } => eye.back().into(),
                _ => [0.0; 3],
            },
            lamp_count: lighting.lamps.len() as u32,
            point_reach: ((POINT.0 * size.y).max(POINT.1) / size).into(),
            environment: lighting.environment,
            exposure: lighting.exposure,
            lamps: [Lamp::default(); MOST_LIGHTS],
        };
        frame.lamps[..lighting.lamps.len()].copy_from_slice(&lighting.lamps);
        let joints: Vec<_> = list.joint_matrices.iter().map(calls::rows).collect();
        let buffers = [
            self.gpu.upload(&[frame], BufferUsages::UNIFORM)?,
            self.gpu.upload(&calls.instances, BufferUsages::STORAGE)?,
            self.gpu.upload(&joints, BufferUsages::STORAGE)?,
            self.gpu.upload(&list.morph_weights, BufferUsages::STORAGE)?,
        ];
        Ok(self
            .gpu
            .bind(&self.pipelines.layouts.frame, buffers.iter().map(|it| it.as_entire_binding())))
    }

    fn draw_guides(
        &mut self,
        pass: &mut RenderPass,
        lines: &[Line],
        eye: Vec3,
        on_top: bool,
    ) -> Result<()> {
        let vertex =
            |&(point, color): &(Vec3, _)| GuideVertex { position: (point - eye).into(), color };
        let vertices: Vec<_> = lines.as_flattened().iter().map(vertex).collect();
        if !vertices.is_empty() {
            pass.set_pipeline(self.pipelines.get(&self.gpu.device, Style::Guides { on_top }));
            pass.set_vertex_buffer(0, self.gpu.upload(&vertices, BufferUsages::VERTEX)?.slice(..));
            pass.draw(0..vertices.len() as u32, 0..1);
        }
        Ok(())
    }
}
