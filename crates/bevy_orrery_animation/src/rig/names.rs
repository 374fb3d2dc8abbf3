//! Finds the node that a path means.

use std::cell::OnceCell;

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;

use super::links::{listed_below, name_in_rig, parent_in_rig};
use crate::clip::Digest;
use crate::{Mask, NamePath, Player};

/// The node that each path has once led to, name by name.
pub(super) type Known = HashMap<Digest, Entity>;

/// How well a path fits a node: how many of its last names do, or this.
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
            let below = listed_below(node).rev().filter(|&child| child != player);
            let below = below.filter_map(|child| world.get_entity(child).ok());
            let below = below.filter(|&it| parent_in_rig(it) == Some(entity));
            stack.extend(below.filter(|it| !it.contains::<Player>()).map(|it| (it, parent)));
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

    /// The first node below the player with this name.
    pub fn named(&self, name: &str) -> Option<Entity> {
        self.nodes.iter().skip(1).find(|node| node.name == Some(name)).map(|node| node.entity)
    }

    /// Says of each node whether `mask` holds it.
    pub fn held_by(&self, mask: &Mask) -> impl Fn(Entity) -> bool {
        let mut held = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            held.push(mask.holds(node.name, node.parent.map(|parent| held[parent])));
        }
        move |node| self.places.get(&node).is_some_and(|&at| held[at])
    }

    /// The node of each of `paths`, which all differ.
    pub fn resolve(&self, paths: &[NamePath], known: &mut Known) -> Vec<Option<Entity>> {
        let fits: Vec<_> = paths.iter().map(|path| self.best_fit(path, known)).collect();
        // For each node: the best fit, and how many paths have it.
        let mut claims = vec![(0, 0); self.nodes.len()];
        for &(at, fit) in fits.iter().flatten() {
            let (best, count) = claims[at];
            claims[at] =
                (best.max(fit), if fit > best { 1 } else { count + usize::from(fit == best) });
        }
        let wins = |&(at, fit): &(usize, usize)| fit == EXACTLY || claims[at] == (fit, 1);
        fits.into_iter().map(|fit| fit.filter(wins).map(|(at, _)| self.nodes[at].entity)).collect()
    }

    /// The node of one path, whatever others may fit it.
    pub fn resolve_one(&self, path: &NamePath, known: &mut Known) -> Option<Entity> {
        self.best_fit(path, known).map(|(at, _)| self.nodes[at].entity)
    }

    fn best_fit(&self, path: &NamePath, known: &mut Known) -> Option<(usize, usize)> {
        let (names, before) = (path.names(), known.get(&path.digest()).copied());
        let stayed = before.and_then(|node| self.places.get(&node));
        if let Some(&at) = stayed.filter(|&&at| self.shared_names(at, names).0 > 0) {
            return Some((at, EXACTLY));
        }
        let exact = self.by_digest.get(&path.digest());
        if let Some(&at) =
            exact.filter(|&&at| self.shared_names(at, names) == (names.len(), Some(0)))
        {
            known.insert(path.digest(), self.nodes[at].entity);
            return Some((at, EXACTLY));
        }
        // The node of a path that has fitted exactly is gone: no look-alike stands in for it.
        let name = names.last().filter(|_| before.is_none())?;
        let fits = self.by_name().get(name.as_str())?.iter();
        let fits = fits.map(|&at| (at, self.shared_names(at, names).0));
        let best = fits.clone().max_by_key(|&(_, fit)| fit)?;
        (fits.filter(|&(_, fit)| fit == best.1).count() == 1).then_some(best)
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
