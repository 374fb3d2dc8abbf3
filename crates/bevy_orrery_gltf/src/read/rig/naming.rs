//! A file names a node by its index, and a clip by a path of names. This chooses the node that the
//! paths start at, and gives an alias to each node that its name does not single out.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use bevy_orrery_animation::NamePath;

use crate::GltfError;
use crate::budget::Budget;
use crate::read::tree::{Link, Tree};

/// The bytes of a name in a path, besides its text.
const NAME_COST: u64 = 128;

pub struct Naming {
    /// The root that has most of what can move.
    pub player: usize,
    /// The other roots that have any of it. In a path they are as children of the first.
    pub adopted: Vec<usize>,
    pub aliases: BTreeMap<usize, String>,
    /// For each node on the way to one that can move, but for the player.
    parents: HashMap<usize, usize>,
    paths: HashMap<usize, NamePath>,
}

impl Naming {
    /// `movable` has the nodes of `scene` that a clip of this file, or of another, may be for.
    pub fn new(tree: &Tree, scene: &[Link], movable: &BTreeSet<usize>) -> Option<Self> {
        // How many of them each node has at or below it.
        let mut counts: HashMap<_, usize> = movable.iter().map(|&node| (node, 1)).collect();
        for &(node, parent) in scene.iter().rev() {
            if let Some((&count, parent)) = counts.get(&node).zip(parent) {
                *counts.entry(parent).or_default() += count;
            }
        }
        let roots = || scene.iter().filter(|(_, parent)| parent.is_none()).map(|&(root, _)| root);
        let player = roots().rev().max_by_key(|root| counts.get(root))?;
        let adopted = roots().filter(|root| *root != player && counts.contains_key(root)).collect();
        let (aliases, parents, paths) = Default::default();
        let mut naming = Self { player, adopted, aliases, parents, paths };

        let mut waiting = vec![player];
        while let Some(node) = waiting.pop() {
            let adopted = if node == player { &naming.adopted[..] } else { &[] };
            let children = [&tree.nodes[node].children, adopted].concat();
            naming.tell_apart(tree, &children);
            for child in children.into_iter().filter(|child| counts.contains_key(child)) {
                naming.parents.insert(child, node);
                waiting.push(child);
            }
        }
        Some(naming)
    }

    /// Has the tracks of the player's own node go by a name. The empty path means the node of any
    /// player, which is right for a model that moves as a whole, but not for a bone or for one of
    /// several roots.
    ///
    /// The name is an alias, so that the node can be renamed, as any other player's can.
    pub fn name_player(&mut self, tree: &Tree, scene: &[Link], is_joint: bool) {
        let name = self.name(tree, self.player);
        let moves_others = !self.parents.is_empty();
        if !(is_joint || moves_others) || name.is_empty() && self.adopted.is_empty() {
            return;
        }
        let others = || scene.iter().filter(|(node, _)| *node != self.player);
        let is_free =
            |name: &String| !name.is_empty() && others().all(|it| self.name(tree, it.0) != name);
        if let Some(name) = [name.into(), format!("{name}#0")].into_iter().find(is_free) {
            self.aliases.insert(self.player, name);
        }
    }

    /// The first of like-named siblings keeps its name, and the second becomes `name#2`. Those with
    /// no name become `#1`, `#2` and so on. So files with the same tree have the same paths.
    fn tell_apart(&mut self, tree: &Tree, siblings: &[usize]) {
        let name = |node: usize| tree.nodes[node].name.as_deref().unwrap_or_default();
        let taken: HashSet<_> = siblings.iter().map(|&node| name(node)).collect();
        let mut counts = HashMap::<_, usize>::new();
        for &node in siblings {
            let (name, count) = (name(node), counts.entry(name(node)).or_default());
            *count += 1;
            if *count == 1 && !name.is_empty() {
                continue;
            }
            while taken.contains(&*format!("{name}#{count}")) {
                *count += 1;
            }
            self.aliases.insert(node, format!("{name}#{count}"));
        }
    }

    fn name<'a>(&'a self, tree: &'a Tree, node: usize) -> &'a str {
        self.aliases.get(&node).or(tree.nodes[node].name.as_ref()).map_or("", String::as_str)
    }

    /// Makes the paths to `nodes`. One that comes after a node below it shares that one's memory.
    pub fn add_paths(
        &mut self,
        tree: &Tree,
        nodes: impl Iterator<Item = usize>,
        budget: &mut Budget,
    ) -> Result<(), GltfError> {
        let own = self.aliases.get(&self.player).map(String::as_str).into_iter().collect();
        self.paths.insert(self.player, own);
        for node in nodes {
            if self.paths.contains_key(&node) {
                continue;
            }
            let line = std::iter::successors(Some(node), |node| self.parents.get(node).copied());
            let mut line: Vec<_> = line.take_while(|&node| node != self.player).collect();
            line.reverse();
            let names = || line.iter().map(|&node| self.name(tree, node));
            budget.spend(
                names().map(|name| NAME_COST + name.len() as u64).sum(),
                "names",
                tree.place(node),
            )?;
            for (node, path) in line.iter().zip(NamePath::from_iter(names()).starts()) {
                self.paths.entry(*node).or_insert(path);
            }
        }
        Ok(())
    }

    /// The path to a node that has been added.
    pub fn path(&self, node: usize) -> NamePath {
        self.paths[&node].clone()
    }
}
