//! Finds what a ray hits.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;

use bevy_ecs::entity::Entity;
use bevy_orrery_transform::Ray;
use glam::{DAffine3, DVec3, Vec2, Vec3};
use parry3d::partitioning::BvhNode;
use smallvec::SmallVec;

use super::cast::LocalRay;
use super::scope::Item;
use super::{SCENE, SceneIndex, ScopeId};
use crate::cast::{self, Contact, cast};
use crate::error::Budget;
use crate::{MAX_SEARCHED, NodePath, SceneError, View};

/// Where a ray first meets one occurrence of a shape, from either side. All is in the world.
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
        Ok(self.search(ray, Wanted::Nearest, None)?.pop())
    }

    /// The nearest hit among the occurrences that `filter` accepts.
    pub fn pick_where(
        &self,
        ray: Ray,
        filter: impl Fn(&NodePath) -> bool,
    ) -> Result<Option<Hit>, SceneError> {
        Ok(self.search(ray, Wanted::Nearest, Some(&filter))?.pop())
    }

    /// A hit for each occurrence that the ray meets, nearest first.
    pub fn pick_all(&self, ray: Ray) -> Result<Vec<Hit>, SceneError> {
        self.pick_all_where(ray, |_| true)
    }

    /// Like [`pick_all`](Self::pick_all), among the occurrences that `filter` accepts.
    pub fn pick_all_where(
        &self,
        ray: Ray,
        filter: impl Fn(&NodePath) -> bool,
    ) -> Result<Vec<Hit>, SceneError> {
        self.search(ray, Wanted::All, Some(&filter))
    }

    /// What `view` shows at a window pixel. The distance counts from its near plane.
    pub fn pick_pixel(&self, view: &View, window_pixel: Vec2) -> Result<Option<Hit>, SceneError> {
        if !view.viewport().contains(window_pixel) {
            return Ok(None);
        }
        let (eye, far) = (view.transform(), view.lens().depths().1.unwrap_or(f32::INFINITY));
        let hit = self.pick(view.window_to_ray(window_pixel))?;
        Ok(hit.filter(|hit| (hit.point - eye.translation).dot(eye.forward()) <= far))
    }

    fn search(
        &self,
        ray: Ray,
        wanted: Wanted,
        filter: Option<&dyn Fn(&NodePath) -> bool>,
    ) -> Result<Vec<Hit>, SceneError> {
        let Some(direction) =
            ray.direction.as_dvec3().try_normalize().filter(|_| ray.origin.is_finite())
        else {
            return Ok(Vec::new());
        };
        let search = Search {
            index: self,
            ray: Ray::new(ray.origin.into(), direction),
            wanted,
            filter,
            reach: Cell::new(f64::INFINITY),
            state: RefCell::new(State {
                uses: Vec::new(),
                hits: Vec::new(),
                entered: HashSet::new(),
                budget: Budget::new(MAX_SEARCHED),
                error: None,
            }),
        };
        search.scope(SCENE, &DAffine3::IDENTITY);
        let State { mut hits, error, .. } = search.state.into_inner();
        hits.sort_by(|a, b| a.0.total_cmp(&b.0));
        error.map_or_else(|| Ok(hits.into_iter().map(|(_, hit)| hit).collect()), Err)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Wanted {
    Nearest,
    All,
}

/// parry's traversal takes `Fn` closures, hence the cells.
struct Search<'a> {
    index: &'a SceneIndex,
    /// Of unit length.
    ray: Ray<DVec3>,
    wanted: Wanted,
    filter: Option<&'a dyn Fn(&NodePath) -> bool>,
    /// Nothing from this distance on is of interest.
    reach: Cell<f64>,
    state: RefCell<State>,
}

struct State {
    uses: Vec<Entity>,
    /// Each with its distance before rounding, so that all picks agree on which is nearer.
    hits: Vec<(f64, Hit)>,
    /// The scopes that were searched, each with the bits of its pose.
    entered: HashSet<(ScopeId, [u64; 12])>,
    budget: Budget,
    error: Option<SceneError>,
}

impl Search<'_> {
    /// Searches the items of a scope, near ones first.
    fn scope(&self, id: ScopeId, pose: &DAffine3) {
        let scope = &self.index.scopes[id];
        let Some(bounds) = scope.bounds else { return };
        let local = LocalRay::new(&self.ray, pose, &bounds);
        // A flattened scope has no ray of its own, so all its items are tried.
        let entry =
            |node: &BvhNode| local.as_ref().map_or(0.0, |it| node.cast_ray(&it.ray, f32::MAX));
        let is_in_reach = |entry: f32| {
            entry < f32::MAX
                && local.as_ref().map_or(0.0, |it| it.outer_distance(entry)) < self.reach.get()
        };
        let cost =
            |node: &BvhNode, _| Some(entry(node)).filter(|&it| is_in_reach(it)).unwrap_or(f32::MAX);
        scope.tree.bvh.find_best::<f32>(f32::MAX, cost, |leaf, _| {
            let items = scope.tree.keys(leaf).map(|key| scope.item(key));
            let entries =
                items.filter_map(|it| Some((entry(&BvhNode::leaf(it.bounds?.to_parry(), 0)), it)));
            let mut met: SmallVec<[_; 4]> =
                entries.filter(|&(entry, _)| is_in_reach(entry)).collect();
            met.sort_by(|a, b| a.0.total_cmp(&b.0));
            // Each hit may shorten the reach.
            for (_, item) in met.into_iter().filter(|&(entry, _)| is_in_reach(entry)) {
                self.item(item, &(*pose * item.pose.as_daffine3()));
            }
            None
        });
    }

    fn item(&self, item: &Item, pose: &DAffine3) {
        let wanted = cast::Wanted { near: 0.0, far: self.reach.get(), back_faces: true };
        let contact = item.shape.as_ref().and_then(|shape| cast(shape, pose, &self.ray, wanted));
        if let Some(contact) = contact.filter(|contact| contact.distance < self.reach.get()) {
            let path = NodePath::new(&self.state.borrow().uses, item.entity);
            if self.filter.is_none_or(|filter| filter(&path)) {
                let mut state = self.state.borrow_mut();
                if self.wanted == Wanted::Nearest {
                    self.reach.set(contact.distance);
                    state.hits.clear();
                }
                let point = (self.ray.origin + self.ray.direction * contact.distance).as_vec3();
                let Contact { distance, normal, triangle } = contact;
                let hit = Hit { path, distance: distance as f32, point, normal, triangle };
                state.hits.push((distance, hit));
            }
        }
        if let Some(target) =
            item.target.map(|id| id as ScopeId).filter(|&id| self.enter(id, item.entity, pose))
        {
            self.scope(target, pose);
            self.state.borrow_mut().uses.pop();
        }
    }

    fn enter(&self, scope: ScopeId, user: Entity, pose: &DAffine3) -> bool {
        let state = &mut *self.state.borrow_mut();
        // An occurrence that coincides with an earlier one has no nearer hit, unless paths matter.
        if self.filter.is_none()
            && !state.entered.insert((scope, pose.to_cols_array().map(f64::to_bits)))
        {
            return false;
        }
        if let Err(error) = state.budget.spend(state.uses.len() + 1) {
            state.error = Some(error);
            self.reach.set(f64::NEG_INFINITY);
            return false;
        }
        state.uses.push(user);
        true
    }
}
