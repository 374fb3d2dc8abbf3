//! A node that follows one entity, and is owned by another.

mod edits;
mod kinds;
mod orphans;

use bevy_ecs::prelude::*;

pub use edits::{AttachCommands, AttachEdits};
pub(super) use orphans::pending_release;

/// Makes a node's local transform count from this entity's pose, in place of its parent's.
///
/// The parent still owns the node: it despawns, clones and hides it. When the target is despawned,
/// the node is released where it stands. Inserting this component keeps the local transform, and so
/// does removing it; [`AttachEdits`] has the checked edits.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[relationship(relationship_target = Attachments)]
#[require(crate::tree::ClonedLink<Self>)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery",
    reflect(Component, Clone, Debug, PartialEq)
)]
pub struct AttachedTo(#[entities] pub Entity);

impl AttachedTo {
    /// The entity that the node follows.
    pub fn target(&self) -> Entity {
        self.0
    }
}

/// The nodes that are [`AttachedTo`] this entity. It is kept up to date, as `Children` is.
#[derive(Component, Debug, Default)]
#[relationship_target(relationship = AttachedTo)]
#[component(on_add = orphans::watch_despawns)]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery",
    reflect(Component)
)]
pub struct Attachments(Vec<Entity>);
