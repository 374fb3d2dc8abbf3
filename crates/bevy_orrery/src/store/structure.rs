//! The hierarchy of a stored scene, and its sharing. A node goes by its number, depth-first.

use bevy_ecs::entity::EntityIndexSet;
use bevy_ecs::prelude::*;
use bevy_orrery_scene::{InheritedVisibility, SceneEdits, SharedRoot, Use};
use bevy_orrery_transform::{Transform, Transform2d, Transform64, Walks};
use serde::{Deserialize, Serialize};

use super::Spawned;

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

/// The entities with no parent that are part of a scene, in the order in which a visit meets them.
pub(super) fn tops(world: &World) -> Vec<Entity> {
    let is_node = |it: &EntityRef| {
        it.contains::<Transform>()
            || it.contains::<Transform64>()
            || it.contains::<Transform2d>()
            || it.contains::<InheritedVisibility>()
            || it.contains::<Children>()
    };
    let tops = world.iter_entities().filter(|it| !it.contains::<ChildOf>()).filter(is_node);
    let mut tops: Vec<_> = tops.map(|it| it.id()).collect();
    tops.sort_unstable_by_key(|top| top.index_u32());
    tops
}

impl Structure {
    /// That of all at and below `tops`, and of what they use. Also gives the entity of each node.
    pub fn of(world: &World, tops: Vec<Entity>) -> (Self, EntityIndexSet) {
        let is_shared = |&entity: &Entity| world.get::<SharedRoot>(entity).is_some();
        let used = |entity| world.get(entity).map(Use::root).filter(is_shared);
        let (mut tops, mut nodes) = (std::collections::VecDeque::from(tops), EntityIndexSet::new());
        while let Some(top) = tops.pop_front() {
            let Ok(walk) = world.depth_first(top) else { continue };
            tops.extend(walk.prune(|entity| !nodes.insert(entity)).filter_map(used));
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
        (structure, nodes)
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

    /// Gives `nodes` this structure. One that an observer has despawned meanwhile is left out.
    pub fn link(&self, world: &mut World, nodes: &[Entity]) -> Spawned {
        let shared: Vec<_> =
            self.shared.iter().map(|&root| world.share(nodes[root as usize]).ok()).collect();
        for &(node, used) in &self.uses {
            if let (Ok(mut node), Some(used)) =
                (world.get_entity_mut(nodes[node as usize]), &shared[used as usize])
            {
                node.insert(Use::new(used));
            }
        }
        let mut roots = Vec::new();
        for (&node, parent) in nodes.iter().zip(&self.parents) {
            let Ok(mut node) = world.get_entity_mut(node) else { continue };
            match *parent {
                Some(parent) => _ = node.insert(ChildOf(nodes[parent as usize])),
                None => roots.extend((!node.contains::<SharedRoot>()).then(|| node.id())),
            }
        }
        Spawned { roots, shared: shared.into_iter().flatten().collect() }
    }
}
