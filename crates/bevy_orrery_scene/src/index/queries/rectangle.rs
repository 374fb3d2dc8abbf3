//! Finds what a view shows in a rectangle.

use glam::Vec2;

use crate::contact::{Beam, Body, Convex, Planes};
use crate::index::SceneIndex;
use crate::query::Coverage;
use crate::{NodePath, SceneError, View, Viewport};

impl SceneIndex {
    /// The shapes, points and lines that `view` has in the rectangle between two window pixels, in
    /// no set order. Those behind others count too; what is outside the viewport, or beyond the near
    /// or the far plane, does not.
    pub fn in_rectangle(
        &self,
        view: &View,
        [a, b]: [Vec2; 2],
        coverage: Coverage,
        filter: impl Fn(&NodePath) -> bool,
    ) -> Result<Vec<NodePath>, SceneError> {
        SceneError::unless_finite(a.is_finite() && b.is_finite(), "rectangle")?;
        let view = &self.drawn_view(view);
        let Viewport { position, size } = view.viewport();
        let [min, max] = [a.min(b).max(position), a.max(b).min(position + size)];
        if min.cmpgt(max).any() {
            return Ok(Vec::new());
        }
        let beam = Beam::rectangle(view, [min, max]);
        let planes = beam.planes();
        self.select::<true>(&planes, Some(view), filter, |found| {
            let shape = found.body().map(|body| covers(coverage, &beam, &planes, &body));
            let Some(strokes) = found.strokes() else { return shape == Some(true) };
            let mut lines = found.lines(&strokes);
            match coverage {
                Coverage::Touching => {
                    shape == Some(true) || lines.any(|it| touches(&beam, &planes, &it))
                }
                Coverage::Enclosed => {
                    shape != Some(false)
                        && lines.all(|line| planes.iter().all(|&it| line.is_within(it)))
                }
            }
        })
    }
}

#[inline]
fn covers(coverage: Coverage, beam: &Beam, planes: &Planes, body: &Body) -> bool {
    match (coverage, body) {
        (Coverage::Enclosed, _) => body.is_within(planes),
        (Coverage::Touching, Body::Solid(solid)) => touches(beam, planes, solid),
        (Coverage::Touching, _) => {
            planes.iter().all(|&plane| body.hull().is_within(plane))
                || body.any_triangle(planes, |triangle| touches(beam, planes, &triangle))
        }
    }
}

/// The planes alone decide most cases.
#[inline]
fn touches(beam: &Beam, planes: &Planes, piece: &impl Convex) -> bool {
    let (inner, mut parting) = (piece.inner().extend(1.0), 0);
    for &plane in planes.iter().filter(|plane| plane.dot(inner) < 0.0) {
        if !piece.reaches(plane) {
            return false;
        }
        parting += 1;
    }
    parting == 0 || beam.meet(piece).is_some()
}
