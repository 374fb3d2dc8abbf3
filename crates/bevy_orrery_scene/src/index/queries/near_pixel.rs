//! Finds what a view shows at or near a pixel.

use bevy_orrery_transform::Ray;
use glam::{DVec3, Vec2};

use crate::cast::{HitLimits, cast};
use crate::contact::{Beam, Body, Projected};
use crate::index::{RayCast, SceneIndex};
use crate::query::PixelHit;
use crate::{NodePath, SceneError, View};

/// An occurrence, where it was seen, and which of its points or lines that is.
type Candidate = (NodePath, Projected, Option<u32>);

impl SceneIndex {
    /// What `view` shows within `radius` pixels of a window pixel.
    ///
    /// The point or line nearest to the pixel wins, of those that no shape hides. Else the shape at
    /// the pixel does, unless one that it narrowly misses is clearly in front.
    pub fn pick_near_pixel(
        &self,
        view: &View,
        window_pixel: Vec2,
        radius: f32,
        filter: impl Fn(&NodePath) -> bool,
    ) -> Result<Option<PixelHit>, SceneError> {
        SceneError::unless_finite(window_pixel.is_finite(), "pixel")?;
        SceneError::unless_radius(radius)?;
        let view = &self.drawn_view(view);
        if !view.viewport().contains(window_pixel) {
            return Ok(None);
        }
        let beam = Beam::circle(view, window_pixel, radius);
        let pointer = Pointer { index: self, view, beam, radius: radius.into(), filter: &filter };
        let best = match pointer.stroke()? {
            Some(stroke) => Some(stroke),
            None => pointer.shape(view.window_to_ray(window_pixel))?,
        };
        Ok(best.map(|(path, Projected { point, pixels, .. }, stroke)| {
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

    /// The point or line that is nearest to the pointer, of those that no shape hides.
    fn stroke(&self) -> Result<Option<Candidate>, SceneError> {
        let (mut paths, mut seen) = (Vec::new(), Vec::new());
        if !self.index.has_strokes {
            return Ok(None);
        }
        self.index.cull::<false>(&self.beam.planes(), Some(self.view), |found| {
            if let Some(strokes) = found.strokes()
                && let Some(path) = Some(found.path()).filter(self.filter)
            {
                let sighting = |(at, line)| Some((self.beam.project_line(line)?, paths.len(), at));
                seen.extend((0..).zip(found.lines(&strokes)).filter_map(sighting));
                paths.push(path);
            }
        })?;
        // Within one pixel, the foremost is what the user sees.
        seen.sort_by(|(a, ..), (b, ..)| {
            let by_pixels = a.pixels.round().total_cmp(&b.pixels.round());
            by_pixels.then(a.depth.total_cmp(&b.depth))
        });
        for (sighting @ Projected { point, depth, .. }, owner, at) in seen {
            let origin = self.beam.origin_of(point);
            let slabs = self.cast(Ray::new(origin.as_vec3(), (point - origin).as_vec3()));
            let far = origin.distance(point) - self.margin(depth);
            if self.index.cast(slabs.with_far(far as f32))?.is_none() {
                return Ok(Some((paths.swap_remove(owner), sighting, Some(at))));
            }
        }
        Ok(None)
    }

    /// The shape that `ray` hits, or a nearer one whose outline is within the circle.
    fn shape(&self, ray: Ray) -> Result<Option<Candidate>, SceneError> {
        let far = self.view.lens().depths().1.map_or(f64::INFINITY, f64::from);
        let hit = self.index.cast(self.cast(ray))?;
        let hit =
            hit.map(|hit| (Projected { pixels: 0.0, ..self.beam.project(hit.point.into()) }, hit));
        let hit = hit.filter(|(seen, _)| seen.depth <= far);
        let beam = match &hit {
            Some((seen, _)) => self.beam.up_to(seen.depth - self.margin(seen.depth)),
            None => self.beam,
        };
        // On a slope the next tile is nearer too, but does not rise from the face that was hit.
        let rises = |other: &Projected| {
            hit.as_ref().is_none_or(|(seen, hit)| {
                let up = hit.normal * -hit.normal.dot(ray.direction).signum();
                (other.point - seen.point).dot(up.into()) > self.beam.pixel_at(seen.depth)
            })
        };
        let exact = Ray::<DVec3>::new(ray.origin.into(), ray.direction.into());
        let all = HitLimits { near: 0.0, far: f64::INFINITY, back_faces: true };
        let mut best: Option<Candidate> = None;
        self.index.cull::<false>(&beam.planes(), Some(self.view), |found| {
            if let Some(path) = Some(found.path()).filter(self.filter)
                && let Some((shape, pose)) = found.shape()
                && cast(shape, &pose, &exact, all).is_none()
                && let Some(seen) = Body::new((shape, pose)).and_then(|it| outline(&beam, &it))
                && rises(&seen)
                && best.as_ref().is_none_or(|(_, old, _)| seen.depth < old.depth)
            {
                best = Some((path, seen, None));
            }
        })?;
        Ok(best.or(hit.map(|(seen, hit)| (hit.path, seen, None))))
    }
}

/// Where a body that the middle of `beam` misses comes nearest to it on screen.
fn outline(beam: &Beam, body: &Body) -> Option<Projected> {
    if let Body::Solid(solid) = body {
        return beam.outline_of(solid);
    }
    let mut nearest: Option<Projected> = None;
    body.any_triangle(&beam.planes(), |[a, b, c]| {
        let edges = [[a, b], [b, c], [c, a]].into_iter().filter_map(|it| beam.project_line(it));
        nearest = edges.chain(nearest).min_by(|a, b| a.pixels.total_cmp(&b.pixels));
        false
    });
    nearest
}
