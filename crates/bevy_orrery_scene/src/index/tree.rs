//! Finds the items of a scope by where they are.
//!
//! A leaf of the tree is a *cluster* of items that were near each other when the tree was built, and
//! whose keys follow each other. So the tree is small, a query reads its items in runs, and most moves
//! do not touch it. An item that came later, or has left its cluster, is *loose*: a leaf by itself.

use glam::Vec3;
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace};

use crate::Aabb;

const CLUSTER: usize = u16::BITS as usize;
/// parry's builder mislays the keys of fewer than three leaves.
const FEWEST_BUILT: usize = 2 * CLUSTER + 1;
/// How far an item may stray from its leaf's first box, and how much more than needed a cluster's box
/// grows at a time, as shares of the longest side.
const STRAY: f32 = 0.5;
const SLACK: f32 = 0.05;

struct Cluster {
    /// The box of its leaf. It only grows.
    bounds: Aabb,
    /// What its members must stay within.
    limit: Aabb,
    members: u16,
}

#[derive(Default)]
pub(super) struct Tree {
    /// The leaves are the clusters, and after them the keys of the loose items.
    pub bvh: Bvh,
    clusters: Vec<Cluster>,
    /// Items that may have a box, but are in no leaf yet.
    newcomers: Vec<u32>,
    /// Items that came, went or strayed since the tree was built.
    turnover: usize,
    /// Leaves that changed since the tree was fitted.
    moves: usize,
}

impl Tree {
    /// Builds a tree, and puts `boxes` in its order: an item's new key must be its position there.
    pub fn build(boxes: &mut [(u32, Aabb)]) -> Self {
        gather_neighbours(boxes);
        let cluster = |members: &[(u32, Aabb)]| {
            let bounds = members.iter().fold(members[0].1, |all, &(_, bounds)| all.union(bounds));
            let members = u16::MAX >> (CLUSTER - members.len());
            Cluster { bounds, limit: widened(bounds, bounds, STRAY), members }
        };
        let clusters: Vec<_> = boxes.chunks(CLUSTER).map(cluster).collect();
        let leaves = clusters.iter().map(|cluster| cluster.bounds.to_parry()).enumerate();
        Self { bvh: Bvh::from_iter(BvhBuildStrategy::Binned, leaves), clusters, ..Self::default() }
    }

    /// Whether enough has changed, among this many items with a box, to pay for a new tree.
    pub fn is_worn(&self, items: usize) -> bool {
        items >= FEWEST_BUILT && self.turnover > items / 2
    }

    /// The keys of the items in a leaf.
    #[inline]
    pub fn keys(&self, leaf: u32) -> impl Iterator<Item = u32> + use<> {
        let (first, members) = match self.clusters.get(leaf as usize) {
            Some(cluster) => (leaf * CLUSTER as u32, cluster.members),
            None => (leaf - self.clusters.len() as u32, 1),
        };
        let len = u16::BITS - members.leading_zeros();
        (0..len).filter(move |bit| members >> bit & 1 == 1).map(move |bit| first + bit)
    }

    /// Reads what [`update`](Self::update) will.
    #[inline]
    pub fn warm(&self, key: u32) {
        let leaf = self.bvh.leaf_node(self.clusters.len() as u32 + key).map(|leaf| leaf.mins().x);
        std::hint::black_box((leaf, self.is_clustered(key)));
    }

    #[inline]
    fn is_clustered(&self, key: u32) -> bool {
        let cluster = self.clusters.get(key as usize / CLUSTER);
        cluster.is_some_and(|cluster| cluster.members >> (key as usize % CLUSTER) & 1 == 1)
    }

    /// Notes an item's new box, or that it has none.
    #[inline]
    pub fn update(&mut self, key: u32, new: Option<Aabb>) {
        let loose_leaf = self.clusters.len() as u32 + key;
        if self.is_clustered(key) {
            let leaf = key as usize / CLUSTER;
            let cluster = &mut self.clusters[leaf];
            if let Some(new) = new.filter(|new| cluster.limit.contains(new)) {
                if !cluster.bounds.contains(&new) {
                    cluster.bounds = cluster.bounds.union(widened(new, cluster.bounds, SLACK));
                    self.bvh.insert(cluster.bounds.to_parry(), leaf as u32);
                }
                return;
            }
            cluster.members &= !(1 << (key as usize % CLUSTER));
        } else if let Some(leaf) = self.bvh.leaf_node(loose_leaf) {
            if let Some(new) = new {
                if !leaf.contains_aabb(&new.to_parry()) {
                    self.moves += 1;
                    self.bvh.insert(widened(new, new, STRAY).to_parry(), loose_leaf);
                }
                return;
            }
            self.bvh.remove(loose_leaf);
        } else if new.is_none() {
            return;
        }
        self.turnover += 1;
        self.newcomers.extend(new.map(|_| key));
    }

    /// Gives the newcomers their leaves. A tree gets worse with each move, so it is mended after a
    /// number of them that pays for that.
    pub fn settle(&mut self, bounds_of: impl Fn(u32) -> Option<Aabb>) {
        for key in std::mem::take(&mut self.newcomers) {
            if let Some(bounds) = bounds_of(key) {
                self.bvh.insert(bounds.to_parry(), self.clusters.len() as u32 + key);
            }
        }
        if self.moves > self.bvh.leaf_count() as usize + 8 {
            let mut workspace = BvhWorkspace::default();
            self.bvh.refit(&mut workspace);
            self.bvh.optimize_incremental(&mut workspace);
            self.bvh.refit(&mut workspace);
            self.moves = 0;
        }
    }
}

/// `bounds`, with a margin that is this share of the longest side of `measure`.
#[inline]
fn widened(bounds: Aabb, measure: Aabb, share: f32) -> Aabb {
    let margin = (measure.max * share - measure.min * share).max_element();
    let limit = Vec3::splat(f32::MAX);
    Aabb { min: (bounds.min - margin).max(-limit), max: (bounds.max + margin).min(limit) }
}

/// Halves `boxes` across their longest side, again and again, at multiples of a cluster.
fn gather_neighbours(boxes: &mut [(u32, Aabb)]) {
    let centers = Aabb::around(boxes.iter().map(|(_, bounds)| bounds.center()));
    if let Some(centers) = centers.filter(|_| boxes.len() > CLUSTER) {
        let (axis, half) =
            (centers.size().max_position(), boxes.len().div_ceil(CLUSTER) / 2 * CLUSTER);
        let place = |(_, bounds): &(u32, Aabb)| bounds.min[axis] + bounds.max[axis];
        boxes.select_nth_unstable_by(half, |a, b| place(a).total_cmp(&place(b)));
        let (low, high) = boxes.split_at_mut(half);
        gather_neighbours(low);
        gather_neighbours(high);
    }
}
