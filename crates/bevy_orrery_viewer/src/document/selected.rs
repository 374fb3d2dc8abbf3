//! What lies in the selection. It is listed when the selection or the tree changes.

use std::collections::HashMap;

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_orrery::prelude::*;

#[derive(Default)]
pub struct Selected {
    /// The occurrences that an edit of the selection moves: those below no other, one for each node.
    pub tops: Vec<NodePath>,
    /// By the uses that lead to them, the selected nodes and all below them.
    within: HashMap<Vec<Entity>, EntityHashSet>,
}

impl Selected {
    pub fn of(world: &World) -> Self {
        let (selection, mut selected) = (world.resource::<Selection>(), Self::default());
        for path in selection.iter() {
            let nodes = selected.within.entry(path.uses().to_vec()).or_default();
            let mut waiting = vec![path.node()];
            while let Some(node) = waiting.pop() {
                if nodes.insert(node) {
                    waiting.extend(world.get::<Children>(node).into_iter().flatten());
                }
            }
        }
        let mut seen = EntityHashSet::default();
        let is_top = |path: &&NodePath| {
            let above = match (world.get::<Parent>(path.node()), path.uses()) {
                (Some(link), uses) => Some(NodePath::new(uses, link.parent())),
                (None, [outer @ .., user]) => Some(NodePath::new(outer, *user)),
                (None, []) => None,
            };
            !above.is_some_and(|above| selected.covers(&above)) && seen.insert(path.node())
        };
        Self { tops: selection.iter().filter(is_top).cloned().collect(), ..selected }
    }

    /// Whether `path` is selected, or lies below something that is.
    pub fn covers(&self, path: &NodePath) -> bool {
        path.uses().iter().chain([&path.node()]).enumerate().any(|(nesting, step)| {
            self.within.get(&path.uses()[..nesting]).is_some_and(|nodes| nodes.contains(step))
        })
    }
}
