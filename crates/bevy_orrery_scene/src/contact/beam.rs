//! The part of space that a view shows in a rectangle or a circle of pixels.

use glam::{DMat3, DVec2, DVec3, Vec2};

use super::{Convex, Planes, Solid, gap};
use crate::View;

/// Halvings of the radius in the search for a solid's outline. They end far below a pixel.
const HALVINGS: usize = 20;

/// Its own pixels count from the middle of the viewport, with Y up.
#[derive(Clone, Copy)]
pub(crate) struct Beam {
    eye: DVec3,
    /// Right, up and ahead.
    axes: DMat3,
    /// How long a pixel is at the eye, and how much longer with each unit of depth.
    pixel: [f64; 2],
    /// The far one may be infinite.
    depths: [f64; 2],
    center: DVec2,
    half: DVec2,
    is_round: bool,
}

/// A point within a [`Beam`].
#[derive(Clone, Copy)]
pub(crate) struct Projected {
    pub point: DVec3,
    pub depth: f64,
    /// From the middle of the beam.
    pub pixels: f64,
}

impl Beam {
    /// Between two window pixels.
    pub fn rectangle(view: &View, [min, max]: [Vec2; 2]) -> Self {
        let (viewport, (near, far)) = (view.viewport(), view.lens().depths());
        let middle = viewport.position.as_dvec2() + viewport.size.as_dvec2() / 2.0;
        let rotation = DMat3::from_quat(view.pose.rotation.as_dquat().normalize());
        let [min, max] = [min, max].map(DVec2::from);
        Self {
            eye: view.pose.translation.into(),
            axes: rotation.mul_diagonal_scale(DVec3::new(1.0, 1.0, -1.0)),
            pixel: view.pixel_growth(),
            depths: [near, far.unwrap_or(f32::INFINITY)].map(f64::from),
            center: ((min + max) / 2.0 - middle) * DVec2::new(1.0, -1.0),
            half: (max - min) / 2.0,
            is_round: false,
        }
    }

    pub fn circle(view: &View, window_pixel: Vec2, radius: f32) -> Self {
        let half = DVec2::splat(radius.into());
        Self { half, is_round: true, ..Self::rectangle(view, [window_pixel; 2]) }
    }

    /// The part of it that is no deeper than this.
    pub fn up_to(&self, depth: f64) -> Self {
        Self { depths: [self.depths[0], self.depths[1].min(depth)], ..*self }
    }

    pub fn pixel_at(&self, depth: f64) -> f64 {
        self.pixel[0] + self.pixel[1] * depth
    }

    fn point(&self, pixel: DVec2, depth: f64) -> DVec3 {
        self.eye + self.axes * (pixel * self.pixel_at(depth)).extend(depth)
    }

    /// `point` in the space of the axes.
    fn seen(&self, point: DVec3) -> DVec3 {
        self.axes.mul_transpose_vec3(point - self.eye)
    }

    /// Where the line of sight to `point` leaves the near plane.
    pub fn origin_of(&self, point: DVec3) -> DVec3 {
        let seen = self.seen(point);
        self.point(seen.truncate() / self.pixel_at(seen.z), self.depths[0])
    }

    pub fn project(&self, point: DVec3) -> Projected {
        let seen = self.seen(point);
        let pixels = (seen.truncate() / self.pixel_at(seen.z)).distance(self.center);
        Projected { point, depth: seen.z, pixels }
    }

    /// Its sides. Those of a round one are the square's around it.
    pub fn planes(&self) -> Planes {
        let ([base, growth], [near, far]) = (self.pixel, self.depths);
        let side = |axis: usize, sign: f64| {
            let edge = self.center[axis] * sign - self.half[axis];
            (self.axes.col(axis) * sign - self.axes.z_axis * edge * growth, -edge * base)
        };
        let ahead = self.axes.z_axis;
        let end = if far.is_finite() { (-ahead, far) } else { (DVec3::ZERO, 1.0) };
        [side(0, 1.0), side(0, -1.0), side(1, 1.0), side(1, -1.0), (ahead, -near), end]
            .map(|(normal, offset)| normal.extend(offset - normal.dot(self.eye)))
    }

    /// A point that it has in common with `piece`, if there is one.
    pub fn meet(&self, piece: &(impl Convex + ?Sized)) -> Option<DVec3> {
        // Only the piece's own depths count, which also gives an endless beam an end.
        let depth = |sign: f64| self.seen(piece.support(self.axes.z_axis * sign)).z;
        let depths = [self.depths[0].max(depth(-1.0)), self.depths[1].min(depth(1.0))];
        (depths[0] <= depths[1])
            .then(|| gap(piece, &Self { depths, ..*self }, 0.0))?
            .map(|it| it.point)
    }

    /// The point of a solid that is nearest to the middle on screen, if that is within the circle.
    pub fn outline_of(&self, solid: &Solid) -> Option<Projected> {
        let (mut point, mut radii) = (self.meet(solid)?, [0.0, self.half.x]);
        for _ in 0..HALVINGS {
            let radius = (radii[0] + radii[1]) / 2.0;
            match (Self { half: DVec2::splat(radius), ..*self }).meet(solid) {
                Some(nearer) => (point, radii[1]) = (nearer, radius),
                None => radii[0] = radius,
            }
        }
        Some(Projected { pixels: radii[1], ..self.project(point) })
    }

    /// The same for a line, whose ends may coincide.
    #[inline]
    pub fn project_line(&self, ends: [DVec3; 2]) -> Option<Projected> {
        let ([a, b], [near, far]) = (ends.map(|end| self.seen(end)), self.depths);
        let (a, b) = if a.z <= b.z { (a, b) } else { (b, a) };
        if b.z < near || a.z > far || near > far {
            return None;
        }
        let cut = |depth: f64| a.lerp(b, (depth - a.z) / (b.z - a.z)).with_z(depth);
        let (a, b) = (if a.z < near { cut(near) } else { a }, if b.z > far { cut(far) } else { b });
        let (size_a, size_b) = (self.pixel_at(a.z), self.pixel_at(b.z));
        let (from, to) = (a.truncate() / size_a - self.center, b.truncate() / size_b - self.center);
        let along = -from.dot(to - from);
        let share = if along > 0.0 { (along / from.distance_squared(to)).min(1.0) } else { 0.0 };
        let pixels = from.lerp(to, share).length();
        (pixels <= self.half.x).then(|| {
            // In perspective, the nearer part of a line takes more of the screen.
            let seen = a.lerp(b, share * size_a / (share * size_a + (1.0 - share) * size_b));
            Projected { point: self.eye + self.axes * seen, depth: seen.z, pixels }
        })
    }
}

/// Both of its depths must be finite.
impl Convex for Beam {
    fn support(&self, direction: DVec3) -> DVec3 {
        let across = self.axes.mul_transpose_vec3(direction).truncate();
        let outward =
            if self.is_round { across.normalize_or_zero() } else { DVec2::ONE.copysign(across) };
        self.depths.map(|it| self.point(self.center + self.half * outward, it)).support(direction)
    }

    fn inner(&self) -> DVec3 {
        self.point(self.center, (self.depths[0] + self.depths[1]) / 2.0)
    }
}
