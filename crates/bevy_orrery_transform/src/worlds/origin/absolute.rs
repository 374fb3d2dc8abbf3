//! Poses in double precision that do not depend on the origin.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use glam::DVec3;

use super::ladder::Rungs;
use super::{Ladder, Rung};
use crate::spaces::{Lineage, Member, Source};
use crate::tree::line;
use crate::{GlobalTransform64, NodeError, Poses, ReadPoses, Transform, WorldPoses};

/// The absolute pose of any 3D node, on `World` and the system parameter [`AbsolutePoses`].
pub trait ReadAbsolute: Absolute {
    /// The pose of `node` from the world's zero, wherever the origin is. It works from the present
    /// local transforms, in O(depth).
    ///
    /// An f32 node that rides on nothing counts from the origin, and so moves when that shifts.
    fn absolute_transform(&self, node: Entity) -> Result<GlobalTransform64, NodeError> {
        Ok(locate(self, node)?.0)
    }
}

/// Keeps [`ReadAbsolute`] from being implemented elsewhere.
pub trait Absolute: Ladder {
    #[doc(hidden)]
    fn singles(&self, node: Entity) -> Result<Lineage<Transform>, NodeError>;
}

/// The absolute pose of `node`, and whether it stays when the origin shifts.
pub(super) fn locate(
    source: &(impl Absolute + ?Sized),
    node: Entity,
) -> Result<(GlobalTransform64, bool), NodeError> {
    let line = line(node, |entity| Some(source.rung(entity)?.double.parent))?;
    let mut rungs = line.iter().filter_map(|&entity| source.rung(entity));
    let nearest = rungs.find(|rung| rung.has_single || rung.double.local.is_some());
    if nearest.is_some_and(|it| it.double.local.is_some() && !(it.has_single && it.rider.is_some()))
    {
        let rungs = line.iter().rev().filter_map(|&entity| source.rung(entity));
        let pose = rungs.fold(None, |above, rung| rung.double.global(above));
        return Ok((pose.unwrap_or_default(), true));
    }
    let lineage = source.singles(node)?;
    let mut pose = lineage.affine();
    pose.translation += source.origin_position();
    let rides = lineage.0.first().is_some_and(|top| top.carrier.is_some());
    Ok((pose.into(), rides && lineage.0.iter().all(|it| it.modifiers.inherit.translation)))
}

impl Absolute for World {
    fn singles(&self, node: Entity) -> Result<Lineage<Transform>, NodeError> {
        Lineage::of(&WorldPoses::new(self), Some(node))
    }
}

/// The system parameter for [`ReadAbsolute`], and for [`ReadPoses`] that see each move of an f64 node
/// at once. It reads the `Transform` and the `Transform64` of all entities.
///
/// [`Poses`] reads no `Transform64`. It sees riders where they were last [carried](super::carry_riders).
#[derive(SystemParam)]
pub struct AbsolutePoses<'w, 's> {
    singles: Poses<'w, 's>,
    rungs: Rungs<'w, 's>,
}

impl Ladder for AbsolutePoses<'_, '_> {
    fn rung(&self, entity: Entity) -> Option<Rung> {
        self.rungs.rung(entity)
    }

    fn origin_position(&self) -> DVec3 {
        self.rungs.origin_position()
    }
}

impl Source<Transform> for AbsolutePoses<'_, '_> {
    fn member(&self, entity: Entity) -> Option<Member<Transform>> {
        let member = self.singles.member(entity)?;
        // Those of a node that last rode on itself were left out.
        let modifiers = self.rungs.doubles.member(entity)?.modifiers;
        Some(Member { modifiers, ..member }.riding_on(self.carrier(entity)))
    }

    fn transform_parent(&self, entity: Entity) -> Option<Option<Entity>> {
        self.singles.transform_parent(entity)
    }
}

impl Absolute for AbsolutePoses<'_, '_> {
    fn singles(&self, node: Entity) -> Result<Lineage<Transform>, NodeError> {
        Lineage::of(self, Some(node))
    }
}

impl ReadPoses<Transform> for AbsolutePoses<'_, '_> {}
impl ReadAbsolute for AbsolutePoses<'_, '_> {}
impl ReadAbsolute for World {}
