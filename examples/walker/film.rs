//! Draws limbs over a tiled floor, from a camera that follows, as a GIF.

use bevy_ecs::component::Component;
use bevy_orrery::prelude::*;
use tiny_skia::{Color, LineCap, Paint, PathBuilder, Pixmap, Stroke};

const SIZE: [u16; 2] = [480, 280];
/// How many pixels a metre takes at a distance of one.
const ZOOM: f32 = 520.0;
const NIGHT: [u8; 3] = [15, 15, 31];

/// A capsule, from its node's origin to a point of the node's space.
#[derive(Component, Clone, Copy)]
pub struct Limb {
    pub to: Vec3,
    pub radius: f32,
    pub color: [u8; 3],
}

impl Limb {
    pub fn ball(radius: f32, color: [u8; 3]) -> Self {
        Self { to: Vec3::ZERO, radius, color }
    }
}

pub struct Film {
    encoder: gif::Encoder<Vec<u8>>,
    /// In hundredths of a second.
    delay: u16,
}

impl Film {
    pub fn new(frames_per_second: u16) -> Result<Self, gif::EncodingError> {
        let mut encoder = gif::Encoder::new(Vec::new(), SIZE[0], SIZE[1], &[])?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        Ok(Self { encoder, delay: 100 / frames_per_second })
    }

    pub fn shoot<'a>(
        &mut self,
        subject: Vec3,
        limbs: impl Iterator<Item = (&'a Limb, &'a GlobalTransform)>,
    ) -> Result<(), Box<dyn std::error::Error>> {
        let eye = Transform::from_translation(subject + Vec3::new(3.6, 1.9, 2.7));
        let eye = eye.looking_at(subject + Vec3::Y * 1.05, Vec3::Y);
        let picture = Pixmap::new(SIZE[0].into(), SIZE[1].into()).ok_or("the film has no size")?;
        let mut shot = Shot { picture, eye };
        shot.picture.fill(Color::from_rgba8(NIGHT[0], NIGHT[1], NIGHT[2], 255));
        shot.floor(subject);
        let ends = |limb: &Limb, pose: &GlobalTransform| {
            [pose.translation(), pose.transform_point(limb.to)]
        };
        let mut limbs: Vec<_> = limbs.map(|(limb, pose)| (limb, ends(limb, pose))).collect();
        for (limb, ends) in &limbs {
            shot.line(ends.map(|end| end.with_y(0.0)), limb.radius * 0.7, [0, 0, 15]);
        }
        let distance = |[from, to]: [Vec3; 2]| from.midpoint(to).distance(eye.translation);
        limbs.sort_by(|a, b| distance(b.1).total_cmp(&distance(a.1)));
        limbs.iter().for_each(|&(limb, ends)| shot.line(ends, limb.radius, limb.color));

        let mut pixels = shot.picture.take();
        // Coarser colours fit one palette, and make a smaller file.
        pixels.iter_mut().for_each(|channel| *channel |= 0x0f);
        let frame = gif::Frame::from_rgba_speed(SIZE[0], SIZE[1], &mut pixels, 10);
        Ok(self.encoder.write_frame(&gif::Frame { delay: self.delay, ..frame })?)
    }

    pub fn finish(self) -> Result<Vec<u8>, gif::EncodingError> {
        self.encoder.into_inner()
    }
}

struct Shot {
    picture: Pixmap,
    eye: Transform,
}

impl Shot {
    /// The pixel of `point`, and how many a metre takes there.
    fn project(&self, point: Vec3) -> (Vec2, f32) {
        let seen = self.eye.rotation.inverse() * (point - self.eye.translation);
        let scale = ZOOM / (-seen.z).max(0.1);
        (Vec2::from(SIZE.map(f32::from)) / 2.0 + Vec2::new(seen.x, -seen.y) * scale, scale)
    }

    /// A path of tiles along z.
    fn floor(&mut self, around: Vec3) {
        for (x, z) in (-2..2).flat_map(|x| (-24..6).map(move |z| (x, z + (around.z * 2.0) as i32)))
        {
            let mut tile = PathBuilder::new();
            for (at, (dx, dz)) in [(0, 0), (1, 0), (1, 1), (0, 1)].into_iter().enumerate() {
                let (pixel, _) =
                    self.project(Vec3::new((x + dx) as f32, 0.0, (z + dz) as f32) / 2.0);
                if at == 0 {
                    tile.move_to(pixel.x, pixel.y)
                } else {
                    tile.line_to(pixel.x, pixel.y)
                }
            }
            let paint = paint(if (x + z) % 2 == 0 { [47, 63, 95] } else { [31, 47, 79] });
            if let Some(tile) = tile.finish() {
                self.picture.fill_path(&tile, &paint, Default::default(), Default::default(), None);
            }
        }
    }

    fn line(&mut self, ends: [Vec3; 2], radius: f32, color: [u8; 3]) {
        let [(from, scale), (to, _)] = ends.map(|end| self.project(end));
        let mut line = PathBuilder::new();
        line.move_to(from.x, from.y);
        line.line_to(to.x, to.y);
        let stroke =
            Stroke { width: 2.0 * radius * scale, line_cap: LineCap::Round, ..Stroke::default() };
        if let Some(line) = line.finish() {
            self.picture.stroke_path(&line, &paint(color), &stroke, Default::default(), None);
        }
    }
}

fn paint([red, green, blue]: [u8; 3]) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, 255);
    paint
}
