//! Cuts a subtree into blocks.
//!
//! A subtree of at most half a block stays whole. The nodes above such subtrees, the *trunk*, are
//! cut into connected pieces, so that separate branches land in separate blocks of one wave. Each
//! subtree or piece is laid out breadth-first.

use super::{Place, Plan, SlotId, Source};
use crate::forest::{Forest, Kind, NONE};
use crate::journal::{bytes_of, recycle};
use crate::rule::Folders;

/// A node of the subtree in hand. Items are in depth-first order, so an item's subtree is the
/// `size` items from it on.
#[derive(Clone, Copy)]
struct Item {
    entity: u32,
    /// The parent's item, or `NONE` if that is the anchor.
    parent: u32,
    size: u32,
    rare: bool,
    placed: bool,
}

/// An entity still to be visited, and what is above it.
#[derive(Clone, Copy)]
struct Visit {
    entity: u32,
    parent: u32,
    haunted: bool,
}

/// The working lists of the layout.
#[derive(Default)]
pub(crate) struct Layout {
    items: Vec<Item>,
    visits: Vec<Visit>,
    queue: Vec<(u32, u8)>,
}

impl Layout {
    /// Gives a place to `top` and all below it, and marks the new slots. All of them must be
    /// pending. `anchor` is the nearest node above, or `NONE`.
    ///
    /// Returns the node that became [`Place::Lone`], if one did: it has no slot to mark.
    pub fn place(
        &mut self,
        (plan, forest): (&mut Plan, &mut Forest),
        (top, anchor): (u32, u32),
        folders: Folders,
    ) -> Option<u32> {
        self.list_nodes((plan, forest), (top, anchor), folders);
        match self.items[..] {
            [] => return None,
            [Item { entity, rare: false, .. }] if anchor == NONE => {
                plan.places.set(entity, Place::Lone);
                return Some(entity);
            }
            _ => {}
        }
        if plan.places.get(anchor) == Place::Lone {
            let block = plan.open_block(0, 1);
            plan.push_under(block, anchor, NONE, false);
        }
        for index in (1..self.items.len()).rev() {
            let Item { parent, size, .. } = self.items[index];
            if let Some(parent) = self.items.get_mut(parent as usize) {
                parent.size += size;
            }
        }
        let mut next = 0;
        while let Some(&item) = self.items.get(next) {
            if !item.placed {
                let parent = self.items.get(item.parent as usize);
                self.place_piece(plan, next as u32, parent.map_or(anchor, |item| item.entity));
            }
            next += if item.size <= plan.block_size / 2 { item.size as usize } else { 1 };
        }
        None
    }

    /// Lists the nodes from `top` down, and settles the folders among them.
    fn list_nodes(
        &mut self,
        (plan, forest): (&mut Plan, &mut Forest),
        (top, anchor): (u32, u32),
        folders: Folders,
    ) {
        self.items.clear();
        let above = forest[top].parent;
        let haunted = above != NONE && forest[above].haunted;
        let mut next = Some(Visit { entity: top, parent: NONE, haunted });
        while let Some(visit) = next.take().or_else(|| self.visits.pop()) {
            let Visit { entity, mut parent, mut haunted } = visit;
            let record = forest[entity];
            if entity != top && record.next != NONE {
                self.visits.push(Visit { entity: record.next, ..visit });
            }
            if let Kind::Plain | Kind::Modified = record.kind {
                let rare = haunted || record.kind == Kind::Modified;
                self.items.push(Item { entity, parent, size: 1, rare, placed: false });
                (parent, haunted) = (self.items.len() as u32 - 1, false);
            } else if folders == Folders::Opaque {
                plan.abandon(forest, entity, Place::Skipped, |_| {});
                continue;
            } else {
                let anchor = self.items.get(parent as usize).map_or(anchor, |item| item.entity);
                plan.places.set(entity, Place::Folder { anchor });
                haunted |= record.kind == Kind::Ghost;
            }
            forest[entity].haunted = haunted;
            if record.first_child != NONE {
                next = Some(Visit { entity: record.first_child, parent, haunted });
            }
        }
    }

    /// Places a whole subtree, or as much of the trunk as fits, from the item `head` down.
    fn place_piece(&mut self, plan: &mut Plan, head: u32, parent: u32) {
        let Item { entity, size, rare, .. } = self.items[head as usize];
        let whole = plan.block_size / 2;
        let need = size.min(whole);
        let block = match plan.places.get(parent) {
            Place::Slot(at) if plan.room(at.block) >= need => at.block,
            Place::Slot(at) => plan.open_block(plan.blocks[at.block as usize].wave + 1, need),
            _ => plan.open_block(0, need),
        };
        let first = plan.push_under(block, entity, parent, rare);
        let least = if size > whole { whole + 1 } else { 1 };
        let room = plan.room(block) as usize;

        self.queue.clear();
        self.queue.push((head, first.slot));
        let mut next = 0;
        while let Some(&(item, parent_slot)) = self.queue.get(next) {
            next += 1;
            let (mut child, end) = (item + 1, item + self.items[item as usize].size);
            while child < end && self.queue.len() <= room {
                let item = &mut self.items[child as usize];
                if item.size >= least {
                    let SlotId { slot, .. } =
                        plan.push(block, item.entity, Source::Inside(parent_slot), item.rare);
                    item.placed = true;
                    self.queue.push((child, slot));
                }
                child += item.size;
            }
        }
        plan.marks.mark(first);
    }

    pub fn recycle(&mut self) {
        recycle(&mut self.items);
        recycle(&mut self.visits);
    }

    pub fn bytes(&self) -> usize {
        bytes_of(&self.items) + bytes_of(&self.visits) + bytes_of(&self.queue)
    }
}

impl Plan {
    /// Gives `place`, which is no slot, to `top` and the pending entities below it.
    pub fn abandon(&mut self, forest: &Forest, top: u32, place: Place, mut each: impl FnMut(u32)) {
        forest.descend(top, |entity| {
            let pending = self.places.get(entity) == Place::Pending;
            if pending {
                self.places.set(entity, place);
                each(entity);
            }
            pending
        });
    }
}
