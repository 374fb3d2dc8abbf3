//! The tree of names below a player.

use bevy_ecs::prelude::*;

use super::NameTree;
use super::fits::Fits;
use super::links::{children_in_rig, name_in_rig};
use crate::{ClipPlayer, NamePath};

/// A player's node, and the named ones below it.
pub(crate) type Names<'w> = NameTree<'w, Entity>;

impl<'w> Names<'w> {
    /// It has room for so many `expected` names from the start.
    pub fn of(world: &'w World, player: Entity, expected: usize) -> Self {
        let top = world.get_entity(player).ok();
        let mut names = Self::new(player, top.and_then(name_in_rig));
        names.reserve(expected);
        let mut stack = Vec::from_iter(top.map(|top| (top, 0)));
        while let Some((node, mut parent)) = stack.pop() {
            names.walked += 1;
            if let Some(name) = name_in_rig(node).filter(|_| node.id() != player) {
                parent = names.push(node.id(), name, parent);
            }
            // A cycle through a node has all its ancestors, so it ends at the player.
            let below = children_in_rig(world, node).rev().filter(|child| child.id() != player);
            stack.extend(below.filter(|it| !it.contains::<ClipPlayer>()).map(|it| (it, parent)));
        }
        names
    }

    /// The node of each of `paths`. `fits` has their earlier nodes, and gets these.
    pub fn nodes_of(&self, paths: &[NamePath], fits: &mut Fits) -> Vec<Option<Entity>> {
        let found = self.resolve(paths, |path| fits.0.get(path).copied());
        let fitted = paths.iter().zip(&found).filter_map(|(path, &fit)| Some((path.clone(), fit?)));
        fits.0.reserve(paths.len().saturating_sub(fits.0.len()));
        fits.0.extend(fitted);
        found.into_iter().map(|fit| Some(fit?.node)).collect()
    }

    /// Forgets `fits` if none of their nodes is here: this is another model.
    pub fn review(&self, fits: &mut Fits) {
        if !fits.0.values().any(|fit| self.has_below_top(fit.node)) {
            fits.0.clear();
        }
    }
}
