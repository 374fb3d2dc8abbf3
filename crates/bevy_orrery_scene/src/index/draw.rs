//! Lists what a camera sees, for any renderer.

use bevy_platform::collections::HashMap;
use glam::{Affine3A, DAffine3, DMat4, DVec3, DVec4, Vec3, Vec4};

use super::search::{Found, Steer};
use super::{SCENE, SceneIndex, ScopeId};
use crate::error::Budget;
use crate::nodes::{Look, LookKey};
use crate::spatial::{Boxes, Chosen};
use crate::{Aabb, Light, MAX_DRAWN, Material, Mesh, NodePath, SceneError, View};

/// What a renderer needs to draw one view.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct DrawList {
    /// The shapes whose boxes reach into the view.
    pub batches: Vec<Batch>,
    /// All lights that are not hidden, in the view or not.
    pub lights: Vec<PlacedLight>,
    spare: Spare,
}

/// Occurrences that can be drawn in one instanced call.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Batch {
    /// Their triangles. The simple shapes come as meshes too.
    pub mesh: Mesh,
    /// Their surface.
    pub material: Material,
    /// Whether they are mirrored, so that clockwise triangles are the front ones.
    pub flipped: bool,
    /// At least one.
    pub instances: Vec<Instance>,
}

/// One occurrence in a [`Batch`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Instance {
    /// Takes the mesh's positions to the world. It includes the size of a simple shape.
    pub world_from_mesh: Affine3A,
    /// Which occurrence it is.
    pub path: NodePath,
}

/// One occurrence of a light.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlacedLight {
    /// The light, as on its node.
    pub light: Light,
    /// Where it is in the world.
    pub position: Vec3,
    /// Where it shines in the world, of unit length.
    pub direction: Vec3,
    /// Which occurrence it is.
    pub path: NodePath,
}

/// The memory that a list keeps from one filling to the next. It is no part of the list's value.
#[derive(Clone, Debug, Default)]
struct Spare {
    /// The position of each batch, by its mesh, its look and whether it is flipped.
    positions: HashMap<(u64, LookKey, bool), usize>,
    /// Empty lists. The first batch takes the last.
    instances: Vec<Vec<Instance>>,
}

impl PartialEq for Spare {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl SceneIndex {
    /// The shapes that `view` may see, grouped by mesh, material and winding, and the lights.
    pub fn draw_list(&self, view: &View) -> Result<DrawList, SceneError> {
        let mut list = DrawList::default();
        self.draw_list_into(view, &mut list)?;
        Ok(list)
    }

    /// Like [`draw_list`](Self::draw_list), in the memory of an earlier list. After an error the
    /// list is empty.
    pub fn draw_list_into(&self, view: &View, list: &mut DrawList) -> Result<(), SceneError> {
        list.clear();
        let planes = view.planes();
        // Nested uses can describe more than memory holds, so they are counted first.
        if self.nested_uses > 0 {
            self.search(&mut Cull::<_, false>::new(planes, |_| {}))?;
            self.search(&mut Cull::<_, true>::new(planes, |_| {}))?;
        }
        self.search(&mut Cull::<_, false>::new(planes, |found| list.add_shape(found)))
            .and_then(|()| {
                self.search(&mut Cull::<_, true>::new(planes, |found| list.add_light(found)))
            })
            .inspect_err(|_| list.clear())
    }
}

impl DrawList {
    fn clear(&mut self) {
        for Batch { mut instances, .. } in self.batches.drain(..).rev() {
            instances.clear();
            self.spare.instances.push(instances);
        }
        self.spare.positions.clear();
        self.lights.clear();
    }

    #[inline]
    fn add_shape(&mut self, found: Found<Frustum>) {
        let Some(shape) = &found.item.shape else { return };
        let pose =
            found.probe().world_from_scope.map_or(found.pose(), |outer| outer * found.pose());
        let ((mesh, scale), plain) = (shape.mesh(), Look::default());
        let (look, flipped) =
            (found.look().unwrap_or(&plain), pose.matrix3.as_dmat3().determinant() < 0.0);
        let Self { batches, spare: Spare { positions, instances }, .. } = self;
        let position = *positions.entry((mesh.id(), look.key(), flipped)).or_insert_with(|| {
            let instances = instances.pop().unwrap_or_default();
            batches.push(Batch { mesh: mesh.clone(), material: look.material, flipped, instances });
            batches.len() - 1
        });
        let world_from_mesh = Affine3A { matrix3: pose.matrix3.mul_diagonal_scale(scale), ..pose };
        batches[position].instances.push(Instance { world_from_mesh, path: found.path() });
    }

    fn add_light(&mut self, found: Found<Frustum>) {
        let pose = found.world_from_item();
        if let Some(&light) = found.item.light.as_deref().filter(|_| pose.is_finite()) {
            let direction = -pose.z_axis.normalize_or(DVec3::Z).as_vec3();
            let position = pose.translation.as_vec3();
            self.lights.push(PlacedLight { light, position, direction, path: found.path() });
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
