//! Lists what a camera sees, for any renderer.

use bevy_ecs::entity::Entity;
use glam::{Affine3A, DAffine3, DMat4, DVec4, Vec3, Vec4};
use indexmap::IndexMap;

use super::scope::Item;
use super::{SCENE, SceneIndex, ScopeId};
use crate::error::Budget;
use crate::{Aabb, Light, MAX_DRAWN, Material, Mesh, NodePath, SceneError, Shape, View};

/// What a renderer needs to draw one view.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct DrawList {
    /// The shapes whose boxes reach into the view.
    pub batches: Vec<Batch>,
    /// All lights that are not hidden, in the view or not.
    pub lights: Vec<PlacedLight>,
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

impl SceneIndex {
    /// The shapes that `view` may see, grouped by mesh, material and winding, and the lights.
    pub fn draw_list(&self, view: &View) -> Result<DrawList, SceneError> {
        let cull = |each: Each| {
            let mut cull = Cull {
                index: self,
                planes: view.planes(),
                uses: Vec::new(),
                budget: Budget::new(MAX_DRAWN),
                each,
            };
            cull.scope(SCENE, &DAffine3::IDENTITY)
        };
        // Nested uses can describe more than memory holds, so they are counted first.
        let nested = self.scopes[SCENE + 1..].iter().any(|scope| !scope.targets.is_empty());
        if nested {
            cull(&mut |_, _, _, _| {})?;
        }
        let mut batches = IndexMap::<_, _, bevy_platform::hash::FixedHasher>::default();
        cull(&mut |item, shape, pose, uses| {
            let ((mesh, scale), material) = (shape.mesh(), item.material);
            let flipped = pose.matrix3.as_dmat3().determinant() < 0.0;
            let empty = || Batch { mesh: mesh.clone(), material, flipped, instances: Vec::new() };
            let batch = batches.entry((mesh.id(), material.key(), flipped)).or_insert_with(empty);
            let world_from_mesh =
                Affine3A { matrix3: pose.matrix3.mul_diagonal_scale(scale), ..pose };
            batch
                .instances
                .push(Instance { world_from_mesh, path: NodePath::new(uses, item.entity) });
        })?;
        if nested {
            self.place_lights(|_, _, _| {})?;
        }
        let mut lights = Vec::new();
        self.place_lights(|light, pose, steps| {
            let mut steps: Vec<_> = steps.iter().rev().copied().collect();
            let path = steps.pop().map(|node| NodePath::new(&steps, node));
            let (position, direction) =
                (pose.translation.as_vec3(), -pose.z_axis.normalize_or(glam::DVec3::Z).as_vec3());
            lights.extend(path.map(|path| PlacedLight { light, position, direction, path }));
        })?;
        Ok(DrawList { batches: batches.into_values().collect(), lights })
    }

    /// Calls `each` for every occurrence of a light, with its path from the inside out.
    fn place_lights(
        &self,
        mut each: impl FnMut(Light, &DAffine3, &[Entity]),
    ) -> Result<(), SceneError> {
        let (mut budget, mut steps, mut waiting) = (Budget::new(MAX_DRAWN), Vec::new(), Vec::new());
        for &(entity, scope, light, pose) in &self.lights {
            waiting.push((entity, scope, pose.as_daffine3(), 0));
            while let Some((entity, scope, pose, nesting)) = waiting.pop() {
                budget.spend(nesting)?;
                steps.truncate(nesting);
                steps.push(entity);
                if scope == SCENE && pose.is_finite() {
                    each(light, &pose, &steps);
                }
                let users = self.scopes[scope].users.iter().filter_map(|&user| self.item(user));
                for (outer, user) in users.filter(|(_, user)| user.visible) {
                    waiting.push((user.entity, outer, user.pose.as_daffine3() * pose, nesting + 1));
                }
            }
        }
        Ok(())
    }
}

/// Takes an item, its shape, its pose in the world and the uses that lead to it.
type Each<'a> = &'a mut dyn FnMut(&Item, &Shape, Affine3A, &[Entity]);

struct Cull<'a, F> {
    index: &'a SceneIndex,
    planes: [DVec4; 6],
    uses: Vec<Entity>,
    budget: Budget,
    each: F,
}

impl<F: FnMut(&Item, &Shape, Affine3A, &[Entity])> Cull<'_, F> {
    fn scope(&mut self, id: ScopeId, pose: &DAffine3) -> Result<(), SceneError> {
        let scope = &self.index.scopes[id];
        let to_scope = DMat4::from(*pose).transpose();
        let planes = self.planes.map(|plane| (to_scope * plane).as_vec4());
        // Four sides at once; the near and the far plane fill the second set twice.
        let sets = [[0, 1, 2, 3], [4, 5, 4, 5]].map(|set| {
            glam::Mat4::from_cols_array_2d(&set.map(|n| planes[n].to_array())).transpose()
        });
        let reaches = |Aabb { min, max }: &Aabb| {
            sets.iter().all(|set| {
                let farthest =
                    |normals: Vec4, axis: usize| (normals * min[axis]).max(normals * max[axis]);
                let depth = farthest(set.x_axis, 0)
                    + farthest(set.y_axis, 1)
                    + farthest(set.z_axis, 2)
                    + set.w_axis;
                !depth.cmplt(Vec4::ZERO).any()
            })
        };
        let frame = (id != SCENE).then(|| pose.as_affine3a());
        for item in scope.items_where(reaches) {
            self.budget.spend(self.uses.len())?;
            if let Some(shape) = &item.shape {
                (self.each)(
                    item,
                    shape,
                    frame.map_or(item.pose, |frame| frame * item.pose),
                    &self.uses,
                );
            }
            if let Some(target) = item.target {
                self.uses.push(item.entity);
                self.scope(target as ScopeId, &(*pose * item.pose.as_daffine3()))?;
                self.uses.pop();
            }
        }
        Ok(())
    }
}
