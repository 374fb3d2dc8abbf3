//! What the pointer and the flying keys do over the picture.

use anyhow::Result;
use bevy_orrery::prelude::*;
use bevy_orrery::scene::Strokes;
use bevy_orrery::scene::query::Coverage;
use eframe::egui::{
    Color32, InputState, Key, Painter, PointerButton, Pos2, Rect, Response, StrokeKind,
};

use super::handles::{Grip, Handles, Tool, Tools};
use crate::document::{Document, turn};
use crate::eye::{Eye, seen_at};
use crate::picture::Picture;

/// How near to a symbol, a joint, or a point or line a click selects it, and the trackball's radius,
/// as shares of the height.
const SYMBOL_REACH: f32 = 0.02;
const JOINT_REACH: f32 = 0.015;
const STROKE_REACH: f32 = 0.008;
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
    /// Moves the selection, which is held at this point.
    Move(Vec3),
    /// Turns the selection about this point.
    Turn(Vec3),
    Handle(Box<Grip>),
    /// Spans a rectangle from this pixel.
    Rectangle(Vec2),
    Orbit,
    Pan,
    LookAround,
}

#[derive(Default)]
pub struct Pointer {
    /// The drag in progress, and the pixel that it has come to.
    drag: Option<(Gesture, Vec2)>,
}

/// The stage, as the pointer meets it in one frame.
pub struct Place<'a> {
    pub response: &'a Response,
    pub pixels_per_point: Vec2,
    pub tools: Tools,
}

impl Place<'_> {
    fn pixel(&self, at: Pos2) -> Vec2 {
        Vec2::from(<[f32; 2]>::from(at - self.response.rect.min)) * self.pixels_per_point
    }

    fn point(&self, pixel: Vec2) -> Pos2 {
        self.response.rect.min + (pixel / self.pixels_per_point).to_array().into()
    }
}

/// The joint, symbol, stroke or shape at `pixel`, and a point of it.
fn target(document: &Document, picture: &Picture, pixel: Vec2) -> Option<(NodePath, Vec3)> {
    let (view, height) = (&picture.view, picture.view.viewport().size.y);
    let miss =
        |point| view.world_to_window(point).map_or(f32::INFINITY, |at| at.distance(pixel) / height);
    // Joints are drawn over everything.
    let joints = picture.joints.iter().filter(|&&(_, point)| miss(point) < JOINT_REACH);
    if let Some(joint) = joints.min_by(|(_, a), (_, b)| miss(*a).total_cmp(&miss(*b))) {
        return Some(joint.clone());
    }
    let symbols = picture.symbols.iter().filter(|&&(_, point)| miss(point) < SYMBOL_REACH).cloned();
    let is_stroke = |path: &NodePath| document.world.get::<Strokes>(path.node()).is_some();
    let stroke = document.index().pick_near_pixel(view, pixel, STROKE_REACH * height, is_stroke);
    let stroke = stroke.ok().flatten().map(|hit| (hit.path, hit.point));
    let shape = seen_at(document, view, pixel).map(|hit| (hit.path, hit.point));
    let depth = |point: Vec3| point.dot(view.transform().forward());
    symbols.chain(stroke).chain(shape).min_by(|(_, a), (_, b)| depth(*a).total_cmp(&depth(*b)))
}

/// All that reaches into a rectangle, hidden behind other things or not. While the skeleton is
/// shown, joints take the place of shapes.
fn within(document: &Document, picture: &Picture, corners: [Vec2; 2]) -> Result<Vec<NodePath>> {
    let (min, max) = (corners[0].min(corners[1]), corners[0].max(corners[1]));
    let inside = |marks: &[(NodePath, Vec3)]| {
        let is_inside =
            |point| picture.view.world_to_window(point).is_some_and(|at| at.clamp(min, max) == at);
        marks
            .iter()
            .filter(|&&(_, point)| is_inside(point))
            .map(|(path, _)| path.clone())
            .collect::<Vec<_>>()
    };
    let joints = inside(&picture.joints);
    if !joints.is_empty() {
        return Ok(joints);
    }
    let shapes =
        document.index().in_rectangle(&picture.view, corners, Coverage::Touching, |_| true)?;
    Ok([inside(&picture.symbols), shapes].concat())
}

