//! Draws bodies and their trails from above, as a looping GIF.

use std::path::Path;

use bevy_ecs::component::Component;
use bevy_orrery::GlobalTransform;
use bevy_orrery::glam::Vec2;
use tiny_skia::{Color, FillRule, Paint, PathBuilder, Pixmap, Stroke, Transform};

/// The picture's width and height. A pixel is one unit of the world.
const SIZE: u16 = 440;
/// How many frames a trail lasts.
const TRAIL: usize = 70;
const NIGHT: [u8; 3] = [10, 12, 28];

#[derive(Component, Clone, Copy)]
pub struct Body {
    pub radius: f32,
    pub color: [u8; 3],
}

/// For each frame, each body and its position.
#[derive(Default)]
pub struct Film(Vec<[(Body, Vec2); 3]>);

impl Film {
    pub fn record(&mut self, bodies: [(&Body, &GlobalTransform); 3]) {
        self.0.push(bodies.map(|(&body, pose)| (body, pose.translation().truncate())));
    }

    pub fn save(&self, path: &Path) -> Result<(), Box<dyn std::error::Error>> {
        let mut encoder = gif::Encoder::new(Vec::new(), SIZE, SIZE, &[])?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        for now in 0..self.0.len() {
            let mut pixels = self.draw(now).ok_or("a body has no size")?.take();
            // Coarser colours fit one palette exactly, and make a smaller file.
            pixels.iter_mut().for_each(|channel| *channel |= 0x0f);
            encoder.write_frame(&gif::Frame {
                delay: 4,
                ..gif::Frame::from_rgba_speed(SIZE, SIZE, &mut pixels, 10)
            })?;
        }
        Ok(std::fs::write(path, encoder.into_inner()?)?)
    }

    fn draw(&self, now: usize) -> Option<Pixmap> {
        let mut picture = Pixmap::new(SIZE.into(), SIZE.into())?;
        picture.fill(Color::from_rgba8(NIGHT[0], NIGHT[1], NIGHT[2], 255));
        let middle = f32::from(SIZE) / 2.0;
        let from_world = Transform::from_row(1.0, 0.0, 0.0, -1.0, middle, middle);
        let paint = |[red, green, blue]: [u8; 3], opacity: usize| {
            let mut paint = Paint::default();
            paint.set_color_rgba8(red, green, blue, opacity as u8);
            paint
        };
        // The film loops, so its end is the past of its start.
        let ago = |age: usize| self.0[(now + self.0.len() - age) % self.0.len()];
        for age in (0..TRAIL).rev() {
            for ((body, from), (_, to)) in ago(age + 1).into_iter().zip(ago(age)) {
                let mut piece = PathBuilder::new();
                piece.move_to(from.x, from.y);
                piece.line_to(to.x, to.y);
                let (paint, stroke) = (
                    paint(body.color, 220 * (TRAIL - age) / TRAIL),
                    Stroke { width: 2.0, ..Stroke::default() },
                );
                picture.stroke_path(&piece.finish()?, &paint, &stroke, from_world, None);
            }
        }
        for (body, at) in ago(0) {
            let disc = PathBuilder::from_circle(at.x, at.y, body.radius)?;
            picture.fill_path(&disc, &paint(body.color, 255), FillRule::Winding, from_world, None);
        }
        Some(picture)
    }
}
