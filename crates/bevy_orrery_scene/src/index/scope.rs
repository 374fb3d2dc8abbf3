//! The items of the scene or of one shared subtree, and the tree of their boxes.

use std::cell::Cell;
use std::collections::BTreeMap;

use bevy_ecs::entity::{Entity, EntityIndexSet};
use glam::Affine3A;

use super::ScopeId;
use super::tree::Tree;
use crate::aabb::{may_shrink, merge};
use crate::{Aabb, Material, Shape};

/// A node with a shape, a use, or both. What a move touches fills its first two cache lines.
#[repr(C, align(64))]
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
    /// By key.
    items: Vec<Option<Item>>,
    free_keys: Vec<u32>,
    pub tree: Tree,
    /// The union of the items' boxes, once [`settle`](Self::settle) has run. Until then it may be
    /// less, and the search for the rest can skip all that it holds.
    pub bounds: Option<Aabb>,
    /// The bounds that the uses of this scope were given.
    pub published: Option<Aabb>,
    /// The entities that use this scope.
    pub users: EntityIndexSet,
    /// The scopes that this one uses, and how often.
    pub targets: BTreeMap<ScopeId, usize>,
    may_have_shrunk: bool,
    /// How many items have a box.
    boxed: usize,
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
        if may_shrink(self.bounds, old, new) {
            self.bounds = self.bounds.zip(old).map(|(all, old)| all.without_faces_of(&old));
            self.may_have_shrunk = true;
        }
        self.bounds = merge(self.bounds, new);
        self.boxed = self.boxed + usize::from(new.is_some()) - usize::from(old.is_some());
        self.tree.update(key, new);
        [old, new]
    }

    /// Reads what [`rebox`](Self::rebox) will. A loop of these waits for many cache misses at once.
    #[inline]
    pub fn warm(&self, key: u32) {
        let item = self.item(key);
        std::hint::black_box((item.pose.translation.x, item.entity));
        self.tree.warm(key);
    }

    /// The items in the leaves whose boxes, and whose own, `reaches` accepts.
    #[inline]
    pub fn items_where(
        &self,
        reaches: impl Fn(&Aabb) -> bool + Copy,
    ) -> impl Iterator<Item = &Item> {
        let leaves =
            self.tree.bvh.leaves(move |node| reaches(&Aabb { min: node.mins(), max: node.maxs() }));
        let items = leaves.flat_map(|leaf| self.tree.keys(leaf)).map(|key| self.item(key));
        items.filter(move |item| item.bounds.as_ref().is_some_and(reaches))
    }

    /// Brings the tree and the bounds up to date. `rekey` is told of each item that gets a new key.
    pub fn settle(&mut self, mut rekey: impl FnMut(Entity, u32)) {
        if self.tree.is_worn(self.boxed) {
            let boxed = |(key, item): (u32, &Option<Item>)| Some((key, item.as_ref()?.bounds?));
            let mut boxes: Vec<_> = (0..).zip(&self.items).filter_map(boxed).collect();
            self.tree = Tree::build(&mut boxes);
            let mut items = Vec::with_capacity(self.items.len() - self.free_keys.len());
            items.extend(boxes.iter().map(|&(key, _)| self.items[key as usize].take()));
            items.extend(self.items.drain(..).filter(Option::is_some));
            (0..).zip(items.iter().flatten()).for_each(|(key, item)| rekey(item.entity, key));
            (self.items, self.free_keys) = (items, Vec::new());
        }
        self.tree.settle(|key| self.items[key as usize].as_ref()?.bounds);
        if std::mem::take(&mut self.may_have_shrunk) {
            let found = Cell::new(self.bounds);
            let adds = |bounds: &Aabb| found.get().is_none_or(|found| !found.contains(bounds));
            self.items_where(adds).for_each(|item| found.set(merge(found.get(), item.bounds)));
            self.bounds = found.get().filter(|_| self.boxed > 0);
        }
    }
}
