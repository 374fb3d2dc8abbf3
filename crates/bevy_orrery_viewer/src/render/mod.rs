//! Draws a [`Picture`] with wgpu.

mod pipelines;
mod target;

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use anyhow::{Context, Result, anyhow, ensure};
use bevy_orrery::glam::UVec2;
use bevy_orrery::prelude::*;
use bevy_orrery::scene::{Batch, Instance};
use bytemuck::{Pod, Zeroable};
use image::RgbaImage;
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{Buffer, BufferUsages, Device, Queue, RenderPass};

use crate::picture::{Lamp, Line, MOST_LIGHTS, Picture};
use pipelines::{InstanceVertex, LineVertex, Pipelines, ShapeVertex, Style};
use target::Target;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct FrameUniform {
    clip_from_eye: [f32; 16],
    lamp_count: [u32; 4],
    lamps: [Lamp; MOST_LIGHTS],
}

/// wgpu's settings, less its check of indirect draws. We make none, and with that check NVIDIA's
/// OpenGL gives no device.
pub fn instance_settings() -> wgpu::InstanceDescriptor {
    let mut settings = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    settings.flags.remove(wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL);
    settings
}

pub struct Renderer {
    device: Device,
    queue: Queue,
    pipelines: Pipelines,
    target: Target,
    /// The vertices and indices of each mesh, by its id.
    meshes: HashMap<u64, [Buffer; 2]>,
}

impl Renderer {
    pub fn new(device: Device, queue: Queue) -> Self {
        let (pipelines, target) = (Pipelines::new(&device), Target::new(&device, UVec2::ONE));
        Self { device, queue, pipelines, target, meshes: HashMap::new() }
    }

    /// A renderer on any adapter, with no window.
    pub fn headless() -> Result<Self> {
        let instance = wgpu::Instance::new(instance_settings());
        let adapter = pollster::block_on(instance.request_adapter(&Default::default()));
        let adapter = adapter.ok().context(NO_ADAPTER)?;
        let wanted =
            wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&wanted))
            .context("the graphics adapter cannot be used")?;
        Ok(Self::new(device, queue))
    }

    pub fn forget_meshes(&mut self) {
        self.meshes.clear();
    }

    /// The last picture that was drawn.
    pub fn texture(&self) -> &wgpu::TextureView {
        &self.target.resolved
    }

    pub fn read(&self) -> Result<RgbaImage> {
        catching(&self.device, || self.target.read(&self.device, &self.queue))
    }

    pub fn draw(&mut self, picture: &Picture, size: UVec2) -> Result<()> {
        catching(&self.device.clone(), || {
            if self.target.size != size {
                self.target = Target::new(&self.device, size);
            }
            let mut encoder = self.device.create_command_encoder(&Default::default());
            self.record(&mut self.target.begin(&mut encoder), picture)?;
            self.queue.submit([encoder.finish()]);
            Ok(())
        })
    }

    fn record(&mut self, pass: &mut RenderPass, picture: &Picture) -> Result<()> {
        let (eye, viewport) = (picture.view.transform(), picture.view.viewport());
        let (corner, size) = (viewport.position, viewport.size);
        pass.set_viewport(corner.x, corner.y, size.x, size.y, 0.0, 1.0);
        self.bind_frame(pass, picture)?;

        let (translucent, opaque): (Vec<_>, Vec<_>) =
            picture.list.batches.iter().partition(|batch| is_translucent(batch));
        // What lets light through is drawn last, and from far to near.
        let mut panes: Vec<_> = translucent.into_iter().flat_map(instances).collect();
        let depth = |&(batch, instance): &(&Batch, &Instance)| {
            instance.world_from_mesh.transform_point3(batch.mesh.bounds().center()).dot(eye.back())
        };
        panes.sort_by(|a, b| depth(a).total_cmp(&depth(b)));
        let solids: Vec<_> = opaque.into_iter().flat_map(instances).collect();
        self.draw_shapes(pass, picture, &solids)?;
        self.draw_lines(pass, &picture.lines, eye.translation, false)?;
        self.draw_shapes(pass, picture, &panes)?;
        self.draw_lines(pass, &picture.overlay, eye.translation, true)
    }

    fn bind_frame(
        &self,
        pass: &mut RenderPass,
        Picture { view, lamps, .. }: &Picture,
    ) -> Result<()> {
        let turn = Mat4::from_quat(view.transform().rotation.inverse());
        let mut frame = FrameUniform {
            clip_from_eye: (view.projection(DepthRange::OneToZero) * turn).to_cols_array(),
            lamp_count: [lamps.len() as u32; 4],
            lamps: [Lamp::default(); MOST_LIGHTS],
        };
        frame.lamps[..lamps.len()].copy_from_slice(lamps);
        let buffer = upload(&self.device, &[frame], BufferUsages::UNIFORM)?;
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.pipelines.frame_layout,
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: buffer.as_entire_binding() }],
        });
        pass.set_bind_group(0, &group, &[]);
        Ok(())
    }

    /// Each run of instances from one batch is one call.
    fn draw_shapes(
        &mut self,
        pass: &mut RenderPass,
        picture: &Picture,
        shapes: &[(&Batch, &Instance)],
    ) -> Result<()> {
        let eye_from_world = Affine3A::from_translation(-picture.view.transform().translation);
        let vertex = |&(batch, instance): &(&Batch, &Instance)| InstanceVertex {
            eye_from_mesh: (eye_from_world * instance.world_from_mesh).to_cols_array(),
            color: batch.material.color.into(),
            highlight: f32::from(picture.highlights(&instance.path)),
        };
        let vertices: Vec<_> = shapes.iter().map(vertex).collect();
        let (instances, mut first) = (upload(&self.device, &vertices, BufferUsages::VERTEX)?, 0);
        for run in shapes.chunk_by(|(a, _), (b, _)| std::ptr::eq(*a, *b)) {
            let batch @ &Batch { ref mesh, material, flipped, .. } = run[0].0;
            let (double_sided, translucent) = (material.double_sided, is_translucent(batch));
            let style = Style::Shapes { flipped, double_sided, translucent };
            pass.set_pipeline(self.pipelines.get(&self.device, style));
            let [vertices, indices] = match self.meshes.entry(mesh.id()) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(upload_mesh(&self.device, mesh)?),
            };
            pass.set_vertex_buffer(0, vertices.slice(..));
            pass.set_vertex_buffer(1, instances.slice(first..));
            pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
            pass.draw_indexed(0..mesh.triangles().len() as u32 * 3, 0, 0..run.len() as u32);
            first += (run.len() * size_of::<InstanceVertex>()) as u64;
        }
        Ok(())
    }

    fn draw_lines(
        &mut self,
        pass: &mut RenderPass,
        lines: &[Line],
        eye: Vec3,
        on_top: bool,
    ) -> Result<()> {
        let vertex =
            |&(point, color): &(Vec3, _)| LineVertex { position: (point - eye).into(), color };
        let vertices: Vec<_> = lines.as_flattened().iter().map(vertex).collect();
        if !vertices.is_empty() {
            pass.set_pipeline(self.pipelines.get(&self.device, Style::Lines { on_top }));
            pass.set_vertex_buffer(
                0,
                upload(&self.device, &vertices, BufferUsages::VERTEX)?.slice(..),
            );
            pass.draw(0..vertices.len() as u32, 0..1);
        }
        Ok(())
    }
}

