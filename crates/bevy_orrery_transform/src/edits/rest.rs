//! A pose to come back to.

use bevy_ecs::prelude::*;

use super::draft::Checked;
use super::target::write_to;
use super::{NodeMut, clear_offset};
use crate::interpolation::is_stepping;
use crate::{NodeError, NodeKind, ReadPoses, Shear, Transform, Walks, WorldPoses};

/// The local transform that `reset_transform` returns a node to. `place` sets it, and nothing else
/// reads it.
///
/// It is relative to whatever the parent is at the time, as a local transform is.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery",
    reflect(Component)
)]
pub struct RestPose<T: Send + Sync + 'static = Transform> {
    /// The translation, rotation and scale.
    pub transform: T,
    /// The shear, which is usually none.
    pub shear: Shear,
}

impl<K: NodeKind> NodeMut<'_, '_, K> {
    /// Gives the entity this local transform, and remembers it as the [`RestPose`].
    pub fn place(&mut self, transform: K::Local) -> Result<(), NodeError> {
        if !K::widen(&transform).affine().is_finite() {
            return Err(NodeError::NotFinite(self.node));
        }
        self.target.insert(RestPose { transform, shear: Shear::NONE });
        clear_offset::<K>(self.target);
        self.reset_transform()
    }

    /// Remembers the node's authored transform as its [`RestPose`].
    pub fn remember_pose(&mut self) -> Result<(), NodeError> {
        let member = self.member(self.node)?;
        let transform = WorldPoses::<K>::new(self.target.world()).authored_transform(self.node)?;
        let transform = super::offset::with_offset::<K>(self.target, transform);
        self.target.insert(RestPose { transform, shear: member.modifiers.shear });
        Ok(())
    }

    /// Returns the node to its [`RestPose`].
    pub fn reset_transform(&mut self) -> Result<(), NodeError> {
        let rest = self.target.get::<RestPose<K::Local>>();
        let &RestPose { transform, shear } = rest.ok_or(NodeError::NoRestPose(self.node))?;

        write_to::<K>(
            self.target,
            Checked { local: transform, shear: K::MODIFIERS.then_some(shear) },
        );
        let digits = super::offset::digits_of::<K>(self.target, &transform);
        self.author(transform, !is_stepping::<K>(self.target.world()));
        digits.into_iter().for_each(|rider| rider.put_on(self.target));
        Ok(())
    }

    /// Returns the entity and all below it to their [`RestPose`]s. Those without one stay.
    pub fn reset_subtree(&mut self) -> Result<(), NodeError> {
        let subtree: Vec<_> = self.target.world().depth_first(self.node)?.collect();
        self.target.world_scope(|world| {
            for node in subtree {
                if let Ok(mut node) = world.get_entity_mut(node) {
                    let _ = NodeMut::<K>::new(&mut node).reset_transform();
                }
            }
        });
        Ok(())
    }
}
