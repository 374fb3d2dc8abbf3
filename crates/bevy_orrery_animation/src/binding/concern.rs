//! Spares a large rig, such as a whole level, from binding anew for edits that no track can notice.

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_platform::collections::HashSet;

use super::links::{children_in_rig, name_in_rig};
use super::{Fits, Names, PlayedBy};
use crate::{ClipPlayer, NamePath};

/// A smaller rig is bound anew in less time than it takes to keep a [`Concern`].
const LARGE: usize = 64;

/// The part of a rig on which its binding depends.
pub(super) struct Concern {
    /// The last name of each path that is bound, or waits for a node.
    names: HashSet<String>,
    /// The nodes that have one of those names or that a path has fitted, and their ancestors up to the player.
    nodes: EntityHashSet,
    /// How many entities the rig had.
    size: usize,
}

impl Concern {
    /// One for the rig of `names`, if most of it is beyond the reach of so many `paths`.
    pub fn of(names: &Names, paths: usize) -> Option<Box<Self>> {
        let size = names.walked;
        (size > LARGE + 4 * paths)
            .then(|| Box::new(Self { names: HashSet::new(), nodes: EntityHashSet::new(), size }))
    }

    pub fn add_paths<'a>(&mut self, paths: impl IntoIterator<Item = &'a NamePath>) {
        self.names.extend(paths.into_iter().filter_map(|path| path.names().last().cloned()));
    }

    /// Finds the nodes, once all paths are added.
    pub fn find_nodes(&mut self, world: &World, player: Entity, names: &Names, fits: &Fits) {
        self.nodes.insert(player);
        let named = names.named().filter(|it| self.names.contains(it.1)).map(|it| it.0);
        for node in named.chain(fits.0.values().map(|fit| fit.node)) {
            let mut next = Some(node);
            while let Some(node) = next.filter(|&node| self.nodes.insert(node)) {
                next = world
                    .get(node)
                    .map(|&PlayedBy(it)| it)
                    .or_else(|| world.get(node).map(ChildOf::parent));
            }
        }
    }

    /// Whether the binding may be another, now that the nodes `edited` have other names or links.
    /// `arrived` has the [`names_below`] them.
    pub fn is_touched(&self, edited: &[Entity], arrived: &HashSet<&str>) -> bool {
        edited.len() > self.size
            || edited.iter().any(|node| self.nodes.contains(node))
            || self.names.iter().any(|name| arrived.contains(name.as_str()))
    }
}

/// The names at and below `tops`, but for those in the rigs of other players.
pub(crate) fn names_below<'w>(world: &'w World, tops: &[Entity]) -> HashSet<&'w str> {
    let mut waiting: Vec<_> = tops.iter().filter_map(|&top| world.get_entity(top).ok()).collect();
    let (mut seen, mut names) = (EntityHashSet::new(), HashSet::new());
    while let Some(node) = waiting.pop() {
        if !node.contains::<ClipPlayer>() && seen.insert(node.id()) {
            names.extend(name_in_rig(node));
            waiting.extend(children_in_rig(world, node));
        }
    }
    names
}
