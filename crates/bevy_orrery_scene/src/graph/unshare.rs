//! Turns a use into a copy.

use std::iter::successors;

use bevy_ecs::entity::{EntityCloner, EntityHashMap};
use bevy_ecs::prelude::*;
use bevy_orrery_transform::internals::{Sealed, Source};
use bevy_orrery_transform::{NodeEdits, NodeError, PoseModifiers, Walks};

use super::source::{Graph, shown_by};
use super::{NodePath, ReadScene};
use crate::nodes::LookBundle;
use crate::switch::Lod;
use crate::{SceneError, Shape, Strokes, Use};

/// Edits of one use of a shared subtree, on `World`.
pub trait UseEdits: Sealed {
    /// Replaces the [`Use`] on `node` by a copy of its subtree, as the node's first child, and returns
    /// the copy's top. It looks as before, and an edit of it shows nowhere else.
    ///
    /// All components that can be cloned are, and those that name entities of the subtree name their
    /// copies. Meshes stay shared, and the uses within the subtree stay uses.
    /// It is refused if `node` has a `Switch` or a `Lod`, which would count the copy.
    fn unshare(&mut self, node: Entity) -> Result<Entity, SceneError>;
}

impl UseEdits for World {
    fn unshare(&mut self, node: Entity) -> Result<Entity, SceneError> {
        self.get_entity(node).map_err(|_| NodeError::Missing(node))?;
        let root = shown_by(self, node).ok_or(SceneError::NotAUse(node))?;
        if self.shared_root_of(node)? == Some(root) {
            return Err(SceneError::UseCycle(node));
        }
        let is_other_root = |entity| entity != root && self.facts(entity).shared_root.is_some();
        let originals: Vec<_> = self.depth_first(root)?.prune(is_other_root).collect();
        // These nodes gain a child: see `hand_down_look`.
        let is_split =
            |&it: &Entity| self.facts(node).hands_down_look && is_shape_and_use(self.entity(it));
        let mut parents = originals.iter().copied().filter(is_split).chain([node]);
        if let Some(it) =
            parents.find(|&it| self.switch(it).is_some() || self.get::<Lod>(it).is_some())
        {
            return Err(SceneError::ChoosesChildren(it));
        }
        // What a node takes from above ends at the shared root. In the copy it no longer does.
        let mut pinned = Vec::new();
        for &original in &originals {
            let entity = self.entity(original);
            let is_linked_root = original == root && entity.contains::<ChildOf>();
            if is_linked_root || !PoseModifiers::of(entity).follows_parent() {
                pinned
                    .push((original, self.occurrence_transform(NodePath::new(&[node], original))?));
            }
        }
        // Each after those that it follows. The loop above has met any cycle.
        let leader = |&entity: &Entity| self.pose_source().transform_parent(entity).flatten();
        pinned.sort_by_cached_key(|&(original, _)| successors(Some(original), leader).count());

        let mut copies: EntityHashMap<_> =
            originals.iter().map(|&original| (original, self.spawn_empty().id())).collect();
        let mut cloner = EntityCloner::build_opt_out(self);
        cloner.deny::<(ChildOf, Children)>();
        let mut cloner = cloner.finish();
        for &original in &originals {
            let copy = cloner.clone_entity_mapped(self, original, &mut copies);
            match self.get(original).map(ChildOf::parent).filter(|_| original != root) {
                Some(parent) => self.entity_mut(copies[&parent]).add_child(copy),
                None => self.entity_mut(node).insert_child(0, copy),
            };
        }
        for (original, pose) in pinned {
            // A folder has no pose to set, and below a zero scale none can be chosen.
            let _ = self.entity_mut(copies[&original]).set_global_transform(pose);
        }
        if self.facts(node).hands_down_look {
            originals.iter().for_each(|original| hand_down_look(self, node, copies[original]));
        }
        self.entity_mut(node).remove::<Use>();
        Ok(copies[&root])
    }
}

fn is_shape_and_use(node: EntityRef) -> bool {
    node.contains::<Use>() && (node.contains::<Shape>() || node.contains::<Strokes>())
}

/// Gives the look of `user` to the shape of `copy`, and to what `copy` uses.
fn hand_down_look(world: &mut World, user: Entity, copy: Entity) {
    let mut takers = world.entity_mut(copy);
    let has_shape = takers.contains::<Shape>() || takers.contains::<Strokes>();
    let has_use = takers.contains::<Use>();
    // Beside a shape a use hands nothing down, so it moves to a node of its own.
    let moved = is_shape_and_use(takers.as_readonly()).then(|| takers.take::<Use>()).flatten();
    let moved = moved.map(|used| world.spawn((used, ChildOf(copy))).id());
    for taker in (has_shape || has_use).then_some(copy).into_iter().chain(moved) {
        world.entity_mut(taker).remove::<LookBundle>();
        world.entity_mut(user).clone_components::<LookBundle>(taker);
    }
}
