//! Shares subtrees, and moves occurrences.

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_orrery_transform::internals::Sealed;
use bevy_orrery_transform::{GlobalTransform, NodeEdits, NodeError, Space, Walks};
use glam::{DAffine3, Quat, Vec3};

use super::reads::{checked, invert, product};
use super::{NodePath, ReadScene};
use crate::{Camera, SceneError, Shared, SharedRoot, Use, View};

/// Checked edits of the scene, on `World`. From a system, queue a closure on `Commands`.
///
/// To move an occurrence is to edit its node, so the node's other occurrences move too.
pub trait SceneEdits: Sealed {
    /// Takes `root` and all below it out of the scene, to be shown through [`Use`]s. It leaves its
    /// parent, and keeps its local transform. If it is shared already, this is one more reference.
    fn share(&mut self, root: Entity) -> Result<Shared, SceneError>;

    /// Makes `node` a use of `shared`, unless a subtree would then contain itself.
    fn set_use(&mut self, node: Entity, shared: &Shared) -> Result<(), SceneError>;

    /// Gives an occurrence this pose in the world.
    fn set_occurrence_transform(
        &mut self,
        path: impl Into<NodePath>,
        pose: GlobalTransform,
    ) -> Result<(), SceneError>;

    /// Moves an occurrence by `offset` in the world.
    fn translate_occurrence(
        &mut self,
        path: impl Into<NodePath>,
        offset: Vec3,
    ) -> Result<(), SceneError>;

    /// Turns an occurrence about `pivot`. Both that and the rotation are given in the world.
    fn rotate_occurrence(
        &mut self,
        path: impl Into<NodePath>,
        pivot: Vec3,
        rotation: Quat,
    ) -> Result<(), SceneError>;

    /// Gives a camera the place, the rotation and the lens of `view`. It keeps its scale.
    fn set_view(&mut self, camera: impl Into<NodePath>, view: &View) -> Result<(), SceneError>;
}

impl SceneEdits for World {
    fn share(&mut self, root: Entity) -> Result<Shared, SceneError> {
        let mut entity = self.get_entity_mut(root).map_err(|_| NodeError::Missing(root))?;
        let shared = entity.entry::<SharedRoot>().or_default().get_mut().reference(root);
        entity.remove::<ChildOf>();
        Ok(shared)
    }

    fn set_use(&mut self, node: Entity, shared: &Shared) -> Result<(), SceneError> {
        self.get_entity(shared.root()).map_err(|_| NodeError::Missing(shared.root()))?;
        if let Some(home) = self.shared_root_of(node)? {
            let (mut waiting, mut seen) = (vec![shared.root()], EntityHashSet::default());
            while let Some(root) = waiting.pop() {
                if root == home {
                    return Err(SceneError::UseCycle(node));
                }
                let uses =
                    self.depth_first(root).into_iter().flatten().filter_map(|e| self.get::<Use>(e));
                waiting.extend(uses.map(Use::root).filter(|&root| seen.insert(root)));
            }
        }
        self.entity_mut(node).insert(Use::new(shared));
        Ok(())
    }

    fn set_occurrence_transform(
        &mut self,
        path: impl Into<NodePath>,
        pose: GlobalTransform,
    ) -> Result<(), SceneError> {
        let path = path.into();
        let within = subtree_from_world(self, &path)? * pose.affine().as_daffine3();
        Ok(self.entity_mut(path.node()).set_global_transform(within.as_affine3a().into())?)
    }

    fn translate_occurrence(
        &mut self,
        path: impl Into<NodePath>,
        offset: Vec3,
    ) -> Result<(), SceneError> {
        let path = path.into();
        let within = subtree_from_world(self, &path)?.transform_vector3(offset.into());
        Ok(self.entity_mut(path.node()).translate(within.as_vec3(), Space::World)?)
    }

    fn rotate_occurrence(
        &mut self,
        path: impl Into<NodePath>,
        pivot: Vec3,
        rotation: Quat,
    ) -> Result<(), SceneError> {
        let path = path.into();
        let pose = self.occurrence_transform(&path)?;
        if path.uses().is_empty() {
            return Ok(self.entity_mut(path.node()).rotate_around(
                pivot,
                rotation,
                Space::World,
            )?);
        }
        let turn = GlobalTransform::from_translation(pivot)
            * GlobalTransform::from_rotation(rotation.normalize());
        self.set_occurrence_transform(path, turn * GlobalTransform::from_translation(-pivot) * pose)
    }

    fn set_view(&mut self, camera: impl Into<NodePath>, view: &View) -> Result<(), SceneError> {
        let path = camera.into();
        let pose = view.transform().with_scale(self.occurrence_transform(&path)?.scale()).into();
        let camera = *self.get::<Camera>(path.node()).ok_or(SceneError::NotACamera(path.node()))?;
        self.set_occurrence_transform(&path, pose)?;
        self.entity_mut(path.node()).insert(Camera { lens: view.lens(), ..camera });
        Ok(())
    }
}

fn subtree_from_world(world: &World, path: &NodePath) -> Result<DAffine3, SceneError> {
    checked(world, Some(path))?;
    Ok(invert(&product(world, path.uses())?, path.uses().last().copied().unwrap_or(path.node()))?)
}
