//! The top of an f32 subtree that rides on an f64 node.

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
#[cfg(feature = "bevy_reflect")]
use bevy_reflect::std_traits::ReflectDefault;
use glam::DVec3;

use super::Ladder;
use super::far_pose::FarPose;
use crate::Transform;
use crate::spaces::Carrier;
#[cfg(doc)]
use crate::{GlobalTransform, Transform64, worlds::Origin};

/// Makes a node's [`Transform`] count from the nearest [`Transform64`] on or above it, or from the
/// world's zero if there is none. Its [`GlobalTransform`], and those below it, are then relative to
/// the [`Origin`].
///
/// It has no effect while the nearest node above it has only a `Transform`, which it then follows
/// as any child does; nor in a shared subtree.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[require(Transform, Bridge)]
#[component(immutable, on_insert = super::riders::note_rider, on_remove = remove_bridge)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery",
    reflect(Component, Default, Clone, Debug, PartialEq)
)]
#[non_exhaustive]
pub struct Rider {
    /// What is added to the node's translation. The edits that keep or set a pose in the world put a
    /// translation here that is too long for f32, and those that set a local one clear it.
    pub offset: DVec3,
}

impl Rider {
    /// A rider with this [`offset`](Self::offset). The default has none.
    pub const fn from_offset(offset: DVec3) -> Self {
        Self { offset }
    }
}

/// What a rider rides on, wherever the origin is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Seat {
    pub(super) pose: FarPose,
    /// Whether it is the rider's own f64 pose.
    pub(super) is_own: bool,
}

impl Seat {
    pub fn moved(self, offset: DVec3) -> Self {
        Self { pose: self.pose.moved(offset), ..self }
    }

    #[inline]
    pub fn carrier(&self, origin: DVec3) -> Carrier {
        Carrier { pose: self.pose.relative_to(origin), is_own: self.is_own }
    }
}

/// The modifier that hands the f32 pass what a rider rides on.
#[derive(Component, Default, PartialEq)]
#[component(clone_behavior = Ignore, summary_tick)]
pub struct Bridge {
    /// `None` if the node does not ride after all.
    pub(super) seat: Option<Seat>,
    pub(super) origin: DVec3,
}

impl Bridge {
    /// What takes the place of the parent's pose.
    #[inline]
    pub(crate) fn carrier(&self) -> Option<Carrier> {
        self.seat.as_ref().map(|seat| seat.carrier(self.origin))
    }
}

/// Makes `node` this rider, on a seat that systems read at once.
pub(crate) fn set_rider(node: &mut EntityWorldMut, rider: Rider, seat: Option<Seat>) {
    if !node.is_despawned() && node.get() != Some(&rider) {
        node.insert(rider);
    }
    let origin = node.world().origin_position();
    if !node.is_despawned()
        && let Some(mut bridge) = node.get_mut::<Bridge>()
    {
        *bridge = Bridge { seat, origin };
    }
}

fn remove_bridge(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    world.commands().queue(move |world: &mut World| {
        if let Ok(mut node) = world.get_entity_mut(entity)
            && !node.contains::<Rider>()
        {
            node.remove::<Bridge>();
        }
    });
}
