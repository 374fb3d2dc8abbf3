//! Sets and moves a node in any space.

use glam::{DAffine3, DMat3, DQuat, DVec3};

use super::{Draft, NodeMut, Target};
use crate::decomposed::{Decomposed, orientation};
use crate::spaces::Pose;
use crate::{NodeError, NodeKind, NodeKind3d, Space, Transform64};

impl<K: NodeKind, T: Target<K>> NodeMut<'_, '_, K, T> {
    /// Gives the node this pose in the world.
    pub fn set_global_transform(&mut self, pose: K::Global) -> Result<(), NodeError> {
        let (mut draft, pose) = (self.draft()?, K::widen_global(&pose));
        draft.set_axes(draft.invert(&draft.inherited().axes)? * pose.matrix3);
        draft.set_world_translation(pose.translation)?;
        self.commit_far(&mut draft)
    }

    /// Puts the node's origin at this point of the world, and changes nothing else.
    pub fn set_global_translation(&mut self, translation: K::Vector) -> Result<(), NodeError> {
        let mut draft = self.draft()?;
        draft.set_world_translation(K::widen_vector(translation, draft.world().translation.z))?;
        self.commit_far(&mut draft)
    }

    /// Turns the node to this rotation in the world. Its place, size and shape there stay.
    ///
    /// It counts as the `rotation` of the world transform does, so setting what was read moves
    /// nothing, whatever is mirrored.
    pub fn set_global_rotation(&mut self, rotation: K::Rotation) -> Result<(), NodeError> {
        let (mut draft, wanted) = (self.draft()?, K::widen_rotation(rotation).normalize());
        let turn = wanted * draft.world_rotation(wanted).inverse();
        draft.map_world_axes(DMat3::from_quat(turn), DVec3::ONE)?;
        self.commit(&draft)
    }

    /// Gives the node any affine matrix as its pose within its parent, shear and mirror included.
    /// A 2D node keeps its layer.
    pub fn set_local_matrix(&mut self, parent_from_local: K::Matrix) -> Result<(), NodeError> {
        let mut draft = self.local_draft()?;
        let matrix = K::widen_matrix(parent_from_local, draft.local.translation.z);
        draft.local = Decomposed::of(&matrix, DVec3::ONE);
        self.commit(&draft)
    }

    /// Moves the node by `offset`, given in `space`. In [`Space::Own`] the offset is turned as the
    /// node is, but not scaled by it.
    pub fn translate(&mut self, offset: K::Vector, space: Space) -> Result<(), NodeError> {
        let (mut draft, offset) = (self.draft()?, K::widen_vector(offset, 0.0));
        match space {
            Space::Own => {
                draft.translate_along_inherited(draft.local.rotation.normalize() * offset)?;
            }
            Space::Parent if draft.modifiers.inherits_all() => draft.local.translation += offset,
            _ => draft.translate_in_world(self.world_from(space, &draft)?.matrix3 * offset)?,
        }
        self.commit_far(&mut draft)
    }

    /// Turns the node where it stands, about the axes of `space`.
    pub fn rotate(&mut self, rotation: K::Rotation, space: Space) -> Result<(), NodeError> {
        self.turn(K::widen_rotation(rotation), None, space)
    }

    /// Turns the node about `pivot`. Both the point and the rotation are given in `space`.
    pub fn rotate_around(
        &mut self,
        pivot: K::Vector,
        rotation: K::Rotation,
        space: Space,
    ) -> Result<(), NodeError> {
        self.turn(K::widen_rotation(rotation), Some(K::widen_vector(pivot, 0.0)), space)
    }

    /// Stretches the node about its origin, along the axes of `space`.
    pub fn scale(&mut self, factors: K::Vector, space: Space) -> Result<(), NodeError> {
        let (mut draft, factors) = (self.draft()?, K::widen_vector(factors, 1.0));
        let stretch = DMat3::from_diagonal(factors);
        match space {
            Space::Own => draft.local.scale *= factors,
            Space::Parent if draft.modifiers.inherits_all() => draft.map_axes(stretch, factors),
            _ => draft.map_world_axes(along(&self.world_from(space, &draft)?, stretch), factors)?,
        }
        self.commit(&draft)
    }

