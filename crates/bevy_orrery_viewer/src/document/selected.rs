//! What lies in the selection. It is listed when the selection or the tree changes.

use std::collections::HashMap;
use std::sync::Arc;

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_orrery::prelude::*;

use super::Document;

#[derive(Default)]
pub struct Selected {
    /// The selected occurrences that lie below no other, one for each node.
    pub tops: Vec<NodePath>,
    /// What a drag moves: the tops, but with the uppermost joints in place of a skinned mesh.
    pub movers: Vec<NodePath>,
    /// By the uses that lead to them, the selected nodes and all below them.
    within: HashMap<Vec<Entity>, EntityHashSet>,
}

/// The skin that places `node`'s mesh, whatever the node's own pose.
pub fn skin_of(world: &World, node: Entity) -> Option<&Skin> {
    world.get(node).or_else(|| world.get(world.get::<DeformedBy>(node)?.0))
}

impl Selected {
    pub fn of(world: &World) -> Self {
        let paths: Vec<_> = world.resource::<Selection>().iter().cloned().collect();
        let (selected, mut movers) = (Self::spanning(world, &paths), Vec::new());
        for top in &selected.tops {
            match skin_of(world, top.node()) {
                Some(skin) => {
                    movers.extend(skin.joints().iter().map(|&it| NodePath::new(top.uses(), it)))
                }
                None => movers.push(top.clone()),
            }
        }
        if movers != selected.tops {
            movers = Self::spanning(world, &movers).tops;
        }
        Self { movers, ..selected }
    }

    /// All but the movers.
    fn spanning(world: &World, paths: &[NodePath]) -> Self {
        let mut selected = Self::default();
        for path in paths {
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
        Self { tops: paths.iter().filter(is_top).cloned().collect(), ..selected }
    }

    /// Whether `path` is selected, or lies below something that is.
    pub fn covers(&self, path: &NodePath) -> bool {
        path.uses().iter().chain([&path.node()]).enumerate().any(|(nesting, step)| {
            self.within.get(&path.uses()[..nesting]).is_some_and(|nodes| nodes.contains(step))
        })
    }
}

impl Document {
    /// The occurrence that was selected last.
    pub fn selection(&self) -> Option<&NodePath> {
        self.world.resource::<Selection>().iter().next_back()
    }

    pub fn is_selected(&self, path: &NodePath) -> bool {
        self.world.resource::<Selection>().contains(path)
    }

    /// Selects `paths`, beside what is selected or in its place.
    pub fn select(&mut self, paths: impl IntoIterator<Item = NodePath>, as_well: bool) {
        self.change_selection(|selection| {
            if !as_well {
                selection.clear();
            }
            paths.into_iter().for_each(|path| _ = selection.insert(path));
        });
    }

    /// Does what a click does: with Shift, it adds to the selection or takes from it.
    pub fn click(&mut self, path: Option<NodePath>, shift: bool) {
        match path {
            Some(path) if shift && self.is_selected(&path) => {
                self.change_selection(|selection| _ = selection.remove(path))
            }
            path => self.select(path, shift),
        }
    }

    pub(super) fn change_selection(&mut self, change: impl FnOnce(&mut Selection)) {
        change(&mut self.world.resource_mut());
        self.selected = Arc::new(Selected::of(&self.world));
    }
}
