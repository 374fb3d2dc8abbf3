//! The items of one scope, eight neighbours to a leaf, and the tree over the leaves.
//!
//! An item's *key* is eight times its leaf, plus its lane. An edit only changes boxes; keys change
//! when the leaves are [tidied](tidy), at the end of an update.

mod grouping;
mod tidy;

use bevy_ecs::entity::Entity;
use glam::Affine3A;

use super::item::{Item, Slot};
use crate::Aabb;
use crate::spatial::{Boxes, LANES, Tree, prefetch_whole};
use crate::switch::Level;
pub(super) use tidy::Registry;

pub(super) struct Leaf {
    /// In the scope's space.
    pub boxes: Boxes,
    pub slots: [Slot; LANES],
}

impl Leaf {
    const VACANT: Self = Self { boxes: Boxes::EMPTY, slots: [Slot::VACANT; LANES] };
}

/// The little that is read of every leaf.
pub(super) struct Head {
    pub bounds: Aabb,
    /// The girth above which some of its items have strayed.
    limit: f32,
    /// In the tree.
    position: u32,
    /// A level of detail that all its items are in, if one is known.
    level: Option<Level>,
    /// A bit for each lane that has an item.
    taken: u8,
    is_changed: bool,
    /// Whether it was made for items that move in every update.
    holds_regulars: bool,
}

impl Head {
    const VACANT: Self = Self {
        bounds: Aabb::EMPTY,
        limit: 0.0,
        position: 0,
        level: None,
        taken: 0,
        is_changed: false,
        holds_regulars: false,
    };
}

#[derive(Default)]
pub(super) struct Leaves {
    pub tree: Tree,
    leaves: Vec<Leaf>,
    heads: Vec<Head>,
    /// By key.
    items: Vec<Item>,
    /// For each lane of each leaf, its entity, if that is a [mere shape](Item::is_mere_shape).
    mere_shapes: Vec<[Option<Entity>; LANES]>,
    len: usize,
    /// Whether any leaf may have a level of detail. If not, no search reads the heads.
    has_levels: bool,
    /// How many items came in this update. They fill the last leaves.
    newcomers: usize,
    /// The limit of a new leaf: that of the median one.
    usual_limit: f32,
    /// The leaves whose box the tree does not have yet.
    changed: Vec<u32>,
    /// Whether all heads may have changed since the tree was fitted.
    all_moved: bool,
    /// The keys that were placed one by one, outside the leaves of regulars: in this update, and,
    /// sorted, in the one before.
    touched: Vec<u32>,
    touched_before: Vec<u32>,
}

#[inline]
fn leaf_and_lane(key: u32) -> (usize, usize) {
    (key as usize / LANES, key as usize % LANES)
}

impl Leaves {
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Whether all items are in leaf 0, so that the tree has nothing to tell.
    pub fn is_one_leaf(&self) -> bool {
        self.leaves.len() == 1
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

    /// Gives a slot that is taken its item.
    pub fn set_item(&mut self, key: u32, item: Item) {
        let (leaf, lane) = leaf_and_lane(key);
        let head = &mut self.heads[leaf];
        head.level = item.level.filter(|_| head.taken == 1 << lane || head.level == item.level);
        self.has_levels |= head.level.is_some();
        self.mere_shapes[leaf][lane] = self.slot(key).entity.filter(|_| item.is_mere_shape());
        self.items[key as usize] = item;
    }

    #[inline]
    pub fn mere_shapes(&self, leaf: u32) -> &[Option<Entity>; LANES] {
        &self.mere_shapes[leaf as usize]
    }

    pub fn end_use(&mut self, key: u32) {
        self.items[key as usize].target = None;
    }

    /// A level of detail that all items of a leaf are in, if one is known.
    #[inline]
    pub fn level_of(&self, leaf: u32) -> Option<Level> {
        if self.has_levels { self.heads[leaf as usize].level } else { None }
    }

    /// Asks for the memory that a search of this leaf will read first.
    #[inline]
    pub fn prefetch_search(&self, leaf: u32) {
        prefetch_whole(self.boxes(leaf));
        if self.has_levels {
            prefetch_whole(&self.heads[leaf as usize].level);
        }
    }

    /// The box of an item, in the scope's space.
    #[inline]
    pub fn bounds_of(&self, key: u32) -> Option<Aabb> {
        let (leaf, lane) = leaf_and_lane(key);
        self.leaves[leaf].boxes.get(lane).filled()
    }

    /// Adds an item that shows nothing yet, and returns its key.
    pub fn add(&mut self, entity: Entity) -> u32 {
        let lane = self.newcomers % LANES;
        if lane == 0 {
            self.add_leaf();
        }
        let key = (self.items.len() - LANES + lane) as u32;
        self.newcomers += 1;
        self.occupy(key, entity);
        key
    }

    fn occupy(&mut self, key: u32, entity: Entity) {
        let (leaf, lane) = leaf_and_lane(key);
        self.leaves[leaf].slots[lane].entity = Some(entity);
        self.heads[leaf].taken |= 1 << lane;
        self.len += 1;
    }

    /// Returns its first key.
    fn add_leaf(&mut self) -> u32 {
        let (leaf, limit) = (self.leaves.len() as u32, self.usual_limit);
        self.heads.push(Head { limit, position: self.tree.push(leaf), ..Head::VACANT });
        self.leaves.push(Leaf::VACANT);
        self.mere_shapes.push([None; LANES]);
        self.items.resize_with(self.leaves.len() * LANES, Item::default);
        leaf * LANES as u32
    }

    pub fn remove(&mut self, key: u32) -> (Slot, Item) {
        let (slot, (leaf, lane)) = (*self.slot(key), leaf_and_lane(key));
        self.place(key, &Affine3A::IDENTITY, |slot| *slot = Slot::VACANT);
        self.heads[leaf].taken &= !(1 << lane);
        self.len -= 1;
        (slot, std::mem::take(&mut self.items[key as usize]))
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
        if !head.holds_regulars {
            self.touched.push(key);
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
}
