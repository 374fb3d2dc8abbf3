//! What a pointer's movement does to a node or a camera, as plain functions.
//!
//! `from` and `to` are window pixels, and all points are in the world. Give the results to
//! [`SceneEdits`](crate::SceneEdits): `translate_occurrence`, `rotate_occurrence` or `set_view`.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Quat, Vec2, Vec3};

use crate::{Aabb, Lens, View};

/// How near to straight up or down a camera may be turned, in radians.
const POLE: f32 = 0.01;
/// How much room [`frame`] leaves around a box.
const MARGIN: f32 = 1.1;
/// A box that is seen end on is framed as if this share of its radius showed.
const LEAST_SHARE: f32 = 0.1;

/// The offset that keeps the point `grabbed` under the pointer, in the plane that faces the camera.
pub fn drag(view: &View, grabbed: Vec3, from: Vec2, to: Vec2) -> Vec3 {
    let pixels = (to - from) * Vec2::new(1.0, -1.0);
    view.pose.rotation * (pixels * view.pixel_size_at(grabbed)).extend(0.0)
}

/// The rotation of a virtual ball around `center`, whose radius is `radius` pixels, when the pointer
/// drags its surface. Outside the ball, the drag turns it more and more about the line of sight.
pub fn trackball(view: &View, center: Vec3, radius: f32, from: Vec2, to: Vec2) -> Quat {
    let viewport = view.viewport();
    let middle = view.world_to_window(center).unwrap_or(viewport.position + viewport.size / 2.0);
    let on_ball = |pixel: Vec2| {
        let flat = (pixel - middle) * Vec2::new(1.0, -1.0) / radius;
        // A sphere that goes over smoothly into a hyperbolic sheet, so that there is no edge.
        let squared = flat.length_squared();
        let height = if squared < 0.5 { (1.0 - squared).sqrt() } else { 0.5 / squared.sqrt() };
        view.pose.rotation * flat.extend(height).normalize_or(Vec3::Z)
    };
    Quat::from_rotation_arc(on_ball(from), on_ball(to))
}

/// Carries the camera around `pivot`, with the world's +Y as up. A drag over the viewport's height
/// is half a turn.
#[must_use]
pub fn orbit(view: &View, pivot: Vec3, from: Vec2, to: Vec2) -> View {
    let mut view = view.detached();
    let turn = turn(&view, (to - from) * PI / view.viewport().size.y);
    view.pose.rotate_around(pivot, turn);
    view
}

/// Slides the camera, so that what is as far ahead as `pivot` follows the pointer.
#[must_use]
pub fn pan(view: &View, pivot: Vec3, from: Vec2, to: Vec2) -> View {
    let mut panned = view.detached();
    panned.pose.translation -= drag(view, pivot, from, to);
    panned
}

/// Makes what is at `pivot` look `zoom` times as large, and keeps it on its pixel. A perspective
/// camera moves; an orthographic one changes its height.
#[must_use]
pub fn dolly(view: &View, pivot: Vec3, zoom: f32) -> View {
    let mut view = view.detached();
    if zoom > 0.0 && zoom.is_finite() {
        let mut step = (pivot - view.pose.translation) * (1.0 - 1.0 / zoom);
        if let Lens::Orthographic { height, .. } = &mut view.lens {
            *height /= zoom;
            step = step.reject_from_normalized(view.pose.forward());
        }
        view.pose.translation += step;
    }
    view
}

/// Turns the camera where it stands, towards the pointer's movement, and then moves it by `step`
/// along its own axes.
#[must_use]
pub fn fly(view: &View, from: Vec2, to: Vec2, step: Vec3) -> View {
    let mut view = view.detached();
    let turn = turn(&view, (to - from) * FRAC_PI_2 / view.viewport().size.y);
    view.pose.rotate(turn);
    view.pose.translation += view.pose.rotation * step;
    view
}

/// Moves the camera, without turning it, so that `bounds` fills the view. The near and far planes
/// move only if they would cut the box.
#[must_use]
pub fn frame(view: &View, bounds: &Aabb) -> View {
    let mut view = view.detached();
    let half = Some(bounds.size() / 2.0).filter(|half| half.length() > 0.0).unwrap_or(Vec3::ONE);
    // How far the box reaches from its middle, along a direction of the camera's space.
    let extent = |along: Vec3| (view.pose.rotation * along).abs().dot(half) * MARGIN;
    let (slope, radius) = (view.half_size(1.0).recip(), half.length() * MARGIN);
    let sides =
        [Vec3::X * slope.x, Vec3::NEG_X * slope.x, Vec3::Y * slope.y, Vec3::NEG_Y * slope.y];
    let widest = |tilt: Vec3| sides.map(|side| extent(side + tilt)).into_iter().fold(0.0, f32::max);
    let (back_off, grow, depth) = (widest(Vec3::Z), widest(Vec3::ZERO), extent(Vec3::Z));
    let distance = match &mut view.lens {
        Lens::Perspective { near, far, .. } => {
            let distance = back_off.max(depth + radius * LEAST_SHARE);
            *near = near.min((distance - depth) / 2.0);
            *far = far.map(|far| far.max(distance + depth));
            distance
        }
        Lens::Orthographic { height, near, far } => {
            *height = (*height * grow).max(radius * LEAST_SHARE);
            let distance = near.max(0.0) + 2.0 * radius;
            *far = far.max(distance + radius);
            distance
        }
    };
    view.pose.translation = bounds.center() + view.pose.back() * distance;
    view
}

/// A turn to the right by `angles.x` and downwards by `angles.y`, which stops short of the poles.
fn turn(view: &View, angles: Vec2) -> Quat {
    let rise = view.pose.forward().y.clamp(-1.0, 1.0).asin();
    let limit = FRAC_PI_2 - POLE;
    let pitch = (-angles.y).clamp((-limit - rise).min(0.0), (limit - rise).max(0.0));
    Quat::from_rotation_y(-angles.x) * Quat::from_axis_angle(view.pose.right(), pitch)
}
