//! A shape in the world, as convex pieces: one solid, or the triangles of a mesh.

use glam::{DAffine3, DMat4, DVec3, DVec4};

use super::{Convex, Extent, Gap, Planes, Solid, gap, planes_around};
use crate::cast::tree_of;
use crate::spatial::{Below, Boxes, Chosen, PointDistance};
use crate::{Mesh, Shape};

#[derive(Clone, Copy)]
pub(crate) enum Body<'a> {
    Solid(Solid),
    Mesh { mesh: &'a Mesh, pose: DAffine3, hull: Solid },
}

impl<'a> Body<'a> {
    /// `None` if the pose is not finite.
    #[inline]
    pub fn new((shape, pose): (&'a Shape, DAffine3)) -> Option<Self> {
        let hull = Solid::around(shape, &pose);
        hull.inner().is_finite().then_some(match shape {
            Shape::Mesh(mesh) => Self::Mesh { mesh, pose, hull },
            _ => Self::Solid(hull),
        })
    }

    /// A solid that holds it.
    #[inline]
    pub fn hull(&self) -> &Solid {
        let (Self::Solid(hull) | Self::Mesh { hull, .. }) = self;
        hull
    }

    /// Whether `test` holds for a piece. It is spared most triangles that lie outside `planes`.
    pub fn any_piece(&self, planes: &Planes, mut test: impl FnMut(&dyn Convex) -> bool) -> bool {
        match self {
            Self::Solid(solid) => test(solid),
            Self::Mesh { .. } => self.any_triangle(planes, |triangle| test(&triangle)),
        }
    }

    /// Like [`any_piece`](Self::any_piece), for a mesh alone.
    pub fn any_triangle(&self, planes: &Planes, mut test: impl FnMut([DVec3; 3]) -> bool) -> bool {
        let Self::Mesh { mesh, pose, .. } = self else { return false };
        let to_mesh = DMat4::from(*pose).transpose();
        let farthest = mesh.bounds().min.abs().max(mesh.bounds().max.abs()).as_dvec3().extend(1.0);
        let planes = planes.map(|plane| {
            // The boxes are tested in single precision, and must not be lost to its rounding.
            let plane = to_mesh * plane;
            (plane + DVec4::W * plane.abs().dot(farthest) * 1e-6).as_vec4()
        });
        let mut is_found = false;
        search(
            mesh,
            pose,
            |boxes| boxes.within(&planes),
            |triangle| {
                is_found = test(triangle);
                if is_found { f32::NEG_INFINITY } else { f32::INFINITY }
            },
        );
        is_found
    }

    /// Whether it has a point in common with `other`, which lies within `extent`.
    pub fn touches(&self, other: &Body, extent: Extent) -> bool {
        self.any_piece(&planes_around(extent), |piece| match other {
            Body::Solid(solid) => gap(piece, solid, 0.0).is_some(),
            Body::Mesh { .. } => other.any_triangle(&planes_around(piece.extent()), |triangle| {
                gap(piece, &triangle, 0.0).is_some()
            }),
        })
    }

    /// Whether all of it lies within each plane.
    #[inline]
    pub fn is_within(&self, planes: &Planes) -> bool {
        planes.iter().all(|&plane| {
            self.hull().is_within(plane)
                || matches!(self, Self::Mesh { .. })
                    && !self.any_triangle(&[-plane; 6], |triangle| !triangle.is_within(plane))
        })
    }

    /// Its nearest point to `point`, if that is within `max_distance`.
    #[inline]
    pub fn nearest(&self, point: DVec3, mut max_distance: f64) -> Option<Gap> {
        let Self::Mesh { mesh, pose, .. } = self else {
            return self.hull().nearest(point, max_distance);
        };
        let (measure, mut nearest) = (PointDistance::new(point, pose), None);
        let most = measure.rank_at(max_distance);
        search(
            mesh,
            pose,
            |boxes| measure.choose(boxes, most),
            |triangle| {
                if let Some(gap) = gap(&triangle, &[point], max_distance)
                    && nearest.is_none_or(|_| gap.distance < max_distance)
                {
                    (max_distance, nearest) = (gap.distance, Some(gap));
                }
                measure.rank_at(max_distance)
            },
        );
        nearest
    }
}

/// Hands `meet` the triangles in the boxes that are chosen. It returns the highest rank still wanted.
fn search(
    mesh: &Mesh,
    pose: &DAffine3,
    choose: impl Fn(&Boxes) -> Chosen,
    mut meet: impl FnMut([DVec3; 3]) -> f32,
) {
    let (tree, mut most) = (tree_of(mesh), f32::INFINITY);
    let mut waiting = Vec::with_capacity(64);
    waiting.extend(tree.top().map(|top| (Below::Branch(top), 0.0)));
    while let Some((next, rank)) = waiting.pop() {
        match next {
            _ if rank > most => {}
            Below::Branch(branch) => {
                choose(tree.boxes(branch)).push_onto(&mut waiting, |lane| tree.below(branch, lane))
            }
            Below::Entry(triangle) => {
                most = meet(mesh.corners(triangle).map(|it| pose.transform_point3(it.into())));
            }
        }
    }
}
