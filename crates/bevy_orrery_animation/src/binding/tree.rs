//! Finds the node that a path means, in any tree of names.

use std::cell::RefCell;
use std::hash::Hash;

use bevy_platform::collections::HashMap;

use super::endings::Endings;
use super::fits::{EXACTLY, Fit};
use crate::clip::Digest;
use crate::{Mask, NamePath};

struct Node<'a, Id> {
    id: Id,
    name: Option<&'a str>,
    parent: Option<usize>,
    digest: Digest,
}

/// A top node, and named ones below it, each after its parent.
pub(crate) struct NameTree<'a, Id> {
    nodes: Vec<Node<'a, Id>>,
    places: HashMap<Id, usize>,
    /// Of nodes with one path, the first.
    by_digest: HashMap<Digest, usize>,
    endings: RefCell<Option<Endings<'a>>>,
    /// How many entities were looked at to find the nodes.
    pub walked: usize,
}

impl<'a> NameTree<'a, Digest> {
    /// The tree that has just these paths. A node goes by the digest of its path.
    pub fn of_paths(paths: &'a [NamePath]) -> Self {
        let mut tree = Self::new(Digest::default(), None);
        for path in paths {
            path.names().iter().fold(0, |parent, name| {
                let digest = tree.nodes[parent].digest.then(name);
                let known = tree.places.get(&digest).copied();
                known.unwrap_or_else(|| tree.push(digest, name, parent))
            });
        }
        tree
    }
}

impl<'a, Id: Copy + Eq + Hash> NameTree<'a, Id> {
    /// A tree with only its top node, whose position is 0.
    pub fn new(id: Id, name: Option<&'a str>) -> Self {
        let digest = Digest::default();
        Self {
            nodes: vec![Node { id, name, parent: None, digest }],
            places: [(id, 0)].into(),
            by_digest: [(digest, 0)].into(),
            endings: RefCell::default(),
            walked: 0,
        }
    }

    pub fn reserve(&mut self, nodes: usize) {
        self.nodes.reserve(nodes);
        self.places.reserve(nodes);
        self.by_digest.reserve(nodes);
    }

    /// Adds a node below the one at `parent`, and returns its position.
    pub fn push(&mut self, id: Id, name: &'a str, parent: usize) -> usize {
        let (at, digest) = (self.nodes.len(), self.nodes[parent].digest.then(name));
        self.nodes.push(Node { id, name: Some(name), parent: Some(parent), digest });
        self.places.insert(id, at);
        self.by_digest.entry(digest).or_insert(at);
        at
    }

    /// Each node that has a name, with that.
    pub fn named(&self) -> impl Iterator<Item = (Id, &'a str)> {
        self.nodes.iter().filter_map(|node| Some((node.id, node.name?)))
    }

    pub fn has_below_top(&self, node: Id) -> bool {
        self.places.get(&node).is_some_and(|&at| at > 0)
    }

    /// The first node whose path ends with `path`.
    pub fn first_with(&self, path: &NamePath) -> Option<Id> {
        (0..self.nodes.len()).find(|&at| self.ends_with(at, path)).map(|at| self.nodes[at].id)
    }

    /// Says of each node whether `mask` holds it.
    pub fn held_by(&self, mask: &Mask) -> impl Fn(Id) -> bool {
        let mut held = Vec::with_capacity(self.nodes.len());
        for (at, node) in self.nodes.iter().enumerate() {
            let parent = node.parent.map(|parent| held[parent]);
            held.push(mask.holds(|path| self.ends_with(at, path), parent));
        }
        move |node| self.places.get(&node).is_some_and(|&at| held[at])
    }

    /// The fit of each of `paths`, which all differ. Of those that fit one node, only the best has it.
    /// `earlier` gives what a path has fitted before.
    pub fn resolve(
        &self,
        paths: &[NamePath],
        earlier: impl Fn(&NamePath) -> Option<Fit<Id>>,
    ) -> Vec<Option<Fit<Id>>> {
        let fits: Vec<_> = paths.iter().map(|path| self.best_fit(path, earlier(path))).collect();
        // For each node: the best score, and how many paths have it.
        let mut claims = vec![(0, 0); self.nodes.len()];
        for &Fit { node: at, score } in fits.iter().flatten() {
            let (best, count) = claims[at];
            claims[at] =
                if score > best { (score, 1) } else { (best, count + usize::from(score == best)) };
        }
        let wins = |fit: &Fit<usize>| fit.score == EXACTLY || claims[fit.node] == (fit.score, 1);
        let named = |Fit { node, score }: Fit<usize>| Fit { node: self.nodes[node].id, score };
        fits.into_iter().map(|fit| fit.filter(wins).map(named)).collect()
    }

    /// It names its node by position.
    fn best_fit(&self, path: &NamePath, before: Option<Fit<Id>>) -> Option<Fit<usize>> {
        let names = path.names();
        let stayed =
            before.and_then(|it| Some(Fit { node: *self.places.get(&it.node)?, score: it.score }));
        let stayed = stayed
            .filter(|fit| names.last().is_some_and(|last| self.nodes[fit.node].name == Some(last)));
        if stayed.is_some_and(|fit| fit.score == EXACTLY) {
            return stayed;
        }
        let exact = self.by_digest.get(&path.digest());
        exact.map(|&node| Fit { node, score: EXACTLY }).or(stayed).or_else(|| {
            let mut endings = self.endings.borrow_mut();
            let endings = endings.get_or_insert_with(|| Endings::new(self.nodes.len()));
            let node = endings.best(names, |at| (self.nodes[at].name, self.nodes[at].parent))?;
            let best = Fit { node, score: self.shared_names(node, names).0 as u32 };
            // For a left hand that is gone, the right one does not stand in.
            let is_as_good =
                before.is_none_or(|fit| best.score >= fit.score.min(names.len() as u32));
            is_as_good.then_some(best)
        })
    }

    /// The empty path means the top node alone.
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
}
