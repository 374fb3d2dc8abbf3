//! Finds the items whose boxes reach in between six planes.

use glam::{Affine3A, DAffine3, DMat4, Vec4};

use super::found::Found;
use super::search::Steer;
use super::{SCENE, SceneIndex, ScopeId};
use crate::contact::Planes;
use crate::error::Budget;
use crate::spatial::{Boxes, Chosen};
use crate::{Aabb, MAX_DRAWN, SceneError, View};

impl SceneIndex {
    /// Hands `each` the items within `planes`, or the `LISTED` ones wherever they are.
    pub(super) fn cull<const LISTED: bool>(
        &self,
        planes: &Planes,
        view: Option<&View>,
        each: impl FnMut(Found<Frustum>),
    ) -> Result<(), SceneError> {
        self.count::<LISTED>(planes, view)?;
        self.search(&mut Cull::<_, LISTED>::new(*planes, each), view)
    }

    /// Hands `each` the items with strokes, wherever they are. It goes into no use that has none.
    pub(super) fn each_with_strokes(
        &self,
        planes: &Planes,
        view: &View,
        mut each: impl FnMut(Found<Frustum>),
    ) -> Result<(), SceneError> {
        let search = |each: &mut dyn FnMut(Found<Frustum>)| {
            let mut cull = Cull::<_, true> { wants_lights: false, ..Cull::new(*planes, each) };
            self.search(&mut cull, Some(view))
        };
        if self.nested_uses > 0 {
            search(&mut |_| {})?;
        }
        search(&mut |found| {
            if found.item.strokes().is_some() {
                each(found)
            }
        })
    }

    /// Nested uses can describe more than memory holds, so they are counted before any is listed.
    pub(super) fn count<const LISTED: bool>(
        &self,
        planes: &Planes,
        view: Option<&View>,
    ) -> Result<(), SceneError> {
        match self.nested_uses {
            0 => Ok(()),
            _ => self.search(&mut Cull::<_, LISTED>::new(*planes, |_| {}), view),
        }
    }
}

struct Cull<F, const LISTED: bool> {
    planes: Planes,
    wants_lights: bool,
    budget: Budget,
    each: F,
}

/// The planes, in the space of one occurrence of a scope.
pub(super) struct Frustum {
    pub planes: [Vec4; 6],
    /// `None` for the scene, whose poses are handed on as they are.
    world_from_scope: Option<Affine3A>,
}

impl Frustum {
    pub fn new(planes: &Planes, scope: ScopeId, world_from_scope: &DAffine3) -> Self {
        let to_scope = DMat4::from(*world_from_scope).transpose();
        Self {
            planes: planes.map(|plane| (to_scope * plane).as_vec4()),
            world_from_scope: (scope != SCENE).then(|| world_from_scope.as_affine3a()),
        }
    }

    /// A pose within the scope, in the world.
    #[inline]
    pub fn place(&self, pose: Affine3A) -> Affine3A {
        match &self.world_from_scope {
            Some(outer) => *outer * pose,
            None => pose,
        }
    }

    pub fn reaches(&self, &Aabb { min, max }: &Aabb) -> bool {
        let depth = |plane: &Vec4| {
            (min * plane.truncate()).max(max * plane.truncate()).element_sum() + plane.w
        };
        !self.planes.iter().any(|plane| depth(plane) < 0.0)
    }
}

impl<F: FnMut(Found<Frustum>), const LISTED: bool> Cull<F, LISTED> {
    fn new(planes: Planes, each: F) -> Self {
        Self { planes, wants_lights: true, budget: Budget::new(MAX_DRAWN), each }
    }
}

impl<F: FnMut(Found<Frustum>), const LISTED: bool> Steer for Cull<F, LISTED> {
    const LISTED: bool = LISTED;
    type Probe = Frustum;

    fn wants_lights(&self) -> bool {
        self.wants_lights
    }

    fn probe(
        &mut self,
        scope: ScopeId,
        _: &Aabb,
        world_from_scope: &DAffine3,
    ) -> Result<Option<Frustum>, SceneError> {
        Ok(Some(Frustum::new(&self.planes, scope, world_from_scope)))
    }

    #[inline]
    fn choose(&self, frustum: &Frustum, boxes: &Boxes) -> Chosen {
        boxes.within(&frustum.planes)
    }

    #[inline]
    fn meet(&mut self, found: Found<Frustum>) -> Result<(), SceneError> {
        self.budget.spend()?;
        (self.each)(found);
        Ok(())
    }
}
