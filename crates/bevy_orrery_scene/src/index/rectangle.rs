//! Finds what a view shows in a rectangle.

use glam::Vec2;

use super::SceneIndex;
use crate::contact::{Beam, Body, Convex, Planes};
use crate::query::{Coverage, QueryError};
use crate::{NodePath, View, Viewport};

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
    ) -> Result<Vec<NodePath>, QueryError> {
        QueryError::unless_finite(a.is_finite() && b.is_finite(), "rectangle")?;
        let Viewport { position, size } = view.viewport();
        let [min, max] = [a.min(b).max(position), a.max(b).min(position + size)];
        if min.cmpgt(max).any() {
            return Ok(Vec::new());
        }
        let beam = Beam::rectangle(view, [min, max]);
        let planes = beam.planes();
        // A node with strokes comes with those, so that it comes once.
        let mut paths = self.select::<true>(&planes, Some(view), &filter, |found| {
            found.item.strokes().is_none()
                && found.body().is_some_and(|body| covers(coverage, &beam, &planes, &body))
        })?;
        self.each_with_strokes(&planes, view, |found| {
            let path = found.path();
            if !filter(&path) {
                return;
            }
            let shape = found.body().map(|body| covers(coverage, &beam, &planes, &body));
            let strokes = found.strokes().map(|strokes| {
                let mut lines =
                    found.probe().reaches(&strokes.bounds).then(|| found.lines(&strokes));
                lines.as_mut().is_some_and(|lines| match coverage {
                    Coverage::Touching => lines.any(|line| touches(&beam, &planes, &line)),
                    Coverage::Enclosed => {
                        lines.all(|line| planes.iter().all(|&it| line.is_within(it)))
                    }
                })
            });
            let both = |a, b| if coverage == Coverage::Enclosed { a && b } else { a || b };
            if shape.into_iter().chain(strokes).reduce(both) == Some(true) {
                paths.push(path);
            }
        })?;
        Ok(paths)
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
