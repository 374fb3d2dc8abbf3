//! The arrows, rings and knobs that move, turn and scale the selection along an axis.

use std::f32::consts::TAU;

use anyhow::{Result, ensure};
use bevy_orrery::prelude::*;
use eframe::egui::{Color32, Painter, Pos2, Rect, Shape, Stroke, StrokeKind};

use crate::document::{Document, turn};
use crate::picture::{AXIS_COLORS, Picture};

/// A handle's length, and how near to it the pointer takes it, as shares of the picture's height.
const LENGTH: f32 = 0.14;
const REACH: f32 = 0.012;
/// The share of an arm that is left out at the origin, where the selection itself can be dragged.
const GAP: f32 = 0.25;
/// An arm that points more nearly at the eye than this cosine is not offered.
const END_ON: f32 = 0.985;
/// A ring that faces the eye less than this cosine is dragged along its edge.
const EDGE_ON: f32 = 0.25;
/// Sets a handle off from a surface of its own colour.
const SHADOW: Color32 = Color32::from_black_alpha(110);
const RING_SIDES: usize = 48;
/// The handle in the middle, which scales along all axes.
const EVERY_AXIS: usize = 3;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tool {
    #[default]
    Move,
    Turn,
    Scale,
    /// A drag selects what lies in a rectangle.
    Rectangle,
}

#[derive(Clone, Copy, Default)]
pub struct Tools {
    pub chosen: Tool,
    /// Whether arrows and rings follow the node's axes, and not the world's. Scales always do.
    pub local: bool,
}

#[derive(Clone, Copy)]
pub struct Handles {
    tool: Tool,
    view: View,
    origin: Vec3,
    axes: [Vec3; 3],
    length: f32,
}

/// A handle that the pointer holds, as it stood when it was taken.
#[derive(Clone, Copy)]
pub struct Grip {
    handles: Handles,
    pub axis: usize,
}

fn distance_to_segment(pixel: Vec2, from: Vec2, to: Vec2) -> f32 {
    let share = (pixel - from).dot(to - from) / from.distance_squared(to).max(1e-6);
    pixel.distance(from.lerp(to, share.clamp(0.0, 1.0)))
}

impl Handles {
    /// They stand at the last of what the selection moves.
    pub fn of(document: &Document, picture: &Picture, tools: Tools) -> Option<Self> {
        let top = document.selected.movers.last().filter(|_| tools.chosen != Tool::Rectangle)?;
        let pose = document.world.occurrence_transform(top).ok()?.affine();
        let own = |axis| pose.transform_vector3(axis).normalize_or(axis);
        let axes = if tools.local || tools.chosen == Tool::Scale {
            Vec3::AXES.map(own)
        } else {
            Vec3::AXES
        };
        let (view, origin) = (picture.view, pose.translation.into());
        view.world_to_window(origin)?;
        Some(Self {
            tool: tools.chosen,
            view,
            origin,
            axes,
            length: picture.length_at(origin, LENGTH),
        })
    }

    /// The way from the eye to the origin.
    fn sight(&self) -> Vec3 {
        self.view
            .window_to_ray(self.view.world_to_window(self.origin).unwrap_or_default())
            .direction
    }

    /// A handle as a line through window pixels. It is empty if the handle is not offered.
    pub fn outline(&self, axis: usize) -> Vec<Vec2> {
        let offsets = match (self.tool, self.axes.get(axis)) {
            (Tool::Scale, None) => vec![Vec3::ZERO; 2],
            (Tool::Turn, Some(axis)) => {
                let (start, sight) = (axis.any_orthonormal_vector(), self.sight());
                // Only the near half is drawn of a ring that is seen from the side.
                let (start, arc) = match (axis.dot(sight).abs() < END_ON).then(|| axis.cross(sight))
                {
                    Some(side) => (side.normalize_or(start), TAU / 2.0),
                    None => (start, TAU),
                };
                let corner =
                    |n| Quat::from_axis_angle(*axis, n as f32 / RING_SIDES as f32 * arc) * start;
                (0..=RING_SIDES).map(corner).collect()
            }
            (_, Some(&axis)) if axis.dot(self.sight()).abs() < END_ON => vec![axis * GAP, axis],
            _ => Vec::new(),
        };
        let pixel = |offset| self.view.world_to_window(self.origin + offset * self.length);
        offsets.into_iter().map(pixel).collect::<Option<_>>().unwrap_or_default()
    }

