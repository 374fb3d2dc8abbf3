//! Lists what a camera sees, for any renderer.

use glam::{Affine3A, DAffine3, DMat4, DVec3, DVec4, Vec4};

use super::search::{Found, FoundStrokes, Steer};
use super::{DrawList, Instance, PlacedLight, SCENE, SceneIndex, ScopeId};
use crate::error::Budget;
use crate::nodes::Look;
use crate::spatial::{Boxes, Chosen};
use crate::{Aabb, MAX_DRAWN, SceneError, View};

impl SceneIndex {
    /// The shapes and strokes that `view` may see, grouped by mesh, material, surface and winding,
    /// and the lights. What is wholly below the cutoff of its alpha mask is left out.
    pub fn draw_list(&self, view: &View) -> Result<DrawList, SceneError> {
        let mut list = DrawList::default();
        self.draw_list_into(view, &mut list)?;
        Ok(list)
    }

    /// Like [`draw_list`](Self::draw_list), in the memory of an earlier list. After an error the
    /// list is empty.
    pub fn draw_list_into(&self, view: &View, list: &mut DrawList) -> Result<(), SceneError> {
        list.clear();
        let (planes, view) = (view.planes(), Some(view));
        // Nested uses can describe more than memory holds, so they are counted first.
        if self.nested_uses > 0 {
            self.search(&mut Cull::<_, false>::new(planes, |_| {}), view)?;
            self.search(&mut Cull::<_, true>::new(planes, |_| {}), view)?;
        }
        self.search(&mut Cull::<_, false>::new(planes, |found| list.add_shape(found)), view)
            .and_then(|()| {
                self.search(&mut Cull::<_, true>::new(planes, |found| list.add_listed(found)), view)
            })
            .inspect_err(|_| list.clear())
    }
}

impl DrawList {
    #[inline]
    fn add_shape(&mut self, found: Found<Frustum>) {
        let plain = Look::default();
        let look = found.look().unwrap_or(&plain);
        let Some(shape) = found.item.shape.as_ref().filter(|_| !look.is_masked_out()) else {
            return;
        };
        let ((mesh, scale), pose) = (shape.mesh(), found.probe().place(found.shape_pose()));
        let mut flipped = match pose.matrix3.determinant() {
            volume if volume.is_normal() => volume < 0.0,
            _ => pose.matrix3.as_dmat3().determinant() < 0.0,
        };
        let world_from_mesh = Affine3A { matrix3: pose.matrix3.mul_diagonal_scale(scale), ..pose };
        let mut instance = Instance::new(world_from_mesh, found.path());
        if let Some(posed) = found.posed_mesh() {
            if posed.bounds.is_none() {
                return;
            }
            flipped ^= posed.is_mirrored;
            self.deform(&mut instance, false, &posed.deformation);
        }
        self.add_mesh(mesh, look, flipped, instance);
    }

    fn add_listed(&mut self, found: Found<Frustum>) {
        let (pose, plain) = (found.in_world(&found.node_pose()), Look::default());
        if let Some(light) = found.item.light().filter(|_| pose.is_finite()) {
            let direction = -pose.z_axis.normalize_or(DVec3::Z).as_vec3();
            let position = pose.translation.as_vec3();
            self.lights.push(PlacedLight { light, position, direction, path: found.path() });
        }
        let look = found.look().unwrap_or(&plain);
        if let Some(FoundStrokes { strokes, posed, pose, bounds }) = found.strokes()
            && !look.is_masked_out()
            && found.probe().reaches(&bounds)
            && found.in_world(&pose).is_finite()
        {
            let mut instance = Instance::new(found.probe().place(pose), found.path());
            posed.into_iter().for_each(|it| self.deform(&mut instance, true, &it.deformation));
            self.add_strokes(strokes, look, instance);
        }
    }
}

/// Hands `each` the items in the view, or the listed ones wherever they are.
struct Cull<F, const LISTED: bool> {
    planes: [DVec4; 6],
    budget: Budget,
    each: F,
}

/// The view, in the space of one occurrence of a scope.
struct Frustum {
    planes: [Vec4; 6],
    /// `None` for the scene, whose poses are handed on as they are.
    world_from_scope: Option<Affine3A>,
}

impl Frustum {
    /// A pose within the scope, in the world.
    #[inline]
    fn place(&self, pose: Affine3A) -> Affine3A {
        match &self.world_from_scope {
            Some(outer) => *outer * pose,
            None => pose,
        }
    }

    fn reaches(&self, &Aabb { min, max }: &Aabb) -> bool {
        let depth = |plane: &Vec4| {
            (min * plane.truncate()).max(max * plane.truncate()).element_sum() + plane.w
        };
        !self.planes.iter().any(|plane| depth(plane) < 0.0)
    }
}

impl<F: FnMut(Found<Frustum>), const LISTED: bool> Cull<F, LISTED> {
    fn new(planes: [DVec4; 6], each: F) -> Self {
        Self { planes, budget: Budget::new(MAX_DRAWN), each }
    }
}

impl<F: FnMut(Found<Frustum>), const LISTED: bool> Steer for Cull<F, LISTED> {
    const LISTED: bool = LISTED;
    type Probe = Frustum;

    fn probe(
        &mut self,
        scope: ScopeId,
        _: &Aabb,
        world_from_scope: &DAffine3,
    ) -> Result<Option<Frustum>, SceneError> {
        let to_scope = DMat4::from(*world_from_scope).transpose();
        Ok(Some(Frustum {
            planes: self.planes.map(|plane| (to_scope * plane).as_vec4()),
            world_from_scope: (scope != SCENE).then(|| world_from_scope.as_affine3a()),
        }))
    }

    #[inline]
    fn choose(frustum: &Frustum, boxes: &Boxes) -> Chosen {
        boxes.within(&frustum.planes)
    }

    #[inline]
    fn meet(&mut self, found: Found<Frustum>) -> Result<(), SceneError> {
        self.budget.spend()?;
        (self.each)(found);
        Ok(())
    }
}
