//! The items of one scope, eight neighbours to a leaf, and the tree over the leaves.
//!
//! An item's *key* is eight times its leaf, plus its lane. A move only changes boxes. Three things
//! keep the boxes small, each paid for by the edits that call for it: an item that *strays* from its
//! leaf gets a leaf of its own; a worn tree is ordered anew; and once many items have come, gone or
//! strayed, all are grouped anew.

use bevy_ecs::entity::Entity;
use glam::Affine3A;

use super::grouping::groups;
use super::item::{Item, Slot};
use crate::Aabb;
use crate::spatial::{Boxes, LANES, Tree, neighbours_together, prefetch_whole};

/// By what factor the sum of a leaf's sides may grow. No rotation of a leaf grows it so much.
const STRETCH: f32 = 2.0;

#[derive(Clone)]
pub(super) struct Leaf {
    /// In the scope's space.
    pub boxes: Boxes,
    pub slots: [Slot; LANES],
}

/// The little that is read of every leaf.
pub(super) struct Head {
    pub bounds: Aabb,
    /// The girth above which some of its items have strayed.
    limit: f32,
    /// In the tree.
    position: u32,
    is_changed: bool,
}

#[derive(Default)]
pub(super) struct Leaves {
    pub tree: Tree,
    leaves: Vec<Leaf>,
    heads: Vec<Head>,
    /// By key.
    items: Vec<Item>,
    len: usize,
    /// The next lane for a newcomer. Those of one update share leaves, unless they prove to stray.
    next_key: u32,
    /// The limit of a leaf of newcomers: that of the median leaf.
    usual_limit: f32,
    /// The leaves whose box the tree does not have yet.
    changed: Vec<u32>,
    /// Whether all heads may have changed since the tree was fitted.
    all_moved: bool,
    /// How many items came, went or strayed since they were grouped.
    turnover: usize,
}

#[inline]
fn leaf_and_lane(key: u32) -> (usize, usize) {
    (key as usize / LANES, key as usize % LANES)
}

impl Leaves {
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    pub fn boxes(&self, leaf: u32) -> &Boxes {
        &self.leaves[leaf as usize].boxes
    }

    #[inline]
    pub fn slot(&self, key: u32) -> &Slot {
        let (leaf, lane) = leaf_and_lane(key);
        &self.leaves[leaf].slots[lane]
    }

    #[inline]
    pub fn item(&self, key: u32) -> &Item {
        &self.items[key as usize]
    }

    pub fn item_mut(&mut self, key: u32) -> &mut Item {
        &mut self.items[key as usize]
    }

    /// The box of an item, in the scope's space.
    #[inline]
    pub fn bounds_of(&self, key: u32) -> Option<Aabb> {
        let (leaf, lane) = leaf_and_lane(key);
        self.leaves[leaf].boxes.get(lane).filled()
    }

    /// Adds an item that shows nothing yet, and returns its key.
    pub fn add(&mut self, entity: Entity) -> u32 {
        if leaf_and_lane(self.next_key).1 == 0 {
            self.next_key = self.add_leaf();
        }
        let key = self.next_key;
        let (leaf, lane) = leaf_and_lane(key);
        self.leaves[leaf].slots[lane].entity = Some(entity);
        (self.next_key, self.len, self.turnover) = (key + 1, self.len + 1, self.turnover + 1);
        key
    }

    /// Returns its first key.
    fn add_leaf(&mut self) -> u32 {
        let (leaf, limit) = (self.leaves.len() as u32, self.usual_limit);
        let position = self.tree.push(leaf);
        self.leaves.push(Leaf { boxes: Boxes::EMPTY, slots: [Slot::VACANT; LANES] });
        self.heads.push(Head { bounds: Aabb::EMPTY, limit, position, is_changed: false });
        self.items.resize_with(self.leaves.len() * LANES, Item::default);
        leaf * LANES as u32
    }

    pub fn remove(&mut self, key: u32) -> (Slot, Item) {
        let slot = *self.slot(key);
        self.place(key, &Affine3A::IDENTITY, |slot| *slot = Slot::VACANT);
        (self.len, self.turnover) = (self.len - 1, self.turnover + 1);
        (slot, std::mem::take(self.item_mut(key)))
    }

    /// Lets `change` edit a slot, and gives it a pose. Returns its old and its new box.
    #[inline]
    pub fn place(
        &mut self,
        key: u32,
        pose: &Affine3A,
        change: impl FnOnce(&mut Slot),
    ) -> [Aabb; 2] {
        let (leaf, lane) = leaf_and_lane(key);
        let Leaf { boxes, slots } = &mut self.leaves[leaf];
        change(&mut slots[lane]);
        let (old, new) = (boxes.get(lane), slots[lane].place(pose));
        boxes.set(lane, new);
        let (head, bounds) = (&mut self.heads[leaf], boxes.union());
        if std::mem::replace(&mut head.bounds, bounds) != bounds
            && !std::mem::replace(&mut head.is_changed, true)
        {
            self.changed.push(leaf as u32);
            self.tree.prefetch(head.position);
        }
        [old, new]
    }

