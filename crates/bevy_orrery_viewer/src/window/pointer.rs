//! What the pointer and the flying keys do over the picture.

use anyhow::Result;
use bevy_orrery::prelude::*;
use eframe::egui::{InputState, Key, PointerButton, Pos2, Response};

use crate::document::Document;
use crate::eye::{Eye, seen_at};
use crate::picture::Picture;

/// How near to a symbol a click selects it, and the trackball's radius, as shares of the height.
const SYMBOL_REACH: f32 = 0.02;
const TRACKBALL: f32 = 0.25;
/// The wheel's turn, in points, that makes things e times as large.
const WHEEL: f32 = 300.0;
const FLIGHT: [(Key, Vec3); 6] = [
    (Key::W, Vec3::NEG_Z),
    (Key::S, Vec3::Z),
    (Key::A, Vec3::NEG_X),
    (Key::D, Vec3::X),
    (Key::Q, Vec3::NEG_Y),
    (Key::E, Vec3::Y),
];

enum Gesture {
    /// Moves an occurrence, which is held at this point.
    Move(NodePath, Vec3),
    Turn(NodePath),
    Orbit,
    Pan,
    LookAround,
}

#[derive(Default)]
pub struct Pointer {
    /// The drag in progress, and the pixel that it has come to.
    drag: Option<(Gesture, Vec2)>,
}

/// The symbol or the shape at `pixel`, and a point of it.
fn target(document: &Document, picture: &Picture, pixel: Vec2) -> Option<(NodePath, Vec3)> {
    let (view, hit) = (&picture.view, seen_at(document, &picture.view, pixel));
    let depth = |point: Vec3| point.dot(view.transform().forward());
    let is_near = |point| {
        let reach = SYMBOL_REACH * view.viewport().size.y;
        view.world_to_window(point).is_some_and(|at| at.distance(pixel) < reach)
    };
    let symbols = picture.symbols.iter().filter(|&&(_, point)| is_near(point)).cloned();
    let all = symbols.chain(hit.map(|hit| (hit.path, hit.point)));
    all.min_by(|(_, a), (_, b)| depth(*a).total_cmp(&depth(*b)))
}

fn gesture(input: &InputState, document: &Document, picture: &Picture, pixel: Vec2) -> Gesture {
    let is_down = |button| input.pointer.button_down(button);
    match document.selection().cloned() {
        _ if is_down(PointerButton::Secondary) => Gesture::LookAround,
        _ if is_down(PointerButton::Middle) || input.modifiers.command => Gesture::Pan,
        Some(path) if input.modifiers.shift => Gesture::Turn(path),
        Some(path) => match target(document, picture, pixel) {
            Some((held, point)) if picture.highlights(&held) => Gesture::Move(path, point),
            _ => Gesture::Orbit,
        },
        None => Gesture::Orbit,
    }
}

impl Pointer {
    pub fn heed(
        &mut self,
        response: &Response,
        pixels_per_point: Vec2,
        picture: &Picture,
        document: &mut Document,
        eye: &mut Eye,
        seconds: f32,
    ) -> Result<()> {
        let pixel =
            |at: Pos2| Vec2::from(<[f32; 2]>::from(at - response.rect.min)) * pixels_per_point;
        let input = response.ctx.input(InputState::clone);
        let (view, pivot) = (&picture.view, eye.pivot(document, &picture.view));
        let at = response.interact_pointer_pos().map(pixel);
        if let Some(at) = at.filter(|_| response.clicked()) {
            document.select(target(document, picture, at).map(|(path, _)| path));
        }
        if let Some(start) =
            input.pointer.press_origin().filter(|_| response.drag_started()).map(pixel)
        {
            self.drag = Some((gesture(&input, document, picture, start), start));
        }

        let mut step = Vec3::ZERO;
        if response.contains_pointer()
            && !response.ctx.egui_wants_keyboard_input()
            && !input.modifiers.command
        {
            let held = FLIGHT.iter().filter(|&&(key, _)| input.key_down(key));
            let speed = view.pixel_size_at(pivot) * view.viewport().size.y;
            step = held.map(|(_, direction)| direction).sum::<Vec3>() * speed * seconds;
        }
        let mut glance = (Vec2::ZERO, Vec2::ZERO);
        let mut drag = self.drag.take();
        if let Some(((gesture, last), to)) = drag.as_mut().zip(at) {
            let from = std::mem::replace(last, to);
            match gesture {
                _ if from == to => {}
                Gesture::Move(path, held) => {
                    let offset = manipulate::drag(view, *held, from, to);
                    document
                        .edit(path.node(), |world| world.translate_occurrence(&*path, offset))?;
                    *held += offset;
                }
                Gesture::Turn(path) => {
                    let center = document.world.occurrence_transform(&*path)?.translation();
                    let radius = TRACKBALL * view.viewport().size.y;
                    let turn = manipulate::trackball(view, center, radius, from, to);
                    document
                        .edit(path.node(), |world| world.rotate_occurrence(&*path, center, turn))?;
                }
                Gesture::Orbit => eye.move_to(&manipulate::orbit(view, pivot, from, to), pivot),
                Gesture::Pan => carry(eye, view, &manipulate::pan(view, pivot, from, to), pivot),
                Gesture::LookAround => glance = (from, to),
            }
        }
        self.drag = drag.filter(|_| response.dragged());

        let zoom = (input.smooth_scroll_delta.y / WHEEL).exp() * input.zoom_delta();
        if step != Vec3::ZERO || glance.0 != glance.1 {
            carry(eye, view, &manipulate::fly(view, glance.0, glance.1, step), pivot);
            response.ctx.request_repaint();
        } else if zoom != 1.0 && response.hovered() {
            eye.move_to(&manipulate::dolly(view, pivot, zoom), pivot);
        }
        Ok(())
    }
}

/// Moves the eye from one view to another, and takes its pivot along.
fn carry(eye: &mut Eye, from: &View, to: &View, pivot: Vec3) {
    let ahead = from.transform().compute_affine().inverse().transform_point3(pivot);
    eye.move_to(to, to.transform() * ahead);
}
