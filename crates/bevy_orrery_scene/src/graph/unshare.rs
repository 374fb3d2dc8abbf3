//! Turns a use into a copy.

use std::iter::successors;

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_orrery_transform::internals::reads::Source;
use bevy_orrery_transform::internals::tree::copy_subtree;
use bevy_orrery_transform::{GlobalTransform, NodeEdits, NodeError, Walks};

use super::source::{Graph, shown_by};
use super::{NodePath, ReadScene};
use crate::switch::Lod;
use crate::{Material, SceneError, Shape, Strokes, Use};

pub(super) fn unshare(world: &mut World, node: Entity) -> Result<Entity, SceneError> {
    world.get_entity(node).map_err(|_| NodeError::Missing(node))?;
    let root = shown_by(world, node).ok_or(SceneError::NotAUse(node))?;
    if world.shared_root_of(node)? == Some(root) {
        return Err(SceneError::UseCycle(node));
    }
    let is_other_root = |entity| entity != root && world.facts(entity).shared_root.is_some();
    let originals: Vec<_> = world.depth_first(root)?.prune(is_other_root).collect();
    let material =
        world.get::<Material>(node).filter(|_| world.facts(node).overrides_materials).cloned();

    // These nodes gain a child: see `override_material`.
    let is_split = |&it: &Entity| material.is_some() && is_shape_and_use(world.entity(it));
    let mut parents = originals.iter().copied().filter(is_split).chain([node]);
    if let Some(it) =
        parents.find(|&it| world.switch(it).is_some() || world.get::<Lod>(it).is_some())
    {
        return Err(SceneError::ChoosesChildren(it));
    }

    let pinned = poses_to_keep(world, node, &originals)?;
    let copies: EntityHashMap<_> = copy_subtree(world, root, None)?.into_iter().collect();
    let top = copies[&root];
    // An observer may have despawned either meanwhile.
    world.get_entity([node, top]).map_err(|error| NodeError::Missing(error.entity()))?;
    world.entity_mut(node).insert_child(0, top).remove::<Use>();
    for (original, pose) in pinned {
        // A folder has no pose to set, and below a zero scale none can be chosen.
        let _ = world.get_entity_mut(copies[&original]).map(|mut it| it.set_global_transform(pose));
    }
    if let Some(material) = material {
        originals.iter().for_each(|it| override_material(world, copies[it], &material));
    }
    Ok(top)
}

/// The world poses of the nodes whose copies would be elsewhere, each after those that it follows.
/// What a node inherits ends at the shared root, which is the first of `originals`. In the copy it goes on.
fn poses_to_keep(
    world: &World,
    user: Entity,
    originals: &[Entity],
) -> Result<Vec<(Entity, GlobalTransform)>, SceneError> {
    let (poses, mut pinned) = (world.pose_source(), Vec::new());
    let leader = |&entity: &Entity| poses.transform_parent(entity).flatten();
    for &original in originals {
        let parent = leader(&original).filter(|_| original != originals[0]);
        if poses.member(original).is_some_and(|member| !member.follows(parent)) {
            pinned.push((original, world.occurrence_transform(NodePath::new(&[user], original))?));
        }
    }
    // The loop above has met any cycle.
    pinned.sort_by_cached_key(|&(original, _)| successors(Some(original), leader).count());
    Ok(pinned)
}

fn is_shape_and_use(node: EntityRef) -> bool {
    node.contains::<Use>() && (node.contains::<Shape>() || node.contains::<Strokes>())
}

/// Gives `material` to the shape of `copy`, and to what `copy` uses.
fn override_material(world: &mut World, copy: Entity, material: &Material) {
    let Ok(mut node) = world.get_entity_mut(copy) else { return };
    // Beside a shape a use overrides nothing, so it moves to a node of its own.
    if is_shape_and_use(node.as_readonly())
        && let Some(used) = node.take::<Use>()
    {
        node.with_child((used, material.clone()));
    }
    if node.contains::<Shape>() || node.contains::<Strokes>() || node.contains::<Use>() {
        node.insert(material.clone());
    }
}