    fn turn(
        &mut self,
        rotation: DQuat,
        pivot: Option<DVec3>,
        space: Space,
    ) -> Result<(), NodeError> {
        let (mut draft, rotation) = (self.draft()?, rotation.normalize());
        let before = draft.local;
        match space {
            Space::Own => {
                draft.local.rotation = (before.rotation * rotation).normalize();
                if let Some(pivot) = pivot {
                    let slip = (before.linear() - draft.local.linear()) * pivot;
                    draft.translate_along_inherited(slip)?;
                }
            }
            Space::Parent if draft.modifiers.inherits_all() => {
                draft.local.rotation = (rotation * before.rotation).normalize();
                if let Some(pivot) = pivot {
                    draft.local.translation = pivot + rotation * (before.translation - pivot);
                }
            }
            _ => {
                let world_from_space = self.world_from(space, &draft)?;
                let turn = along(&world_from_space, DMat3::from_quat(rotation));
                if let Some(pivot) = pivot {
                    let arm = draft.world().translation - world_from_space.transform_point3(pivot);
                    draft.translate_in_world(turn * arm - arm)?;
                }
                draft.map_world_axes(turn, DVec3::ONE)?;
            }
        }
        self.commit_far(&mut draft)
    }

    fn world_from(&self, space: Space, draft: &Draft<K>) -> Result<DAffine3, NodeError> {
        Ok(match space {
            Space::Own => draft.world(),
            Space::Parent => draft.above.affine,
            Space::World => DAffine3::IDENTITY,
            Space::Of(other) => self.lineage(Some(other))?.pose().affine,
        })
    }

    /// A draft for edits that do not depend on the ancestors.
    fn local_draft(&self) -> Result<Draft<K>, NodeError> {
        Draft::new(&self.member(self.node)?, Pose::IDENTITY)
    }
}

impl<K: NodeKind3d, T: Target<K>> NodeMut<'_, '_, K, T> {
    /// Turns the node where it stands, by `angle` radians about `axis`, which is given in `space`.
    pub fn rotate_axis(
        &mut self,
        axis: K::Vector,
        angle: K::Scalar,
        space: Space,
    ) -> Result<(), NodeError> {
        let axis = K::widen_vector(axis, 0.0).normalize_or_zero();
        self.turn(DQuat::from_scaled_axis(axis * angle.into()), None, space)
    }

    /// Turns the node so that its forward axis, -Z, points at `target`, and its +Y is as near to
    /// `up` as it can be. Both are given in the world. A node that is at `target` stays as it is.
    pub fn look_at(&mut self, target: K::Vector, up: K::Vector) -> Result<(), NodeError> {
        let mut draft = self.draft()?;
        let direction = K::widen_vector(target, 0.0) - draft.world().translation;
        let up = K::widen_vector(up, 0.0);
        if !(direction.is_finite() && up.is_finite()) {
            return Err(NodeError::NotFinite(self.node));
        }
        if direction == DVec3::ZERO {
            return Ok(());
        }
        let aim = |axes: DMat3, direction, up| {
            let facing = |direction, up| Transform64::IDENTITY.looking_to(direction, up).rotation;
            DMat3::from_quat(facing(direction, up) * facing(-axes.z_axis, axes.y_axis).inverse())
        };
        let (inherited, before) = (draft.inherited().axes, draft.local);
        draft.map_world_axes(aim(inherited * draft.unit_axes(), direction, up), DVec3::ONE)?;
        if let Err(NodeError::WouldShear(_)) = draft.check::<T>() {
            // Turning within the parent aims as well, though the node's shape in the world changes.
            let parent_from_world = draft.invert(&inherited)?;
            draft.local = before;
            let turn =
                aim(draft.unit_axes(), parent_from_world * direction, parent_from_world * up);
            draft.map_axes(turn, DVec3::ONE);
        }
        self.commit(&draft)
    }
}

/// In the world, what `map` does along the axes of a space. The space's scale plays no part.
fn along(world_from_space: &DAffine3, map: DMat3) -> DMat3 {
    let axes = orientation(&world_from_space.matrix3);
    axes * map * axes.transpose()
}