pub const NO_ADAPTER: &str = "no graphics adapter was found. Install a driver for Vulkan, Metal, \
    Direct3D 12 or OpenGL; on Debian, mesa-vulkan-drivers has one that needs no GPU";

fn instances(batch: &Batch) -> impl Iterator<Item = (&Batch, &Instance)> {
    batch.instances.iter().map(move |instance| (batch, instance))
}

fn is_translucent(batch: &Batch) -> bool {
    batch.material.color.w < 1.0
}

fn upload<T: Pod>(device: &Device, items: &[T], usage: BufferUsages) -> Result<Buffer> {
    let (contents, limit) = (bytemuck::cast_slice(items), device.limits().max_buffer_size);
    ensure!(
        contents.len() as u64 <= limit,
        "the scene needs a buffer over the GPU's {limit} bytes"
    );
    Ok(device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage }))
}

fn upload_mesh(device: &Device, mesh: &Mesh) -> Result<[Buffer; 2]> {
    let normals = mesh.normals().unwrap_or_default().iter().chain(std::iter::repeat(&Vec3::ZERO));
    let vertex = |(position, normal): (&Vec3, &Vec3)| [position.to_array(), normal.to_array()];
    let vertices: Vec<ShapeVertex> = mesh.positions().iter().zip(normals).map(vertex).collect();
    Ok([
        upload(device, &vertices, BufferUsages::VERTEX)?,
        upload(device, mesh.triangles(), BufferUsages::INDEX)?,
    ])
}

/// Makes errors of what wgpu would panic at.
fn catching<T>(device: &Device, work: impl FnOnce() -> Result<T>) -> Result<T> {
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
    let scopes = [Validation, Internal, OutOfMemory].map(|filter| device.push_error_scope(filter));
    let result = work();
    let errors: Vec<_> =
        scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
    errors.first().map_or(result, |error| Err(anyhow!("the GPU cannot draw this: {error}")))
}
