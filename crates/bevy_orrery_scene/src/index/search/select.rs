//! Lists the paths of the shapes that a volume takes in.

use bevy_ecs::entity::Entity;
use glam::DAffine3;

use crate::contact::Planes;
use crate::error::Budget;
use crate::index::search::Visitor;
use crate::index::search::cull::Frustum;
use crate::index::search::found::Found;
use crate::index::{SceneIndex, ScopeId};
use crate::spatial::{Boxes, Chosen};
use crate::{Aabb, MAX_DRAWN, NodePath, SceneError, View};

/// Room for the paths of most queries, which then never copy them.
const USUAL_COUNT: usize = 32;

impl SceneIndex {
    /// The items within `planes` that pass `test` and `filter`. If the volume `FILLS` the planes, a
    /// mere shape whose box is wholly within them needs no test.
    pub(in crate::index) fn select<const FILLS: bool>(
        &self,
        planes: &Planes,
        view: Option<&View>,
        filter: impl Fn(&NodePath) -> bool,
        test: impl Fn(&Found<Frustum>) -> bool,
    ) -> Result<Vec<NodePath>, SceneError> {
        self.count::<false>(planes, view)?;
        let (paths, budget) = (Vec::with_capacity(USUAL_COUNT), Budget::new(MAX_DRAWN));
        let mut select = Select::<_, _, FILLS> { planes, filter, test, paths, budget };
        self.search(&mut select, view)?;
        Ok(select.paths)
    }
}

struct Select<'a, F, T, const FILLS: bool> {
    planes: &'a Planes,
    filter: F,
    test: T,
    paths: Vec<NodePath>,
    budget: Budget,
}

impl<F, T, const FILLS: bool> Visitor for Select<'_, F, T, FILLS>
where
    F: Fn(&NodePath) -> bool,
    T: Fn(&Found<Frustum>) -> bool,
{
    const TAKES_WHOLE: bool = FILLS;
    type Probe = Frustum;

    fn probe(
        &mut self,
        scope: ScopeId,
        _: &Aabb,
        world_from_scope: &DAffine3,
    ) -> Result<Option<Frustum>, SceneError> {
        Ok(Some(Frustum::new(self.planes, scope, world_from_scope)))
    }

    #[inline]
    fn choose(&self, frustum: &Frustum, boxes: &Boxes) -> Chosen {
        boxes.within(&frustum.planes)
    }

    #[inline]
    fn whole(&self, frustum: &Frustum, boxes: &Boxes) -> Chosen {
        boxes.wholly_within(&frustum.planes)
    }

    #[inline]
    fn take(&mut self, uses: &[Entity], node: Entity) -> Result<(), SceneError> {
        let path = NodePath::new(uses, node);
        if (self.filter)(&path) {
            self.paths.push(path);
        }
        self.budget.spend()
    }

    #[inline]
    fn meet(&mut self, found: Found<Frustum>) -> Result<(), SceneError> {
        if let Some(path) = Some(found.path()).filter(&self.filter)
            && (self.test)(&found)
        {
            self.paths.push(path);
        }
        self.budget.spend()
    }
}
