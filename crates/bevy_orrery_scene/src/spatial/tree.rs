//! A tree of boxes that is cheap to refit.
//!
//! It has no links. The entries stand in a row, eight to a node, and so do the nodes of each level:
//! node `n` is lane `n % 8` of node `n / 8` above. Each box is the exact union of those below it.

use super::{Boxes, LANES, prefetch_whole};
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
        tree.fill(box_of, |limit, bounds| {
            *limit = bounds.girth() * WEAR;
            false
        });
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

    /// Asks for the memory that [`set`](Self::set) will touch first.
    #[inline]
    pub fn prefetch(&self, position: u32) {
        prefetch_whole(&self.levels[0][position as usize / LANES]);
    }

    /// Gives the entries at these positions new boxes.
    pub fn set(&mut self, boxes: impl Iterator<Item = (u32, Aabb)>) {
        let Some(lowest) = self.levels.first_mut() else { return };
        let place = |(position, bounds): (u32, Aabb)| {
            lowest[position as usize / LANES].set(position as usize % LANES, bounds);
            position as usize / LANES
        };
        let mut nodes: Vec<_> = boxes.map(place).collect();
        nodes.sort_unstable();
        for level in 0..self.levels.len() {
            nodes.dedup();
            for node in &mut nodes {
                self.hand_up(level, *node, wears_out);
                *node /= LANES;
            }
        }
    }

    /// Gives every entry a new box.
    pub fn refit(&mut self, box_of: impl Fn(u32) -> Aabb) {
        self.fill(box_of, wears_out);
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

    fn fill(&mut self, box_of: impl Fn(u32) -> Aabb, judge: impl Fn(&mut f32, Aabb) -> bool) {
        let Some(lowest) = self.levels.first_mut() else { return };
        for (node, ids) in lowest.iter_mut().zip(self.ids.chunks(LANES)) {
            ids.iter().enumerate().for_each(|(lane, &id)| node.set(lane, box_of(id)));
        }
        for level in 0..self.levels.len() {
            (0..self.levels[level].len()).for_each(|node| self.hand_up(level, node, &judge));
        }
    }

    /// Gives a node's box to the one above. `judge` says by its limit if a lowest one has worn out.
    #[inline]
    fn hand_up(&mut self, level: usize, node: usize, judge: impl Fn(&mut f32, Aabb) -> bool) {
        let bounds = self.levels[level][node].union();
        self.worn += usize::from(level == 0 && judge(&mut self.limits[node], bounds));
        match self.levels.get_mut(level + 1) {
            Some(upper) => upper[node / LANES].set(node % LANES, bounds),
            None => self.bounds = bounds.filled(),
        }
    }
}

/// Whether a node with this box is worn for the first time.
#[inline]
fn wears_out(limit: &mut f32, bounds: Aabb) -> bool {
    let is_worn = bounds.girth() > *limit;
    *limit = if is_worn { f32::INFINITY } else { *limit };
    is_worn
}
