//! The hierarchy of a stored scene, and its sharing. A node goes by its number, depth-first.

use std::collections::VecDeque;

use bevy_ecs::entity::{EntityHashSet, EntityIndexSet};
use bevy_ecs::prelude::*;
use bevy_orrery_scene::SharedRoot;
use serde::{Deserialize, Serialize};

use super::StoreError;
use crate::prelude::*;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Structure {
    /// For each node. A parent comes before its children.
    parents: Vec<Option<u32>>,
    /// The shared roots.
    shared: Vec<u32>,
    /// Each node with a use, and the position in `shared` of what it uses.
    uses: Vec<(u32, u32)>,
}

pub(super) fn is_node(entity: &EntityRef) -> bool {
    entity.contains::<Transform>()
        || entity.contains::<Transform64>()
        || entity.contains::<Transform2d>()
        || entity.contains::<InheritedVisibility>()
}

fn is_in_a_scene(entity: &EntityRef) -> bool {
    is_node(entity) || entity.contains::<Children>()
}

/// The entities with no parent that are part of a scene, in the order in which a visit meets them.
pub(super) fn tops(world: &World) -> Vec<Entity> {
    let tops = world.iter_entities().filter(|it| !it.contains::<ChildOf>() && is_in_a_scene(it));
    let mut tops: Vec<_> = tops.map(|it| it.id()).collect();
    tops.sort_unstable_by_key(|top| top.index_u32());
    tops
}

impl Structure {
    /// That of all at and below `top`, and of what they use; or with none that of the whole scene. Also
    /// gives the entity of each node.
    pub fn of(world: &World, top: Option<Entity>) -> Result<(Self, EntityIndexSet), StoreError> {
        let is_shared = |&entity: &Entity| world.get::<SharedRoot>(entity).is_some();
        let used = |entity| world.get(entity).map(Use::root).filter(is_shared);
        let mut tops = VecDeque::from(top.map_or_else(|| tops(world), |top| vec![top]));
        let mut nodes = EntityIndexSet::new();
        while let Some(top) = tops.pop_front() {
            tops.extend(
                world.depth_first(top)?.prune(|entity| !nodes.insert(entity)).filter_map(used),
            );
        }
        // No top leads to a cycle of parents.
        for entity in world.iter_entities().take_while(|_| top.is_none()) {
            if is_in_a_scene(&entity) && !nodes.contains(&entity.id()) {
                world.ancestors(entity.id()).map(drop)?;
            }
        }
        let roots: EntityIndexSet = nodes.iter().copied().filter(is_shared).collect();
        let position = |set: &EntityIndexSet, entity| set.get_index_of(&entity).map(|at| at as u32);
        let numbered = || (0..).zip(nodes.iter().copied());
        let parent = |(node, entity)| {
            position(&nodes, world.get(entity).map(ChildOf::parent)?)
                .filter(|&parent| parent < node)
        };
        let structure = Self {
            parents: numbered().map(parent).collect(),
            shared: roots.iter().filter_map(|&root| position(&nodes, root)).collect(),
            uses: numbered()
                .filter_map(|(node, it)| Some((node, position(&roots, used(it)?)?)))
                .collect(),
        };
        Ok((structure, nodes))
    }

    pub fn len(&self) -> usize {
        self.parents.len()
    }

    pub fn check(&self) -> Result<(), String> {
        let is_late =
            |(node, parent): (usize, &Option<u32>)| parent.is_some_and(|it| it as usize >= node);
        if let Some(node) = self.parents.iter().enumerate().position(is_late) {
            return Err(format!("the parent of node {node} does not come before it"));
        }
        let mut named = self.shared.iter().chain(self.uses.iter().map(|(node, _)| node));
        if let Some(node) = named.find(|&&node| node as usize >= self.len()) {
            return Err(format!("node {node} is shared or a use, but there are {}", self.len()));
        }
        match self.uses.iter().find(|&&(_, used)| used as usize >= self.shared.len()) {
            Some((node, used)) => Err(format!(
                "node {node} uses shared subtree {used}, but there are {}",
                self.shared.len()
            )),
            None => Ok(()),
        }
    }

    /// Gives `nodes` this structure, and takes away any other. Returns the roots and the shared subtrees.
    /// A node that an observer has despawned meanwhile is left out. The first gets `parent`, at that position.
    pub fn link(
        &self,
        world: &mut World,
        nodes: &[Entity],
        parent: Option<(Entity, usize)>,
    ) -> (Vec<Entity>, Vec<Shared>) {
        let shared = self.share(world, nodes);
        let mut roots = Vec::new();
        for (number, (&node, above)) in nodes.iter().zip(&self.parents).enumerate() {
            let outside = parent.filter(|_| number == 0);
            let above = above.map(|it| nodes[it as usize]).or(outside.map(|it| it.0));
            let above = above.filter(|&it| world.get_entity(it).is_ok());
            let Ok(mut node) = world.get_entity_mut(node) else { continue };
            let (id, is_shared) = (node.id(), node.contains::<SharedRoot>());
            match above {
                _ if above == node.get().map(ChildOf::parent) => {}
                Some(above) => _ = node.insert(ChildOf(above)),
                None => _ = node.remove::<ChildOf>(),
            }
            roots.extend((self.parents[number].is_none() && !is_shared).then_some(id));
        }
        (roots, shared)
    }

    /// Puts the children of `nodes` in their stored order, and the first node at its position.
    pub fn order(
        &self,
        world: &mut World,
        nodes: &EntityIndexSet,
        parent: Option<(Entity, usize)>,
    ) {
        for &node in nodes {
            if let Some(mut children) = world.get_mut::<Children>(node)
                && !children.iter().is_sorted_by_key(|it| nodes.get_index_of(&it))
            {
                children.sort_by_cached_key(|it| nodes.get_index_of(it));
            }
        }
        if let Some((parent, position)) = parent
            && let Some(mut children) = world.get_mut::<Children>(parent)
            && let Some(now) = children.iter().position(|it| it == nodes[0])
        {
            let position = position.min(children.len() - 1);
            (now..position).for_each(|at| children.swap(at, at + 1));
            (position..now).rev().for_each(|at| children.swap(at, at + 1));
        }
    }

    fn share(&self, world: &mut World, nodes: &[Entity]) -> Vec<Shared> {
        let roots: EntityHashSet = self.shared.iter().map(|&it| nodes[it as usize]).collect();
        let users: EntityHashSet = self.uses.iter().map(|it| nodes[it.0 as usize]).collect();
        for &node in nodes {
            let Ok(mut node) = world.get_entity_mut(node) else { continue };
            if node.contains::<Use>() && !users.contains(&node.id()) {
                node.remove::<Use>();
            }
            match (node.is_despawned(), roots.contains(&node.id())) {
                (true, _) => {}
                // It is marked first, as its attachments are stored as they were, whatever they cross.
                (_, true) => _ = node.insert_if_new(SharedRoot::default()),
                (_, false) if node.contains::<SharedRoot>() => _ = node.remove::<SharedRoot>(),
                (_, false) => {}
            }
        }
        // Only a root that an observer has despawned cannot be shared.
        let shared: Vec<_> =
            self.shared.iter().map(|&root| world.share(nodes[root as usize]).ok()).collect();
        for &(node, used) in &self.uses {
            if let (Ok(mut node), Some(used)) =
                (world.get_entity_mut(nodes[node as usize]), &shared[used as usize])
            {
                node.insert(Use::new(used));
            }
        }
        shared.into_iter().flatten().collect()
    }
}
