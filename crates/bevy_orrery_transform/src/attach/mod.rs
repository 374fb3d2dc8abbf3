//! A node that follows one entity, and is owned by another.

mod edits;
mod releases;

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;

pub(crate) use releases::pending_release;

use crate::{NodeKind, Walks};

/// Makes a node's local transform count from this entity's pose, in place of its parent's.
///
/// The parent still owns the node: it despawns, clones and hides it. When the target is despawned,
/// the node is released where it stands. Inserting this component keeps the local transform, and so
/// does removing it; [`attach`](crate::NodeMut::attach) is the checked edit.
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

    /// What `entity` is attached to, if the kind `K` heeds that.
    pub(crate) fn target_of<K: NodeKind>(entity: EntityRef) -> Option<Entity> {
        if K::MODIFIERS { entity.get().map(Self::target) } else { None }
    }
}

/// The nodes that are [`AttachedTo`] this entity. It is kept up to date, as `Children` is.
#[derive(Component, Debug, Default)]
#[relationship_target(relationship = AttachedTo)]
#[component(on_add = releases::watch_despawns)]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery",
    reflect(Component)
)]
pub struct Attachments(Vec<Entity>);

/// An attached node that is in the subtree of `top` while its target is not, or the other way round.
pub fn attachment_across(world: &World, top: Entity) -> Option<Entity> {
    let has_an_end = |&entity: &Entity| {
        world.get::<AttachedTo>(entity).is_some() || world.get::<Attachments>(entity).is_some()
    };
    let ends: Vec<_> = world.depth_first(top).ok()?.filter(has_an_end).collect();
    let inside: EntityHashSet = ends.iter().copied().collect();
    ends.into_iter().find_map(|end| {
        let leads_out = world.get::<AttachedTo>(end).is_some_and(|to| !inside.contains(&to.0));
        let mut attached = world.get::<Attachments>(end).into_iter().flat_map(|all| all.iter());
        leads_out.then_some(end).or_else(|| attached.find(|node| !inside.contains(node)))
    })
}
