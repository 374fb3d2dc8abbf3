//! Copies a subtree.

use bevy_ecs::entity::{EntityCloner, EntityHashMap};
use bevy_ecs::prelude::*;
use bevy_ecs::relationship::RelationshipAccessor;

use super::Walks;
use crate::NodeError;
use crate::edits::OwnSpace;

/// Copies `top` and all below it, but for other shared subtrees. The copy of `top` is the last child of
/// the same parent. It is a new entity, or `onto`. Returns each entity with its copy, depth-first.
///
/// All copies are spawned before any component is cloned, so each component that names an entity of the
/// subtree names its copy.
pub fn copy_subtree(
    world: &mut World,
    top: Entity,
    onto: Option<Entity>,
) -> Result<Vec<(Entity, Entity)>, NodeError> {
    let is_shared = |entity| entity != top && world.get::<OwnSpace>(entity).is_some();
    let originals: Vec<_> = world.depth_first(top)?.prune(is_shared).collect();
    let mut copy = |it| onto.filter(|_| it == top).unwrap_or_else(|| world.spawn_empty().id());
    let pairs: Vec<_> = originals.into_iter().map(|it| (it, copy(it))).collect();
    let mut copies: EntityHashMap<_> = pairs.iter().copied().collect();
    // Lists such as `Children` are filled by their sources. A clone of one would empty it again.
    let lists = world.components().iter_registered().filter(|(_, info)| {
        matches!(
            info.relationship_accessor(),
            Some(RelationshipAccessor::RelationshipTarget { .. })
        )
    });
    let lists: Vec<_> = lists.map(|(id, _)| id).collect();
    let mut cloner = EntityCloner::build_opt_out(world);
    cloner.without_required_by_components(|cloner| _ = cloner.deny_by_ids(lists));
    let mut cloner = cloner.finish();
    for &(original, copy) in &pairs {
        // An observer may have despawned either meanwhile.
        if world.get_entity([original, copy]).is_ok() {
            cloner.clone_entity_mapped(world, original, &mut copies);
        }
    }
    world.flush();
    Ok(pairs)
}