    /// Asks for the memory that a move of this item will touch.
    #[inline]
    pub fn prefetch_move(&self, key: u32) {
        let (leaf, lane) = leaf_and_lane(key);
        prefetch_whole(&self.leaves[leaf].boxes);
        prefetch_whole(&self.leaves[leaf].slots[lane]);
        prefetch_whole(&self.heads[leaf]);
    }

    /// Runs of leaves with their heads, for a caller that moves their items and updates both.
    pub fn runs_mut(&mut self, len: usize) -> impl Iterator<Item = (&mut [Leaf], &mut [Head])> {
        self.all_moved = true;
        self.leaves.chunks_mut(len).zip(self.heads.chunks_mut(len))
    }

    /// Brings the tree up to date. `rekey` is told of each item that gets a new key.
    pub fn settle(
        &mut self,
        parent_of: impl Fn(Entity) -> Option<Entity>,
        mut rekey: impl FnMut(Entity, u32),
    ) {
        self.next_key = 0;
        let is_stretched = |&leaf: &u32| {
            let head = &self.heads[leaf as usize];
            head.bounds.girth() > head.limit
        };
        let stretched: Vec<_> = match self.all_moved {
            true => (0..self.heads.len() as u32).filter(is_stretched).collect(),
            false => self.changed.iter().copied().filter(is_stretched).collect(),
        };
        // A stretched leaf loses about half of its items.
        if self.turnover + stretched.len() * LANES / 2 > self.len / LANES {
            return self.regroup(parent_of, rekey);
        }
        stretched.into_iter().for_each(|leaf| self.shed_strays(leaf, &mut rekey));
        self.tree.set(self.changed.drain(..).map(|leaf| {
            let head = &mut self.heads[leaf as usize];
            head.is_changed = false;
            (head.position, head.bounds)
        }));
        if std::mem::take(&mut self.all_moved) {
            self.tree.refit(|leaf| self.heads[leaf as usize].bounds);
        }
        if self.tree.is_worn() {
            self.order_tree();
        }
    }

    /// Moves the outermost items of a leaf to leaves of their own, until it is within its limit.
    fn shed_strays(&mut self, leaf: u32, rekey: &mut impl FnMut(Entity, u32)) {
        loop {
            let (boxes, head) = (self.leaves[leaf as usize].boxes, &mut self.heads[leaf as usize]);
            let girth = boxes.union().girth();
            if boxes.all().lanes.count_ones() <= 1 {
                head.limit = head.limit.max(girth * STRETCH);
            }
            if girth <= head.limit {
                return;
            }
            let girth_without = |&lane: &usize| {
                let mut rest = boxes;
                rest.set(lane, Aabb::EMPTY);
                // The bits of numbers that are not negative are in their order.
                rest.union().girth().to_bits()
            };
            let boxed = (0..LANES).filter(|&lane| boxes.get(lane).filled().is_some());
            let Some(lane) = boxed.min_by_key(girth_without) else { return };
            let (stray, item) = self.remove(leaf * LANES as u32 + lane as u32);
            let key = self.add_leaf();
            self.place(key, &stray.pose(), |slot| *slot = stray);
            (*self.item_mut(key), self.len) = (item, self.len + 1);
            stray.entity.into_iter().for_each(|entity| rekey(entity, key));
        }
    }

    fn order_tree(&mut self) {
        let order = neighbours_together((0..).zip(self.heads.iter().map(|head| head.bounds)));
        (0..)
            .zip(&order)
            .for_each(|(position, &leaf)| self.heads[leaf as usize].position = position);
        self.tree = Tree::new(order, |leaf| self.heads[leaf as usize].bounds);
    }

    fn regroup(
        &mut self,
        parent_of: impl Fn(Entity) -> Option<Entity>,
        mut rekey: impl FnMut(Entity, u32),
    ) {
        let mut old = std::mem::take(self);
        let member = |key| {
            let slot = old.slot(key);
            let place = old.bounds_of(key).or_else(|| slot.origin()).unwrap_or(Aabb::EMPTY);
            Some((key, place, parent_of(slot.entity?)))
        };
        let groups = groups(&(0..old.items.len() as u32).filter_map(member).collect::<Vec<_>>());
        self.leaves.reserve_exact(groups.len());
        self.items.resize_with(groups.len() * LANES, Item::default);
        for (first, group) in (0..).step_by(LANES).zip(&groups) {
            let mut leaf = Leaf { boxes: Boxes::EMPTY, slots: [Slot::VACANT; LANES] };
            for (lane, &was) in group.keys.iter().enumerate() {
                let key = first + lane as u32;
                leaf.slots[lane] = *old.slot(was);
                leaf.boxes.set(lane, old.bounds_of(was).unwrap_or(Aabb::EMPTY));
                std::mem::swap(self.item_mut(key), old.item_mut(was));
                leaf.slots[lane].entity.into_iter().for_each(|entity| rekey(entity, key));
            }
            let (bounds, limit) = (leaf.boxes.union(), group.girth * STRETCH);
            self.heads.push(Head { bounds, limit, position: 0, is_changed: false });
            self.leaves.push(leaf);
        }
        let mut limits: Vec<_> = self.heads.iter().map(|head| head.limit).collect();
        if !limits.is_empty() {
            self.usual_limit = *limits.select_nth_unstable_by(groups.len() / 2, f32::total_cmp).1;
        }
        self.len = old.len;
        self.order_tree();
    }
}
