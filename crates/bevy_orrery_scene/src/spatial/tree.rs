//! A tree of boxes that is cheap to refit.
//!
//! It has no links. The entries stand in a row, eight to a node, and so do the nodes of each level:
//! node `n` is lane `n % 8` of node `n / 8` above. Each box is the exact union of those below it.

use super::{Boxes, LANES};
use crate::Aabb;

/// A lowest node is *worn* once the sum of its sides has grown by this factor.
const WEAR: f32 = 1.5;

#[derive(Default)]
pub(crate) struct Tree {
    /// The id at each position.
    ids: Vec<u32>,
    /// From the lowest up. The last has one node.
    levels: Vec<Vec<Boxes>>,
    bounds: Option<Aabb>,
    /// For each lowest node, the girth at which it is worn. Infinite once it has been counted.
    limits: Vec<f32>,
    worn: usize,
}

/// A node of a [`Tree`].
#[derive(Clone, Copy)]
pub(crate) struct Branch {
    level: u32,
    node: u32,
}

/// What a lane of a node stands for.
#[derive(Clone, Copy)]
pub(crate) enum Below {
    Branch(Branch),
    Entry(u32),
}

impl Tree {
    /// A tree of `ids`, which are in the order of [`neighbours_together`](super::neighbours_together).
    pub fn new(ids: Vec<u32>, box_of: impl Fn(u32) -> Aabb) -> Self {
        let mut tree = Self { ids, ..Self::default() };
        tree.make_room();
        tree.fill(box_of, |limit, bounds| *limit = bounds.girth() * WEAR);
        tree
    }

    /// The union of all boxes.
    pub fn bounds(&self) -> Option<Aabb> {
        self.bounds
    }

    /// The top node.
    #[inline]
    pub fn top(&self) -> Option<Branch> {
        self.bounds.map(|_| Branch { level: self.levels.len() as u32 - 1, node: 0 })
    }

    #[inline]
    pub fn boxes(&self, branch: Branch) -> &Boxes {
        &self.levels[branch.level as usize][branch.node as usize]
    }

    /// What a lane that has a box stands for.
    #[inline]
    pub fn below(&self, branch: Branch, lane: usize) -> Below {
        let node = branch.node * LANES as u32 + lane as u32;
        match branch.level.checked_sub(1) {
            Some(level) => Below::Branch(Branch { level, node }),
            None => Below::Entry(self.ids[node as usize]),
        }
    }

    /// Whether so many boxes have left their neighbours that a new order would pay.
    pub fn is_worn(&self) -> bool {
        self.limits.len() > 1 && self.worn > self.limits.len() / 4
    }

    /// Adds an entry with no box yet, and returns its position.
    pub fn push(&mut self, id: u32) -> u32 {
        self.ids.push(id);
        self.make_room();
        self.ids.len() as u32 - 1
    }

    /// Gives the entry at `position` a new box.
    #[inline]
    pub fn set(&mut self, position: u32, mut bounds: Aabb) {
        let mut position = position as usize;
        for (level, nodes) in self.levels.iter_mut().enumerate() {
            let (node, lane) = (&mut nodes[position / LANES], position % LANES);
            if node.get(lane) == bounds {
                return;
            }
            node.set(lane, bounds);
            (position, bounds) = (position / LANES, node.union());
            if level == 0 {
                self.worn += wears_out(&mut self.limits[position], bounds);
            }
        }
        self.bounds = bounds.filled();
    }

    /// Gives every entry a new box.
    pub fn refit(&mut self, box_of: impl Fn(u32) -> Aabb) {
        let mut worn = self.worn;
        self.fill(box_of, |limit, bounds| worn += wears_out(limit, bounds));
        self.worn = worn;
    }

    /// Adds lowest nodes and levels until each id has a lane.
    fn make_room(&mut self) {
        let mut nodes = self.ids.len().div_ceil(LANES);
        self.limits.resize(nodes, 0.0);
        for level in 0.. {
            if level == self.levels.len() {
                let mut top = Boxes::EMPTY;
                top.set(0, self.bounds.unwrap_or(Aabb::EMPTY));
                self.levels.push(vec![top]);
            }
            self.levels[level].resize(nodes, Boxes::EMPTY);
            if nodes <= 1 {
                break;
            }
            nodes = nodes.div_ceil(LANES);
        }
    }

    /// Works out every box. `judge` gets the limit and the box of each lowest node.
    fn fill(&mut self, box_of: impl Fn(u32) -> Aabb, mut judge: impl FnMut(&mut f32, Aabb)) {
        let Some(lowest) = self.levels.first_mut() else { return };
        for (node, ids) in lowest.iter_mut().zip(self.ids.chunks(LANES)) {
            ids.iter().enumerate().for_each(|(lane, &id)| node.set(lane, box_of(id)));
        }
        for level in 0..self.levels.len() {
            let (lower, upper) = self.levels.split_at_mut(level + 1);
            for (node, bounds) in lower[level].iter().map(Boxes::union).enumerate() {
                if level == 0 {
                    judge(&mut self.limits[node], bounds);
                }
                match upper.first_mut() {
                    Some(upper) => upper[node / LANES].set(node % LANES, bounds),
                    None => self.bounds = bounds.filled(),
                }
            }
        }
    }
}

/// One if a node with this box is worn for the first time, else zero.
#[inline]
fn wears_out(limit: &mut f32, bounds: Aabb) -> usize {
    let is_worn = bounds.girth() > *limit;
    *limit = if is_worn { f32::INFINITY } else { *limit };
    is_worn.into()
}