fn gesture(
    input: &InputState,
    tools: Tools,
    document: &Document,
    picture: &Picture,
    pixel: Vec2,
) -> Gesture {
    let is_down = |button| input.pointer.button_down(button);
    let grip = Handles::of(document, picture, tools).and_then(|handles| handles.grip_at(pixel));
    let top = document
        .selected
        .movers
        .last()
        .and_then(|top| document.world.occurrence_transform(top).ok());
    match (grip, top) {
        _ if is_down(PointerButton::Secondary) => Gesture::LookAround,
        _ if is_down(PointerButton::Middle) || input.modifiers.command => Gesture::Pan,
        _ if tools.chosen == Tool::Rectangle => Gesture::Rectangle(pixel),
        (_, Some(top)) if input.modifiers.shift => Gesture::Turn(top.translation()),
        (Some(grip), _) => Gesture::Handle(Box::new(grip)),
        _ => match target(document, picture, pixel) {
            Some((held, point)) if picture.highlight.covers(&held) => Gesture::Move(point),
            _ => Gesture::Orbit,
        },
    }
}

impl Pointer {
    /// Paints the handles, or the rectangle that is being spanned.
    pub fn paint(&self, painter: &Painter, place: &Place, picture: &Picture, document: &Document) {
        if let Some((Gesture::Rectangle(from), to)) = self.drag {
            let rectangle = Rect::from_two_pos(place.point(from), place.point(to));
            painter.rect(
                rectangle,
                0.0,
                Color32::from_white_alpha(12),
                (1.0, Color32::WHITE),
                StrokeKind::Inside,
            );
        }
        if let Some(handles) = Handles::of(document, picture, place.tools) {
            let grip = match &self.drag {
                Some((Gesture::Handle(grip), _)) => Some(**grip),
                Some(_) => None,
                None => place.response.hover_pos().and_then(|at| handles.grip_at(place.pixel(at))),
            };
            handles.paint(painter, grip.map(|grip| grip.axis), |pixel| place.point(pixel));
        }
    }

    pub fn heed(
        &mut self,
        place: &Place,
        picture: &Picture,
        document: &mut Document,
        eye: &mut Eye,
        seconds: f32,
    ) -> Result<()> {
        let (response, pixel) = (place.response, |at| place.pixel(at));
        let input = response.ctx.input(InputState::clone);
        let (view, pivot) = (&picture.view, eye.pivot(document, &picture.view));
        let at = response.interact_pointer_pos().map(pixel);
        if let Some(at) = at.filter(|_| response.clicked()) {
            document
                .click(target(document, picture, at).map(|(path, _)| path), input.modifiers.shift);
        }
        if let Some(start) =
            input.pointer.press_origin().filter(|_| response.drag_started()).map(pixel)
        {
            self.drag = Some((gesture(&input, place.tools, document, picture, start), start));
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
                Gesture::Rectangle(start) if response.drag_stopped() => {
                    document
                        .select(within(document, picture, [*start, to])?, input.modifiers.shift);
                }
                Gesture::Rectangle(_) => {}
                _ if from == to => {}
                Gesture::Handle(grip) => grip.drag(document, from, to)?,
                Gesture::Move(held) => {
                    let offset = manipulate::drag(view, *held, from, to);
                    document
                        .move_selection(|world, top| world.translate_occurrence(top, offset))?;
                    *held += offset;
                }
                Gesture::Turn(center) => {
                    let radius = TRACKBALL * view.viewport().size.y;
                    let rotation = manipulate::trackball(view, *center, radius, from, to);
                    document.move_selection(|world, top| turn(world, top, *center, rotation))?;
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
