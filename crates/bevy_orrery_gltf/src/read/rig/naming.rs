//! A file names a node by its index, and a clip by a path of names. This chooses the node that the
//! paths start at, and gives an alias to each node that its name does not single out.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use bevy_orrery_animation::NamePath;

use crate::read::tree::{Link, Tree};

/// What a name in a path counts against the limit of numbers, besides its text.
const NAME_COST: u64 = 16;

pub struct Naming {
    /// The root that has most of what can move.
    pub player: usize,
    /// The other roots that have any of it. In a path they are as children of the first.
    pub adopted: Vec<usize>,
    pub aliases: BTreeMap<usize, String>,
    /// For each node on the way to one that can move, but for the player.
    steps: HashMap<usize, Step>,
}

#[derive(Clone, Copy)]
struct Step {
    parent: usize,
    /// Of the whole path down to the node.
    cost: u64,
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
        let (aliases, steps) = Default::default();
        let mut naming = Self { player, adopted, aliases, steps };

        let mut waiting = vec![player];
        while let Some(node) = waiting.pop() {
            let adopted = if node == player { &naming.adopted[..] } else { &[] };
            let children = [&tree.nodes[node].children, adopted].concat();
            naming.tell_apart(tree, &children);
            let above = naming.cost(node);
            for child in children.into_iter().filter(|child| counts.contains_key(child)) {
                let cost = above + NAME_COST + naming.name(tree, child).len() as u64 / 4;
                naming.steps.insert(child, Step { parent: node, cost });
                waiting.push(child);
            }
        }
        Some(naming)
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

    /// How many numbers the path to a movable node counts as.
    pub fn cost(&self, node: usize) -> u64 {
        self.steps.get(&node).map_or(0, |step| step.cost)
    }

    /// The path to a movable node.
    pub fn path(&self, tree: &Tree, node: usize) -> NamePath {
        let line = std::iter::successors(Some(node), |node| Some(self.steps.get(node)?.parent));
        let line: Vec<_> = line.take_while(|&node| node != self.player).collect();
        line.into_iter().rev().map(|node| self.name(tree, node)).collect()
    }
}
