//! Keeps the leaves small and full. Each remedy is paid for by the edits that call for it.

use bevy_ecs::entity::Entity;

use super::grouping::{Group, groups};
use super::{Head, Leaf, Leaves};
use crate::Aabb;
use crate::spatial::{Below, LANES, Tree, neighbours_together};

/// By what factor the sum of a leaf's sides may grow. No rotation of a leaf grows it so much.
const STRETCH: f32 = 2.0;
/// How much of its limit a leaf may come to by taking in a newcomer.
const WELCOME: f32 = 0.75;
/// How many nodes and leaves a newcomer looks at for a vacant slot.
const LONGEST_SEARCH: usize = 48;
/// Regulars are gathered once one in this many items is one. Fewer lie so far apart that their leaves
/// would slow queries down.
const RAREST_REGULARS: usize = 256;

/// What tidying needs from outside.
pub(in crate::index) trait Registry {
    /// Tells which items are likely to move together.
    fn parent_of(&self, entity: Entity) -> Option<Entity>;
    /// Is told of each item that gets a new key.
    fn rekey(&mut self, entity: Entity, key: u32);
}

impl Leaves {
    /// Brings the tree up to date.
    pub fn settle(&mut self, registry: &mut impl Registry) {
        let is_stretched = |&leaf: &u32| {
            let head = &self.heads[leaf as usize];
            head.bounds.girth() > head.limit
        };
        let stretched: Vec<_> = match self.all_moved {
            true => (0..self.heads.len() as u32).filter(is_stretched).collect(),
            false => self.changed.iter().copied().filter(is_stretched).collect(),
        };
        // A stretched leaf loses about half of its items, and new groups are half full at worst.
        let is_upheaval = self.newcomers + stretched.len() * LANES / 2 > self.len / 8;
        if is_upheaval || self.items.len() > self.len * 9 / 4 + 2 * LANES {
            return self.regroup(registry);
        }
        let first_new = self.leaves.len() - std::mem::take(&mut self.newcomers).div_ceil(LANES);
        let regulars = self.regulars();
        for leaf in stretched {
            self.shed_strays(leaf, leaf as usize >= first_new, registry);
        }
        self.gather(&regulars, registry);
        self.touched.clear();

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

    /// Moves the outermost items out of a leaf, until it is within its limit. A newcomer may join
    /// another. One that strayed would soon stray from that too, and gets a leaf of its own.
    fn shed_strays(&mut self, leaf: u32, is_new: bool, registry: &mut impl Registry) {
        loop {
            let (boxes, head) = (self.leaves[leaf as usize].boxes, &mut self.heads[leaf as usize]);
            if boxes.all().lanes.count_ones() <= 1 {
                head.limit = head.limit.max(head.bounds.girth() * STRETCH);
            }
            if head.bounds.girth() <= head.limit {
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
            let vacant = is_new.then(|| self.vacancy_near(boxes.get(lane))).flatten();
            let key = vacant.unwrap_or_else(|| self.add_leaf());
            self.relocate(leaf * LANES as u32 + lane as u32, key, registry);
        }
    }

    fn vacancy_near(&self, bounds: Aabb) -> Option<u32> {
        // Half the side of a usual leaf.
        let margin = self.usual_limit / STRETCH / 6.0;
        let around = Aabb { min: bounds.min - margin, max: bounds.max + margin };
        let mut waiting = vec![(Below::Branch(self.tree.top()?), 0.0)];
        for _ in 0..LONGEST_SEARCH {
            match waiting.pop()?.0 {
                Below::Branch(branch) => {
                    let near = self.tree.boxes(branch).touching(&around);
                    near.push_onto(&mut waiting, |lane| self.tree.below(branch, lane));
                }
                Below::Entry(leaf) => {
                    let Head { bounds: held, limit, taken, .. } = self.heads[leaf as usize];
                    if taken != u8::MAX && held.union(bounds).girth() <= limit * WELCOME {
                        return Some(leaf * LANES as u32 + taken.trailing_ones());
                    }
                }
            }
        }
        None
    }

    /// The keys that were touched in the last update too, if they are many, and most of those touched.
    fn regulars(&mut self) -> Vec<u32> {
        let fewest = LANES.max(self.len / RAREST_REGULARS).max(self.touched.len() / 2);
        if self.touched.len() < fewest || self.leaves.len() <= 2 * LANES {
            self.touched_before.clear();
            return Vec::new();
        }
        self.touched.sort_unstable();
        self.touched.dedup();
        let is_regular = |key: &u32| self.touched_before.binary_search(key).is_ok();
        let regulars: Vec<_> = self.touched.iter().copied().filter(is_regular).collect();
        std::mem::swap(&mut self.touched, &mut self.touched_before);
        if regulars.len() >= fewest { regulars } else { Vec::new() }
    }

    /// Gives items that move in every update leaves of their own. Those lie together in memory,
    /// which spares each move its cache and TLB misses.
    fn gather(&mut self, regulars: &[u32], registry: &mut impl Registry) {
        for Group { keys, girth } in self.groups_of(regulars.iter().copied(), registry) {
            let first = self.add_leaf();
            let head = &mut self.heads[first as usize / LANES];
            (head.limit, head.holds_regulars) = (girth * STRETCH, true);
            (first..).zip(keys).for_each(|(key, was)| self.relocate(was, key, registry));
        }
    }

    fn relocate(&mut self, was: u32, key: u32, registry: &mut impl Registry) {
        let (slot, item) = self.remove(was);
        let Some(entity) = slot.entity else { return };
        self.occupy(key, entity);
        self.place(key, &slot.pose(), |vacant| *vacant = slot);
        self.set_item(key, item);
        registry.rekey(entity, key);
    }

    fn groups_of(&self, keys: impl Iterator<Item = u32>, registry: &impl Registry) -> Vec<Group> {
        let member = |key| {
            let slot = self.slot(key);
            let place = self.bounds_of(key).or_else(|| slot.origin()).unwrap_or(Aabb::EMPTY);
            Some((key, place, registry.parent_of(slot.entity?)))
        };
        groups(&keys.filter_map(member).collect::<Vec<_>>())
    }

    fn order_tree(&mut self) {
        let order = neighbours_together((0..).zip(self.heads.iter().map(|head| head.bounds)));
        (0..)
            .zip(&order)
            .for_each(|(position, &leaf)| self.heads[leaf as usize].position = position);
        self.tree = Tree::new(order, |leaf| self.heads[leaf as usize].bounds);
    }

    fn regroup(&mut self, registry: &mut impl Registry) {
        let mut old = std::mem::take(self);
        let groups = old.groups_of(0..old.items.len() as u32, registry);
        // With room for the first strays, whose leaves would otherwise have all others copied.
        let room = groups.len() + groups.len() / 16;
        self.leaves.reserve_exact(room);
        self.mere_shapes.reserve_exact(room);
        self.items.reserve_exact(room * LANES);
        self.items.resize_with(groups.len() * LANES, Default::default);
        for (first, group) in (0..).step_by(LANES).zip(&groups) {
            let mut leaf = Leaf::VACANT;
            for (lane, &was) in group.keys.iter().enumerate() {
                let key = first + lane as u32;
                leaf.slots[lane] = *old.slot(was);
                leaf.boxes.set(lane, old.bounds_of(was).unwrap_or(Aabb::EMPTY));
                std::mem::swap(&mut self.items[key as usize], &mut old.items[was as usize]);
                leaf.slots[lane].entity.into_iter().for_each(|entity| registry.rekey(entity, key));
            }
            let (bounds, limit) = (leaf.boxes.union(), group.girth * STRETCH);
            let taken = u8::MAX >> (LANES - group.keys.len());
            let items = &self.items[first as usize..][..group.keys.len()];
            let level =
                items[0].level.filter(|&level| items.iter().all(|it| it.level == Some(level)));
            self.has_levels |= level.is_some();
            self.heads.push(Head { bounds, limit, level, taken, ..Head::VACANT });
            let mere =
                |lane: usize| leaf.slots[lane].entity.filter(|_| items[lane].is_mere_shape());
            self.mere_shapes.push(std::array::from_fn(mere));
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
