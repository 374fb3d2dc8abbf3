//! The lines of a picture: the grid, symbols, the skeleton, and the marks of the selection.

use std::f32::consts::TAU;

use anyhow::Result;
use bevy_ecs::entity::Entity;
use bevy_orrery::prelude::*;

use super::Picture;
use crate::document::Document;

/// Lines of the grid on each side of its middle.
const GRID_LINES: i32 = 40;
/// Sizes, as shares of the picture's height.
const SYMBOL: f32 = 0.025;
const JOINT: f32 = 0.006;
/// Of a larger selection, only the last nodes get a box.
const MOST_BOXES: usize = 256;
pub const AXIS_COLORS: [[u8; 4]; 3] = [[240, 70, 70, 255], [90, 220, 90, 255], [90, 140, 255, 255]];
const SELECTED: [u8; 4] = [255, 160, 40, 255];
const LIGHT: [u8; 4] = [250, 230, 130, 255];
const BONE: [u8; 4] = [120, 255, 200, 255];
const CAMERA: [u8; 4] = [130, 220, 230, 255];

/// Two points of the world, each with its colour in sRGB.
pub type Line = [(Vec3, [u8; 4]); 2];

fn line(from: Vec3, to: Vec3, color: [u8; 4]) -> Line {
    [(from, color), (to, color)]
}

/// The corners of a regular polygon around the Z axis.
fn ring(corners: usize, radius: f32, z: f32) -> impl Iterator<Item = [Vec3; 2]> {
    let corner = move |n| (Vec2::from_angle(n as f32 / corners as f32 * TAU) * radius).extend(z);
    (0..corners).map(move |n| [corner(n), corner(n + 1)])
}

fn light_symbol(kind: LightKind) -> Vec<[Vec3; 2]> {
    match kind {
        LightKind::Directional => ring(12, 0.5, 0.0)
            .chain(ring(4, 0.5, 0.0).map(|[foot, _]| [foot, foot - Vec3::Z * 2.0]))
            .collect(),
        LightKind::Spot { outer_angle, .. } => {
            let (radius, z) = (2.0 * outer_angle.sin(), -2.0 * outer_angle.cos());
            let edges = ring(4, radius, z).map(|[rim, _]| [Vec3::ZERO, rim]);
            ring(16, radius, z).chain(edges).collect()
        }
        _ => {
            let diagonals = [1.0, -1.0].map(|z| Vec3::new(0.4, 0.4, 0.4 * z));
            let rays = diagonals.into_iter().flat_map(|ray| [ray, ray.with_x(-ray.x)]);
            rays.chain(Vec3::AXES.map(|axis| axis * 0.7)).map(|ray| [-ray, ray]).collect()
        }
    }
}

/// A pyramid, with a peak on its upper edge.
fn camera_symbol() -> Vec<[Vec3; 2]> {
    let corner = |x: f32, y: f32| Vec3::new(0.8 * x, 0.55 * y, -1.6);
    let corners = [corner(-1.0, 1.0), corner(1.0, 1.0), corner(1.0, -1.0), corner(-1.0, -1.0)];
    let sides = (0..4).flat_map(|n| [[Vec3::ZERO, corners[n]], [corners[n], corners[(n + 1) % 4]]]);
    sides.chain([0, 1].map(|n| [corners[n], corner(0.0, 1.8)])).collect()
}

impl Picture {
    /// How long this share of the picture's height is in the world, at `point`.
    pub fn length_at(&self, point: Vec3, share: f32) -> f32 {
        self.view.pixel_size_at(point) * self.view.viewport().size.y * share
    }

