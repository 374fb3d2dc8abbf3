//! Finds the shapes that overlap a box, a sphere or another shape.

use bevy_orrery_transform::GlobalTransform;
use glam::{DVec3, Vec3};

use crate::contact::{Body, Convex, Extent, Solid, planes_around};
use crate::index::SceneIndex;
use crate::index::search::found::Found;
use crate::{Aabb, NodePath, SceneError, Shape};

impl SceneIndex {
    /// The shapes that have a point in common with a box of the world, in no set order.
    ///
    /// The simple shapes are solid, and a mesh is its triangles alone: what lies wholly inside a
    /// closed one does not touch it.
    pub fn overlapping_box(
        &self,
        bounds: Aabb,
        filter: impl Fn(&NodePath) -> bool,
    ) -> Result<Vec<NodePath>, SceneError> {
        SceneError::unless_finite(bounds.min.is_finite() && bounds.max.is_finite(), "box")?;
        if bounds.min.cmpgt(bounds.max).any() {
            return Err(SceneError::Negative("size"));
        }
        let [min, max] = [bounds.min, bounds.max].map(DVec3::from);
        self.overlapping::<true>([min, max], filter, |body| {
            // Only the part near the body counts, so that a vast box costs no precision.
            let [from, to] = body.hull().extent();
            let near = [from - (to - from), to + (to - from)].map(|corner| corner.clamp(min, max));
            body.touches(&Body::Solid(Solid::cuboid(near)), near)
        })
    }

    /// Like [`overlapping_box`](Self::overlapping_box), for a solid sphere.
    pub fn overlapping_sphere(
        &self,
        center: Vec3,
        radius: f32,
        filter: impl Fn(&NodePath) -> bool,
    ) -> Result<Vec<NodePath>, SceneError> {
        SceneError::unless_finite(center.is_finite(), "centre")?;
        SceneError::unless_radius(radius)?;
        let (center, radius) = (center.as_dvec3(), f64::from(radius));
        let extent = [center - radius, center + radius];
        self.overlapping::<false>(extent, filter, |body| body.nearest(center, radius).is_some())
    }

    /// Like [`overlapping_box`](Self::overlapping_box), for any shape at a pose in the world.
    pub fn overlapping_shape(
        &self,
        shape: &Shape,
        pose: &GlobalTransform,
        filter: impl Fn(&NodePath) -> bool,
    ) -> Result<Vec<NodePath>, SceneError> {
        SceneError::unless_finite(shape.bounds().max.is_finite(), "shape")?;
        let other = Body::new((shape, pose.affine().as_daffine3()));
        let other = other.ok_or(SceneError::NotFinite("pose"))?;
        let extent = other.hull().extent();
        self.overlapping::<false>(extent, filter, |body| body.touches(&other, extent))
    }

    /// The volume lies within `extent`, and may be all of it.
    fn overlapping<const FILLS: bool>(
        &self,
        extent: Extent,
        filter: impl Fn(&NodePath) -> bool,
        touches: impl Fn(&Body) -> bool,
    ) -> Result<Vec<NodePath>, SceneError> {
        let test = |found: &Found<_>| found.body().is_some_and(|body| touches(&body));
        self.select::<FILLS>(&planes_around(extent), None, filter, test)
    }
}
