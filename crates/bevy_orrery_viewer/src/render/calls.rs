//! Turns a draw list into the calls that draw it, in their order.

use std::ops::Range;
use std::rc::Rc;

use bevy_orrery::prelude::*;
use bevy_orrery::scene::{AlphaMode, Instance, StrokeKind};
use bytemuck::{Pod, Zeroable};
use wgpu::{BindGroup, Face, RenderPass};

use super::geometry::Geometry;
use super::pipelines::{Pipelines, Style};
use crate::picture::Picture;

/// A batch of triangles, lines or points, with what it has on the GPU.
pub struct Group<'a> {
    pub kind: Kind,
    pub material: &'a Material,
    pub instances: &'a [Instance],
    /// The middle of the geometry, in its own space.
    pub center: Vec3,
    pub geometry: Rc<Geometry>,
    pub binding: BindGroup,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Faces { flipped: bool },
    Strokes(StrokeKind),
}

/// The `Instance` of `vertex.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct InstanceData {
    eye_from_mesh: [f32; 12],
    color: [f32; 4],
    first_joint: u32,
    first_weight: u32,
    attributes: u32,
    highlight: f32,
}

/// Draws a range of [`Calls::instances`].
pub struct Call<'a>(&'a Group<'a>, Range<u32>);

#[derive(Default)]
pub struct Calls<'a> {
    pub instances: Vec<InstanceData>,
    pub solid: Vec<Call<'a>>,
    /// What lets light through, from far to near.
    pub blended: Vec<Call<'a>>,
}

/// The three rows of a matrix.
pub fn rows(matrix: &Affine3A) -> [f32; 12] {
    let rows = Mat4::from(*matrix).transpose().to_cols_array();
    std::array::from_fn(|n| rows[n])
}

impl Group<'_> {
    fn blends(&self) -> bool {
        self.material.alpha_mode == AlphaMode::Blend
    }

    /// Whether its back faces are drawn before its front faces, as glass needs.
    fn is_drawn_twice(&self) -> bool {
        matches!(self.kind, Kind::Faces { .. }) && self.material.double_sided && self.blends()
    }

    fn center_of(&self, instance: &Instance, picture: &Picture) -> Vec3 {
        let joint = instance.first_joint().map(|first| first + self.geometry.main_joint);
        let joint = joint.and_then(|at| picture.list.joint_matrices.get(at as usize));
        instance
            .world_from_mesh
            .transform_point3(joint.map_or(self.center, |it| it.transform_point3(self.center)))
    }
}

impl<'a> Calls<'a> {
    pub fn new(groups: &'a [Group<'a>], picture: &Picture) -> Self {
        let (mut calls, mut panes) = (Self::default(), Vec::new());
        let back = picture.view.transform().back();
        for group in groups {
            if group.blends() {
                let depth = |instance| group.center_of(instance, picture).dot(back);
                panes.extend(
                    group.instances.iter().map(|instance| (depth(instance), group, instance)),
                );
            } else {
                let call = calls.add(group, group.instances.iter(), picture);
                calls.solid.push(call);
            }
        }
        panes.sort_by(|a, b| a.0.total_cmp(&b.0));
        for run in panes.chunk_by(|a, b| std::ptr::eq(a.1, b.1) && !a.1.is_drawn_twice()) {
            let call = calls.add(run[0].1, run.iter().map(|pane| pane.2), picture);
            calls.blended.push(call);
        }
        calls
    }

    fn add(
        &mut self,
        group: &'a Group<'a>,
        instances: impl Iterator<Item = &'a Instance>,
        picture: &Picture,
    ) -> Call<'a> {
        let eye_from_world = Affine3A::from_translation(-picture.view.transform().translation);
        let (first, attributes) = (self.instances.len(), group.geometry.attributes(group.material));
        self.instances.extend(instances.map(|instance| InstanceData {
            eye_from_mesh: rows(&(eye_from_world * instance.world_from_mesh)),
            color: group.material.color.into(),
            first_joint: instance.first_joint().unwrap_or(u32::MAX),
            first_weight: instance.first_weight().unwrap_or(u32::MAX),
            attributes,
            highlight: f32::from(picture.highlight.covers(&instance.path)),
        }));
        Call(group, first as u32..self.instances.len() as u32)
    }
}

impl Call<'_> {
    pub fn record(&self, pass: &mut RenderPass, device: &wgpu::Device, pipelines: &mut Pipelines) {
        let Self(group, instances) = self;
        let (blends, count) = (group.blends(), group.geometry.count);
        group.geometry.bind(pass, group.material);
        pass.set_bind_group(1, &group.binding, &[]);
        let mut draw = |style| {
            pass.set_pipeline(pipelines.get(device, style));
            match style {
                Style::Points { .. } => pass.draw(6 * instances.start..6 * instances.end, 0..count),
                _ => pass.draw_indexed(0..count, 0, instances.clone()),
            }
        };
        match group.kind {
            Kind::Faces { flipped } if group.is_drawn_twice() => {
                draw(Style::Faces { flipped, culled: Some(Face::Front), blends });
                draw(Style::Faces { flipped, culled: Some(Face::Back), blends });
            }
            Kind::Faces { flipped } => {
                let culled = (!group.material.double_sided).then_some(Face::Back);
                draw(Style::Faces { flipped, culled, blends });
            }
            Kind::Strokes(StrokeKind::Lines) => draw(Style::Lines { blends }),
            Kind::Strokes(StrokeKind::Points) => draw(Style::Points { blends }),
        }
    }
}
