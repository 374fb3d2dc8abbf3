//! Finds what a ray hits.

use std::collections::HashSet;

use bevy_orrery_transform::Ray;
use glam::{DAffine3, DVec3, Vec2, Vec3};

use crate::cast::{Contact, HitLimits, cast, ray_within};
use crate::error::Budget;
use crate::index::search::Visitor;
use crate::index::search::found::Found;
use crate::index::{RayCast, SCENE, SceneIndex, ScopeId};
use crate::spatial::{Boxes, Chosen, SlabRay};
use crate::{Aabb, MAX_SEARCHED, NodePath, SceneError, View};

/// Where a ray first meets one occurrence of a shape. All is in the world.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The occurrence.
    pub path: NodePath,
    /// From the ray's origin, whatever the length of its direction.
    pub distance: f32,
    /// Where it is.
    pub point: Vec3,
    /// The unit normal of the face, out of its front, under a mirror too. It points away from the
    /// ray's origin if the back was hit.
    pub normal: Vec3,
    /// The position among a mesh's triangles. The simple shapes have none.
    pub triangle: Option<u32>,
}

impl SceneIndex {
    /// The nearest hit of a ray in the world. A ray with no direction hits nothing.
    pub fn pick(&self, ray: Ray) -> Result<Option<Hit>, SceneError> {
        self.cast(RayCast::new(ray))
    }

    /// The nearest hit among the occurrences that `filter` accepts.
    pub fn pick_where(
        &self,
        ray: Ray,
        filter: impl Fn(&NodePath) -> bool,
    ) -> Result<Option<Hit>, SceneError> {
        self.cast(RayCast::new(ray).with_filter(&filter))
    }

    /// A hit for each occurrence that the ray meets, nearest first.
    pub fn pick_all(&self, ray: Ray) -> Result<Vec<Hit>, SceneError> {
        self.cast_all(RayCast::new(ray))
    }

    /// Like [`pick_all`](Self::pick_all), among the occurrences that `filter` accepts.
    pub fn pick_all_where(
        &self,
        ray: Ray,
        filter: impl Fn(&NodePath) -> bool,
    ) -> Result<Vec<Hit>, SceneError> {
        self.cast_all(RayCast::new(ray).with_filter(&filter))
    }

    /// What `view` shows at a window pixel. The distance counts from its near plane.
    pub fn pick_pixel(&self, view: &View, window_pixel: Vec2) -> Result<Option<Hit>, SceneError> {
        let view = &self.drawn_view(view);
        if !view.viewport().contains(window_pixel) {
            return Ok(None);
        }
        let (eye, far) = (view.transform(), view.lens().depths().1.unwrap_or(f32::INFINITY));
        let hit = self.cast(RayCast::new(view.window_to_ray(window_pixel)).with_view(view))?;
        Ok(hit.filter(|hit| (hit.point - eye.translation).dot(eye.forward()) <= far))
    }

    /// Like [`pick`](Self::pick), with the limits and the filter of `cast`.
    pub fn cast(&self, cast: RayCast) -> Result<Option<Hit>, SceneError> {
        Ok(self.hits(cast, false)?.pop())
    }

    /// Like [`pick_all`](Self::pick_all), with the limits and the filter of `cast`.
    pub fn cast_all(&self, cast: RayCast) -> Result<Vec<Hit>, SceneError> {
        self.hits(cast, true)
    }

    fn hits(&self, cast: RayCast, wants_all: bool) -> Result<Vec<Hit>, SceneError> {
        let RayCast { ray, near, far, back_faces, filter, view } = cast;
        let direction = ray.direction.as_dvec3().try_normalize();
        let Some(direction) = direction.filter(|_| ray.origin.is_finite() && near <= far) else {
            return Ok(Vec::new());
        };
        let mut pick = Pick {
            ray: Ray::new(ray.origin.into(), direction),
            limits: HitLimits { near: near.max(0.0).into(), far: far.into(), back_faces },
            wants_all,
            filter,
            hits: Vec::new(),
            entered: HashSet::new(),
            budget: Budget::new(MAX_SEARCHED),
        };
        self.search(&mut pick, view)?;
        pick.hits.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(pick.hits.into_iter().map(|(_, hit)| hit).collect())
    }
}

struct Pick<'a> {
    /// Of unit length.
    ray: Ray<DVec3>,
    /// Unless all hits are wanted, each brings the far limit in.
    limits: HitLimits,
    wants_all: bool,
    filter: Option<&'a dyn Fn(&NodePath) -> bool>,
    /// Each with its distance before rounding, so that all picks agree on which is nearer.
    hits: Vec<(f64, Hit)>,
    /// The scopes that were searched, each with the bits of its pose.
    entered: HashSet<(ScopeId, [u64; 12])>,
    budget: Budget,
}

impl Visitor for Pick<'_> {
    const RANKED: bool = true;

    /// A flattened scope has no ray of its own, so all its items are tried.
    type Probe = Option<SlabRay>;

    fn probe(
        &mut self,
        scope: ScopeId,
        bounds: &Aabb,
        world_from_scope: &DAffine3,
    ) -> Result<Option<Self::Probe>, SceneError> {
        if scope != SCENE {
            // An occurrence that coincides with an earlier one has no nearer hit, unless paths matter.
            let place = (scope, world_from_scope.to_cols_array().map(f64::to_bits));
            if !self.wants_all && self.filter.is_none() && !self.entered.insert(place) {
                return Ok(None);
            }
            self.budget.spend()?;
        }
        let ray = ray_within(&self.ray, world_from_scope);
        Ok(Some(ray.map(|ray| SlabRay::new(&ray, self.limits.near, bounds))))
    }

    #[inline]
    fn choose(&self, slabs: &Self::Probe, boxes: &Boxes) -> Chosen {
        slabs.as_ref().map_or_else(|| boxes.all(), |slabs| slabs.choose(boxes))
    }

    #[inline]
    fn is_wanted(&self, slabs: &Self::Probe, rank: f32) -> bool {
        slabs.as_ref().map_or(0.0, |slabs| slabs.distance(rank)) <= self.limits.far
    }

    fn meet(&mut self, found: Found<Self::Probe>) -> Result<(), SceneError> {
        let contact = found.shape().and_then(|(it, pose)| cast(it, &pose, &self.ray, self.limits));
        let Some(Contact { distance, normal, triangle }) = contact else { return Ok(()) };
        let path = found.path();
        if self.filter.is_none_or(|filter| filter(&path)) {
            if !self.wants_all {
                self.limits.far = distance.next_down();
                self.hits.clear();
            }
            let point = (self.ray.origin + self.ray.direction * distance).as_vec3();
            let hit = Hit { path, distance: distance.abs() as f32, point, normal, triangle };
            self.hits.push((distance, hit));
        }
        Ok(())
    }
}
