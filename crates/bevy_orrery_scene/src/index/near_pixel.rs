//! Finds what a view shows at or near a pixel.

use bevy_orrery_transform::Ray;
use glam::{DVec3, Vec2};

use super::{RayCast, SceneIndex};
use crate::cast::{Wanted, cast};
use crate::contact::{Beam, Body, Sighting};
use crate::query::{PixelHit, QueryError};
use crate::{NodePath, SceneError, View};

/// An occurrence, where it was seen, and which of its points or lines that is.
type Candidate = (NodePath, Sighting, Option<u32>);

impl SceneIndex {
    /// What `view` shows within `radius` pixels of a window pixel.
    ///
    /// The foremost point or line wins, unless a shape hides it. Else the shape at the pixel does,
    /// unless one that it narrowly misses is clearly in front.
    pub fn pick_near_pixel(
        &self,
        view: &View,
        window_pixel: Vec2,
        radius: f32,
        filter: impl Fn(&NodePath) -> bool,
    ) -> Result<Option<PixelHit>, QueryError> {
        QueryError::unless_finite(window_pixel.is_finite(), "pixel")?;
        QueryError::unless_radius(radius)?;
        if !view.viewport().contains(window_pixel) {
            return Ok(None);
        }
        let beam = Beam::circle(view, window_pixel, radius);
        let pointer = Pointer { index: self, view, beam, radius: radius.into(), filter: &filter };
        let best = match pointer.stroke()? {
            Some(stroke) => Some(stroke),
            None => pointer.shape(view.window_to_ray(window_pixel))?,
        };
        Ok(best.map(|(path, Sighting { point, pixels, .. }, stroke)| {
            let distance = beam.origin_of(point).distance(point) as f32;
            PixelHit { path, point: point.as_vec3(), distance, pixels: pixels as f32, stroke }
        }))
    }
}

struct Pointer<'a> {
    index: &'a SceneIndex,
    view: &'a View,
    beam: Beam,
    radius: f64,
    filter: &'a dyn Fn(&NodePath) -> bool,
}

impl Pointer<'_> {
    fn cast(&self, ray: Ray) -> RayCast<'_> {
        RayCast::new(ray).with_view(self.view).with_filter(self.filter)
    }

    /// By how much one thing must be in front of another at this depth, to count as that.
    fn margin(&self, depth: f64) -> f64 {
        self.beam.pixel_at(depth) * self.radius.max(1.0)
    }

    fn keep_foremost(&self, best: &mut Option<Candidate>, new: Candidate) {
        if best.as_ref().is_none_or(|old| new.1.depth < old.1.depth) && (self.filter)(&new.0) {
            *best = Some(new);
        }
    }

    /// The foremost point or line, unless it is hidden.
    fn stroke(&self) -> Result<Option<Candidate>, SceneError> {
        let mut best = None;
        self.index.cull::<true>(&self.beam.planes(), Some(self.view), |found| {
            let strokes = found.strokes().filter(|it| found.probe().reaches(&it.bounds));
            let lines = strokes.iter().flat_map(|strokes| (0..).zip(found.lines(strokes)));
            let seen = lines.filter_map(|(at, line)| Some((at, self.beam.sighting_of(line)?)));
            if let Some((at, seen)) = seen.min_by(|a, b| a.1.depth.total_cmp(&b.1.depth)) {
                self.keep_foremost(&mut best, (found.path(), seen, Some(at)));
            }
        })?;
        let Some((_, Sighting { point, depth, .. }, _)) = best else { return Ok(None) };
        let origin = self.beam.origin_of(point);
        let sight = self.cast(Ray::new(origin.as_vec3(), (point - origin).as_vec3()));
        let cover = self
            .index
            .cast(sight.with_far((origin.distance(point) - self.margin(depth)) as f32))?;
        Ok(best.filter(|_| cover.is_none()))
    }

    /// The shape that `ray` hits, or a nearer one whose outline is within the circle.
    fn shape(&self, ray: Ray) -> Result<Option<Candidate>, SceneError> {
        let far = self.view.lens().depths().1.map_or(f64::INFINITY, f64::from);
        let hit = self.index.cast(self.cast(ray))?;
        let hit = hit.map(|hit| {
            (hit.path, Sighting { pixels: 0.0, ..self.beam.sighting(hit.point.into()) }, None)
        });
        let hit = hit.filter(|(_, seen, _)| seen.depth <= far);
        let beam = match &hit {
            Some((_, seen, _)) => self.beam.up_to(seen.depth - self.margin(seen.depth)),
            None => self.beam,
        };
        let ray = Ray::<DVec3>::new(ray.origin.into(), ray.direction.into());
        let all = Wanted { near: 0.0, far: f64::INFINITY, back_faces: true };
        let (planes, mut best) = (beam.planes(), None);
        self.index.cull::<false>(&planes, Some(self.view), |found| {
            let missed =
                found.shape().filter(|(shape, pose)| cast(shape, pose, &ray, all).is_none());
            let Some(body) = missed.and_then(Body::new) else { return };
            if let Some(seen) = outline(&beam, &body) {
                self.keep_foremost(&mut best, (found.path(), seen, None));
            }
        })?;
        Ok(best.or(hit))
    }
}

/// Where a body that the middle of `beam` misses comes nearest to it on screen.
fn outline(beam: &Beam, body: &Body) -> Option<Sighting> {
    if let Body::Solid(solid) = body {
        return beam.outline_of(solid);
    }
    let mut nearest: Option<Sighting> = None;
    body.any_triangle(&beam.planes(), |[a, b, c]| {
        let edges = [[a, b], [b, c], [c, a]].into_iter().filter_map(|it| beam.sighting_of(it));
        nearest = edges.chain(nearest).min_by(|a, b| a.pixels.total_cmp(&b.pixels));
        false
    });
    nearest
}
