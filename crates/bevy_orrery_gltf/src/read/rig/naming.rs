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
    /// Of the path to the player's own node. It is 0 if that path is empty.
    own_cost: u64,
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
        let mut naming = Self { player, adopted, aliases, steps, own_cost: 0 };

        let mut waiting = vec![player];
        while let Some(node) = waiting.pop() {
            let adopted = if node == player { &naming.adopted[..] } else { &[] };
            let children = [&tree.nodes[node].children, adopted].concat();
            naming.tell_apart(tree, &children);
            let above = naming.cost(node);
            for child in children.into_iter().filter(|child| counts.contains_key(child)) {
                let cost = above + name_cost(naming.name(tree, child));
                naming.steps.insert(child, Step { parent: node, cost });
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
        let moves_others = !self.steps.is_empty();
        if !(is_joint || moves_others) || name.is_empty() && self.adopted.is_empty() {
            return;
        }
        let others = || scene.iter().filter(|(node, _)| *node != self.player);
        let is_free =
            |name: &String| !name.is_empty() && others().all(|it| self.name(tree, it.0) != name);
        if let Some(name) = [name.into(), format!("{name}#0")].into_iter().find(is_free) {
            self.own_cost = name_cost(&name);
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

    /// How many numbers the path to a movable node counts as.
    pub fn cost(&self, node: usize) -> u64 {
        self.steps.get(&node).map_or(self.own_cost, |step| step.cost)
    }

    /// The path to a movable node.
    pub fn path(&self, tree: &Tree, node: usize) -> NamePath {
        if node == self.player {
            return self.aliases.get(&node).map(String::as_str).into_iter().collect();
        }
        let line = std::iter::successors(Some(node), |node| Some(self.steps.get(node)?.parent));
        let line: Vec<_> = line.take_while(|&node| node != self.player).collect();
        line.into_iter().rev().map(|node| self.name(tree, node)).collect()
    }
}

fn name_cost(name: &str) -> u64 {
    NAME_COST + name.len() as u64 / 4
}
