//! Finds the items whose boxes reach in between six planes.

use glam::{Affine3A, DAffine3, DMat4, Vec4};

use crate::contact::Planes;
use crate::error::Budget;
use crate::index::search::Visitor;
use crate::index::search::found::Found;
use crate::index::{SCENE, SceneIndex, ScopeId};
use crate::spatial::{Boxes, Chosen};
use crate::{Aabb, MAX_DRAWN, SceneError, View};

impl SceneIndex {
    /// Hands `each` the items within `planes`, or the `LIGHTS` wherever they are.
    pub(in crate::index) fn cull<const LIGHTS: bool>(
        &self,
        planes: &Planes,
        view: Option<&View>,
        each: impl FnMut(Found<Frustum>),
    ) -> Result<(), SceneError> {
        self.count::<LIGHTS>(planes, view)?;
        self.search(&mut Cull::<_, LIGHTS>::new(*planes, each), view)
    }

    /// Nested uses can describe more than memory holds, so they are counted before any is listed.
    pub(in crate::index) fn count<const LIGHTS: bool>(
        &self,
        planes: &Planes,
        view: Option<&View>,
    ) -> Result<(), SceneError> {
        match self.nested_uses {
            0 => Ok(()),
            _ => self.search(&mut Cull::<_, LIGHTS>::new(*planes, |_| {}), view),
        }
    }
}

struct Cull<F, const LIGHTS: bool> {
    planes: Planes,
    budget: Budget,
    each: F,
}

/// The planes, in the space of one occurrence of a scope.
pub(in crate::index) struct Frustum {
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
}

impl<F: FnMut(Found<Frustum>), const LIGHTS: bool> Cull<F, LIGHTS> {
    fn new(planes: Planes, each: F) -> Self {
        Self { planes, budget: Budget::new(MAX_DRAWN), each }
    }
}

impl<F: FnMut(Found<Frustum>), const LIGHTS: bool> Visitor for Cull<F, LIGHTS> {
    const LIGHTS: bool = LIGHTS;
    type Probe = Frustum;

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