    pub fn grip_at(&self, pixel: Vec2) -> Option<Grip> {
        let distances = (0..=EVERY_AXIS).filter_map(|axis| {
            let outline = self.outline(axis);
            let distances =
                outline.windows(2).map(|ends| distance_to_segment(pixel, ends[0], ends[1]));
            Some((distances.reduce(f32::min)?, axis))
        });
        let (distance, axis) = distances.min_by(|a, b| a.0.total_cmp(&b.0))?;
        (distance < REACH * self.view.viewport().size.y).then_some(Grip { handles: *self, axis })
    }

    /// `place` takes a pixel of the picture to its point in the window.
    pub fn paint(&self, painter: &Painter, lit: Option<usize>, place: impl Fn(Vec2) -> Pos2) {
        for axis in 0..=EVERY_AXIS {
            let color = match AXIS_COLORS.get(axis) {
                _ if lit == Some(axis) => Color32::YELLOW,
                Some(&[red, green, blue, _]) => Color32::from_rgb(red, green, blue),
                None => Color32::WHITE,
            };
            let points: Vec<_> = self.outline(axis).into_iter().map(&place).collect();
            let &[.., base, tip] = &points[..] else { continue };
            painter.line(points.clone(), Stroke::new(4.5, SHADOW));
            painter.line(points, Stroke::new(2.5, color));
            let way = (tip - base).normalized() * 6.0;
            match self.tool {
                Tool::Move => {
                    let corners = vec![tip + way, tip - way - way.rot90(), tip - way + way.rot90()];
                    painter.add(Shape::convex_polygon(corners, color, Stroke::NONE));
                }
                Tool::Scale => {
                    let knob = Rect::from_center_size(tip, [11.0; 2].into());
                    painter.rect(knob, 1.0, color, (1.5, SHADOW), StrokeKind::Outside);
                }
                Tool::Turn | Tool::Rectangle => {}
            }
        }
    }

    /// How far along `axis` the point lies that is nearest to the pointer's ray.
    fn along(&self, axis: Vec3, pixel: Vec2) -> Option<f32> {
        let Ray { origin, direction } = self.view.window_to_ray(pixel);
        let across = axis.reject_from_normalized(direction);
        let distance = (origin - self.origin).dot(across) / across.length_squared();
        // Beyond the vanishing point, that point is behind the eye.
        self.view
            .world_to_window(self.origin + axis * distance)
            .filter(|it| it.is_finite())
            .map(|_| distance)
    }

    /// The angle about `axis` that a drag stands for.
    fn about(&self, axis: Vec3, from: Vec2, to: Vec2) -> f32 {
        if axis.dot(self.sight()).abs() < EDGE_ON {
            let edge = self.sight().cross(axis).normalize_or_zero();
            return manipulate::drag(&self.view, self.origin, from, to).dot(edge) / self.length;
        }
        let [from, to] = [from, to].map(|pixel| {
            let Ray { origin, direction } = self.view.window_to_ray(pixel);
            let origin = origin - self.origin;
            (origin - direction * (origin.dot(axis) / direction.dot(axis))).normalize_or_zero()
        });
        from.cross(to).dot(axis).atan2(from.dot(to))
    }
}

impl Grip {
    /// Edits the selection as the pointer goes from one pixel to another.
    pub fn drag(&self, document: &mut Document, from: Vec2, to: Vec2) -> Result<()> {
        let handles = &self.handles;
        let Some(&axis) = handles.axes.get(self.axis) else {
            let outward =
                (to - from).dot(Vec2::new(1.0, -1.0)) * handles.view.pixel_size_at(handles.origin);
            return stretch(document, Vec3::splat((outward / handles.length / 2.0).exp()));
        };
        match (handles.tool, handles.along(axis, from).zip(handles.along(axis, to))) {
            (Tool::Turn, _) => {
                let rotation = Quat::from_axis_angle(axis, handles.about(axis, from, to));
                document.move_selection(|world, top| turn(world, top, handles.origin, rotation))
            }
            (Tool::Move, Some((from, to))) => document
                .move_selection(|world, top| world.translate_occurrence(top, axis * (to - from))),
            (Tool::Scale, Some((from, to))) => {
                // A scale never reaches zero, from which no drag would bring it back.
                let (least, mut factors) = (handles.length * 0.01, Vec3::ONE);
                factors[self.axis] = to.max(least) / from.max(least);
                stretch(document, factors)
            }
            _ => Ok(()),
        }
    }
}

/// Scales all that the selection moves along its own axes.
fn stretch(document: &mut Document, factors: Vec3) -> Result<()> {
    document.move_selection(|world, top| {
        if let Some(mut transform) = world.get_mut::<Transform>(top.node()) {
            transform.scale *= factors;
            ensure!(transform.is_finite(), NodeError::NotFinite(top.node()));
        }
        Ok(())
    })
}
