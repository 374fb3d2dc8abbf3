//! Takes a bone's horizontal movement out of the clips, and applies it to the player's node.

mod travel;
mod walk;

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use glam::Vec3;

pub(crate) use travel::{Travel, end_sharing, move_node, share_travel};
pub(crate) use walk::{Root, Walk};

#[cfg(doc)]
use crate::ClipPlayer;
use crate::NamePath;
use crate::binding::Binding;

/// Beside a [`ClipPlayer`]: takes a bone's horizontal movement out of the clips, and applies it to the
/// player's node. So a walk goes on from lap to lap, and does not snap back. The bone keeps its rise and
/// fall. Tracks for the translation and the rotation of the node that is moved are not played.
#[derive(Component, Clone, Debug, PartialEq)]
#[component(on_insert = keep_up_axis)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    reflect(Component, Clone),
    type_path = "bevy_orrery::animation"
)]
#[non_exhaustive]
pub struct RootMotion {
    /// The end of the bone's path: mostly its name will do. If it is the player's own node, that
    /// node's parent is the one that is moved.
    pub bone: NamePath,
    /// Whether its turn about `up` is handed over too. The default is false.
    pub turns: bool,
    /// Whether the node is moved. If not, [`ClipPlayer::travel`] just says how far, as for physics. The
    /// default is true.
    pub moves_node: bool,
    /// In the node's own space. If it is `None` when a clip first plays, it is set to the axis of
    /// the node that is nearest to its parent's +Y. So the node may tilt as it likes afterwards.
    pub up: Option<Vec3>,
}

impl RootMotion {
    /// Of this bone.
    pub fn new(bone: impl Into<NamePath>) -> Self {
        Self { bone: bone.into(), turns: false, moves_node: true, up: None }
    }
}

/// One that replaces another of the same bone keeps the axis that was chosen, however the node tilts now.
fn keep_up_axis(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let old = world.get::<Binding>(entity).and_then(|it| Some(it.root.as_ref()?.settings.clone()));
    if let Some((old, mut new)) = old.zip(world.get_mut::<RootMotion>(entity))
        && old.bone == new.bone
    {
        new.up = new.up.or(old.up);
    }
}