    /// Squares on the plane y = 0, whose side is a power of ten. They fade away from `pivot`.
    pub(super) fn add_grid(&mut self, pivot: Vec3) {
        let side = 10_f32.powf(self.length_at(pivot, 0.1).log10().round());
        let reach = (GRID_LINES as f32 * side).min(self.length_at(pivot, 1.5));
        // A little low, so that a floor at y = 0 covers it.
        let low = -self.length_at(pivot, 1e-3);
        let middle = (pivot / side).round().with_y(0.0);
        for (along, across, axis) in [(Vec3::X, Vec3::Z, 0), (Vec3::Z, Vec3::X, 2)] {
            for step in -GRID_LINES..=GRID_LINES {
                let (cell, offset) = (middle + across * step as f32, step as f32 * side / reach);
                if offset.abs() >= 1.0 {
                    continue;
                }
                let ([red, green, blue, _], strength) = match cell.dot(across) {
                    0.0 => (AXIS_COLORS[axis], 200.0),
                    number if number % 10.0 == 0.0 => ([200; 4], 120.0),
                    _ => ([200; 4], 75.0),
                };
                let alpha = (strength * (1.0 - offset.abs())) as u8;
                let center = ((cell * side).with_y(low), [red, green, blue, alpha]);
                let half = along * reach * (1.0 - offset * offset).sqrt();
                let end = |half: Vec3| (center.0 + half, [red, green, blue, 0]);
                self.lines.extend([[center, end(half)], [center, end(-half)]]);
            }
        }
    }

    pub(super) fn add_symbols(&mut self, document: &Document) {
        let lights = self.list.lights.iter().map(|placed| {
            let pose = Transform::from_translation(placed.position);
            let pose = pose.looking_to(placed.direction, Vec3::Y);
            (placed.path.clone(), pose, light_symbol(placed.light.kind), LIGHT)
        });
        let shown = document.summary.cameras.iter().filter(|(_, shown)| *shown);
        let cameras = shown.filter_map(|(path, _)| {
            let pose = document.world.view(path, Vec2::ONE).ok()?.transform();
            Some((path.clone(), pose, camera_symbol(), CAMERA))
        });
        let eye = self.view.transform();
        for (path, pose, strokes, color) in lights.chain(cameras).collect::<Vec<_>>() {
            if (pose.translation - eye.translation).dot(eye.forward()) > self.view.lens().depths().0
            {
                let color = if self.highlight.covers(&path) { SELECTED } else { color };
                let pose = pose.with_scale(Vec3::splat(self.length_at(pose.translation, SYMBOL)));
                let placed = strokes.iter().map(|&[from, to]| line(pose * from, pose * to, color));
                self.lines.extend(placed);
                self.symbols.push((path, pose.translation));
            }
        }
    }

    /// A small diamond at each joint, and a wedge to it from the joint above.
    pub(super) fn add_skeleton(&mut self, document: &Document) {
        let place = |joint| Some(document.world.get::<GlobalTransform>(joint)?.translation());
        let eye = self.view.transform();
        for &(joint, above) in &document.summary.joints {
            let Some(at) = place(joint) else { continue };
            let color =
                |joint: Entity| if document.is_selected(&joint.into()) { SELECTED } else { BONE };
            let diamond = ring(4, self.length_at(at, JOINT), 0.0);
            let on_screen = |corner| at + eye.rotation * corner;
            self.overlay.extend(
                diamond.map(|[from, to]| line(on_screen(from), on_screen(to), color(joint))),
            );
            if let Some((above, base)) = above.and_then(|above| Some((above, place(above)?))) {
                let aside =
                    (at - base).cross(eye.back()).normalize_or_zero() * self.length_at(base, JOINT);
                self.overlay
                    .extend([aside, -aside].map(|aside| line(base + aside, at, color(above))));
            }
            self.joints.push((joint.into(), at));
        }
    }

    /// A box around each selected subtree.
    pub(super) fn mark_selection(&mut self, document: &Document) -> Result<()> {
        for top in document.selected.tops.iter().rev().take(MOST_BOXES) {
            let Some(Aabb { min, max }) = document.index().bounds_of(&document.world, top, None)?
            else {
                continue;
            };
            let corner =
                |n: usize| Vec3::from([0, 1, 2].map(|axis| [min, max][n >> axis & 1][axis]));
            let edges = (0..8).flat_map(|n| [1, 2, 4].map(|bit| (n, n | bit)));
            let edges = edges.filter(|(from, to)| from != to);
            self.lines.extend(edges.map(|(from, to)| line(corner(from), corner(to), SELECTED)));
        }
        Ok(())
    }
}
