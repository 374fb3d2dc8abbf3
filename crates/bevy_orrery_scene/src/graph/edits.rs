//! Shares subtrees, and moves occurrences.

use bevy_ecs::prelude::*;
use bevy_orrery_transform::internals::Sealed;
use bevy_orrery_transform::internals::tree::attachment_across;
use bevy_orrery_transform::{GlobalTransform, NodeEdits, NodeError, Space};
use glam::{DAffine3, Quat, Vec3};

use super::cycles::shows;
use super::reads::{checked, invert, product};
use super::unshare::unshare;
use super::{NodePath, ReadScene};
use crate::{Camera, SceneError, Shared, SharedRoot, Use, View};

/// Checked edits of the scene, on `World`. [`SceneCommands`](super::SceneCommands) has them on `Commands`.
///
/// To move an occurrence is to edit its node, so the node's other occurrences move too.
pub trait SceneEdits: Sealed {
    /// Takes `root` and all below it out of the scene, to be shown through [`Use`]s. It leaves its
    /// parent, and keeps its local transform. If it is shared already, this is one more reference.
    /// No attachment may lead into it or out of it.
    fn share(&mut self, root: Entity) -> Result<Shared, SceneError>;

    /// Makes `node` a use of `shared`, unless a subtree would then contain itself.
    fn set_use(&mut self, node: Entity, shared: &Shared) -> Result<(), SceneError>;

    /// Replaces the [`Use`] on `node` by a copy of its subtree, as the node's first child, and returns
    /// the copy's top. It looks as before, and an edit of it shows nowhere else.
    ///
    /// All components that can be cloned are, and those that name entities of the subtree name their
    /// copies. Meshes stay shared, and the uses within the subtree stay uses.
    /// It is refused if `node` has a `Switch` or a `Lod`, which would count the copy.
    fn unshare(&mut self, node: Entity) -> Result<Entity, SceneError>;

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
        take_out(self, root, |marker| marker.reference(root))
    }

    fn set_use(&mut self, node: Entity, shared: &Shared) -> Result<(), SceneError> {
        self.get_entity(shared.root()).map_err(|_| NodeError::Missing(shared.root()))?;
        if self.shared_root_of(node)?.is_some() && shows(self, shared.root(), node) {
            return Err(SceneError::UseCycle(node));
        }
        self.entity_mut(node).insert(Use::new(shared));
        Ok(())
    }

    fn unshare(&mut self, node: Entity) -> Result<Entity, SceneError> {
        unshare(self, node)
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

/// Makes `root` a shared root, and lets `refer` take a reference to it.
pub(super) fn take_out<T>(
    world: &mut World,
    root: Entity,
    refer: impl FnOnce(&mut SharedRoot) -> T,
) -> Result<T, SceneError> {
    if world.get::<SharedRoot>(root).is_none()
        && let Some(node) = attachment_across(world, root)
    {
        return Err(NodeError::CrossesSharedSubtree { node, root }.into());
    }
    let mut entity = world.get_entity_mut(root).map_err(|_| NodeError::Missing(root))?;
    let reference = refer(&mut entity.entry::<SharedRoot>().or_default().get_mut());
    entity.remove::<ChildOf>();
    Ok(reference)
}

fn subtree_from_world(world: &World, path: &NodePath) -> Result<DAffine3, SceneError> {
    checked(world, Some(path))?;
    Ok(invert(&product(world, path.uses())?, path.uses().last().copied().unwrap_or(path.node()))?)
}
