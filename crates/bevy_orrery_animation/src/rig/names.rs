//! Finds the node that a path means.

use std::cell::OnceCell;

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;

use super::links::{children_in_rig, name_in_rig};
use crate::clip::Digest;
use crate::{ClipPlayer, Mask, NamePath};

/// The node that each path last led to.
pub(super) type Known = HashMap<Digest, Fit>;

#[derive(Clone, Copy)]
pub(super) struct Fit {
    pub node: Entity,
    /// How many of the path's last names fit the node, or [`EXACTLY`].
    score: usize,
}

const EXACTLY: usize = usize::MAX;

struct Node<'w> {
    entity: Entity,
    name: Option<&'w str>,
    /// The nearest listed node above it.
    parent: Option<usize>,
    digest: Digest,
}

/// A player's node, and then the named ones below it, each after its parent.
pub(super) struct Names<'w> {
    nodes: Vec<Node<'w>>,
    places: EntityHashMap<usize>,
    by_digest: HashMap<Digest, usize>,
    by_name: OnceCell<HashMap<&'w str, Vec<usize>>>,
}

impl<'w> Names<'w> {
    pub fn of(world: &'w World, player: Entity) -> Self {
        let (mut nodes, mut stack) = (Vec::<Node>::new(), Vec::new());
        stack.extend(world.get_entity(player).map(|node| (node, None::<usize>)));
        while let Some((node, mut parent)) = stack.pop() {
            let (entity, name) = (node.id(), name_in_rig(node));
            let digest = match (parent, name) {
                (None, _) => Some(Digest::default()),
                (Some(parent), name) => name.map(|name| nodes[parent].digest.then(name)),
            };
            if let Some(digest) = digest {
                nodes.push(Node { entity, name, parent, digest });
                parent = Some(nodes.len() - 1);
            }
            // A cycle through a node has all its ancestors, so it ends at the player.
            let below = children_in_rig(world, node).rev().filter(|child| child.id() != player);
            stack.extend(below.filter(|it| !it.contains::<ClipPlayer>()).map(|it| (it, parent)));
        }
        // Of nodes with one path, the first is inserted last.
        let listed = nodes.iter().enumerate().rev();
        let places = listed.clone().map(|(at, node)| (node.entity, at)).collect();
        let by_digest = listed.map(|(at, node)| (node.digest, at)).collect();
        Self { nodes, places, by_digest, by_name: OnceCell::new() }
    }

    pub fn has(&self, node: Entity) -> bool {
        self.places.contains_key(&node)
    }

    pub fn has_below(&self, node: Entity) -> bool {
        self.places.get(&node).is_some_and(|&at| at > 0)
    }

    /// The first node whose path ends with `path`.
    pub fn first_with(&self, path: &NamePath) -> Option<Entity> {
        (0..self.nodes.len()).find(|&at| self.ends_with(at, path)).map(|at| self.nodes[at].entity)
    }

    /// Says of each node whether `mask` holds it.
    pub fn held_by(&self, mask: &Mask) -> impl Fn(Entity) -> bool {
        let mut held = Vec::with_capacity(self.nodes.len());
        for (at, node) in self.nodes.iter().enumerate() {
            let parent = node.parent.map(|parent| held[parent]);
            held.push(mask.holds(|path| self.ends_with(at, path), parent));
        }
        move |node| self.places.get(&node).is_some_and(|&at| held[at])
    }

    /// The node of each of `paths`, which all differ. Of those that fit one node, only the best has it.
    pub fn resolve(&self, paths: &[NamePath], known: &mut Known) -> Vec<Option<Entity>> {
        let fits: Vec<_> = paths.iter().map(|path| self.best_fit(path, known)).collect();
        // For each node: the best score, and how many paths have it.
        let mut claims = vec![(0, 0); self.nodes.len()];
        for &(at, score) in fits.iter().flatten() {
            let (best, count) = claims[at];
            claims[at] =
                if score > best { (score, 1) } else { (best, count + usize::from(score == best)) };
        }
        let winner = |(path, fit): (&NamePath, Option<(usize, usize)>)| {
            let (at, score) =
                fit.filter(|&(at, score)| score == EXACTLY || claims[at] == (score, 1))?;
            let node = self.nodes[at].entity;
            known.insert(path.digest(), Fit { node, score });
            Some(node)
        };
        paths.iter().zip(fits).map(winner).collect()
    }

    /// The node of one path, whatever others may fit it.
    pub fn resolve_one(&self, path: &NamePath, known: &Known) -> Option<Entity> {
        self.best_fit(path, known).map(|(at, _)| self.nodes[at].entity)
    }

    /// The place of a node, and its score.
    fn best_fit(&self, path: &NamePath, known: &Known) -> Option<(usize, usize)> {
        let (names, before) = (path.names(), known.get(&path.digest()));
        let stayed = before.and_then(|fit| Some((*self.places.get(&fit.node)?, fit.score)));
        let stayed = stayed.filter(|&(at, _)| self.shared_names(at, names).0 > 0);
        if let Some((_, EXACTLY)) = stayed {
            return stayed;
        }
        let is_exact = |&&at: &&usize| self.shared_names(at, names) == (names.len(), Some(0));
        let exact = self.by_digest.get(&path.digest()).filter(is_exact);
        exact.map(|&at| (at, EXACTLY)).or(stayed).or_else(|| {
            let fits = self.by_name().get(names.last()?.as_str())?.iter();
            let fits = fits.map(|&at| (at, self.shared_names(at, names).0));
            let best = fits.clone().max_by_key(|&(_, score)| score)?;
            // For a left hand that is gone, the right one does not stand in.
            let is_as_good = before.is_none_or(|fit| best.1 >= fit.score.min(names.len()));
            (is_as_good && fits.filter(|&(_, score)| score == best.1).count() == 1).then_some(best)
        })
    }

    /// The empty path means the player's node alone.
    fn ends_with(&self, at: usize, path: &NamePath) -> bool {
        let names = path.names();
        self.shared_names(at, names).0 == names.len() && (at == 0 || !names.is_empty())
    }

    /// How many of the last `names` are those of the node `at` and its ancestors, and the node above
    /// those.
    fn shared_names(&self, at: usize, names: &[String]) -> (usize, Option<usize>) {
        let (mut count, mut next) = (0, Some(at));
        for name in names.iter().rev() {
            match next.map(|at| &self.nodes[at]) {
                Some(node) if node.name == Some(name) => (count, next) = (count + 1, node.parent),
                _ => break,
            }
        }
        (count, next)
    }

    fn by_name(&self) -> &HashMap<&'w str, Vec<usize>> {
        self.by_name.get_or_init(|| {
            let mut by_name = HashMap::<_, Vec<_>>::new();
            for (at, node) in self.nodes.iter().enumerate() {
                node.name.inspect(|&name| by_name.entry(name).or_default().push(at));
            }
            by_name
        })
    }
}
