//! The items of the scene or of one shared subtree, and the tree of their boxes.

use std::collections::BTreeMap;

use bevy_ecs::entity::{Entity, EntityIndexSet};
use glam::Affine3A;
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace};

use super::ScopeId;
use crate::aabb::{may_shrink, merge};
use crate::{Aabb, Material, Shape};

/// A node with a shape, a use, or both. What a move touches comes first.
#[repr(C)]
pub(super) struct Item {
    /// Its pose within the scope.
    pub pose: Affine3A,
    /// In its own space. `None` if it is hidden or empty.
    pub own_bounds: Option<Aabb>,
    /// In the scope's space. It is in the tree exactly if it has these.
    pub bounds: Option<Aabb>,
    pub entity: Entity,
    pub material: Material,
    pub shape: Option<Shape>,
    pub target: Option<u32>,
    pub visible: bool,
}

#[derive(Default)]
pub(super) struct Scope {
    /// By key, which is also the item's leaf in the tree.
    items: Vec<Option<Item>>,
    free_keys: Vec<u32>,
    pub tree: Bvh,
    /// The union of the items' boxes, once [`settle`](Self::settle) has run.
    pub bounds: Option<Aabb>,
    /// The bounds that the uses of this scope were given.
    pub published: Option<Aabb>,
    /// The entities that use this scope.
    pub users: EntityIndexSet,
    /// The scopes that this one uses, and how often.
    pub targets: BTreeMap<ScopeId, usize>,
    may_have_shrunk: bool,
    /// Items that have a box, but are not in the tree yet.
    newcomers: Vec<u32>,
    /// Leaves that came or went since the tree was built, and that moved since it was fitted.
    turnover: usize,
    moves: usize,
}

impl Scope {
    pub fn item(&self, key: u32) -> &Item {
        self.items[key as usize].as_ref().expect("a key names an item")
    }

    pub fn item_mut(&mut self, key: u32) -> &mut Item {
        self.items[key as usize].as_mut().expect("a key names an item")
    }

    pub fn is_unused(&self) -> bool {
        self.users.is_empty() && self.items.len() == self.free_keys.len()
    }

    /// Adds an item that has no box yet.
    pub fn add(&mut self, item: Item) -> u32 {
        let key = self.free_keys.pop().unwrap_or_else(|| {
            self.items.push(None);
            self.items.len() as u32 - 1
        });
        self.items[key as usize] = Some(item);
        key
    }

    /// Takes out an item that has no box any more.
    pub fn remove(&mut self, key: u32) -> Option<Item> {
        self.free_keys.push(key);
        self.items[key as usize].take()
    }

    /// Works out an item's box anew, and returns the old and the new one.
    #[inline]
    pub fn rebox(&mut self, key: u32) -> [Option<Aabb>; 2] {
        let item = self.item_mut(key);
        let new = item.own_bounds.and_then(|bounds| bounds.transformed(&item.pose));
        let old = std::mem::replace(&mut item.bounds, new);
        self.may_have_shrunk |= may_shrink(self.bounds, old, new);
        self.bounds = merge(self.bounds, new);
        match (self.tree.leaf_node(key).is_some(), new) {
            (true, Some(new)) => {
                self.tree.insert(new.to_parry(), key);
                self.moves += 1;
            }
            (true, None) => {
                self.tree.remove(key);
                self.turnover += 1;
            }
            (false, Some(_)) => self.newcomers.push(key),
            (false, None) => {}
        }
        [old, new]
    }

    /// Brings the tree and the bounds up to date. A tree gets worse with each edit, so it is mended
    /// after a number of them that pays for that.
    pub fn settle(&mut self) {
        let boxed = |key: usize| Some((key, self.items[key].as_ref()?.bounds?));
        let boxes = || (0..self.items.len()).filter_map(boxed);
        if std::mem::take(&mut self.may_have_shrunk) {
            self.bounds = boxes().map(|(_, bounds)| bounds).reduce(Aabb::union);
        }
        let leaves = self.tree.leaf_count() as usize;
        self.turnover += self.newcomers.len();
        // parry's builder mislays the keys of fewer than three leaves.
        if self.turnover > leaves / 2 + 8 && boxes().nth(2).is_some() {
            self.tree = Bvh::from_iter(
                BvhBuildStrategy::Binned,
                boxes().map(|(key, b)| (key, b.to_parry())),
            );
            (self.turnover, self.moves, self.newcomers) = (0, 0, Vec::new());
        }
        for (key, bounds) in self.newcomers.drain(..).filter_map(|key| boxed(key as usize)) {
            self.tree.insert(bounds.to_parry(), key as u32);
        }
        if self.moves > leaves + 8 {
            let mut workspace = BvhWorkspace::default();
            self.tree.refit(&mut workspace);
            self.tree.optimize_incremental(&mut workspace);
            self.tree.refit(&mut workspace);
            self.moves = 0;
        }
    }
}
