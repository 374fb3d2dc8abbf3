//! Cuts a subtree into pieces, and puts them in blocks.
//!
//! A subtree of at most half a block stays whole. The nodes above such subtrees, the *trunk*, are
//! cut breadth-first, so that separate branches land in separate blocks of one wave.

use bevy_ecs::entity::EntityIndex;

use super::blocks::Blocks;
use super::forest::{Forest, Kind};
use super::place::{BlockId, Place};
use super::slot::{Recipe, Source};
use crate::lists::{bytes_of, recycle};
use crate::rule::Folders;

/// A position in [`Layout::items`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct ItemId(u32);

/// The parent of the items that hang from the anchor.
const ANCHOR: ItemId = ItemId(u32::MAX);

/// A node of the subtree in hand. Items are in depth-first order, so an item's subtree is the
/// `size` items from it on.
#[derive(Clone, Copy)]
struct Item {
    entity: EntityIndex,
    parent: ItemId,
    size: u32,
    recipe: Recipe,
    /// Its slot, once it has one.
    slot: Option<u8>,
}

/// An entity still to be visited, and what is above it.
#[derive(Clone, Copy)]
struct Visit {
    entity: EntityIndex,
    parent: ItemId,
    has_ghost: bool,
}

/// The working lists of the layout.
#[derive(Default)]
pub(super) struct Layout {
    items: Vec<Item>,
    visits: Vec<Visit>,
    piece: Vec<ItemId>,
}

/// An entity with all below it, and its anchor: the nearest node above that is written.
#[derive(Clone, Copy)]
pub(super) struct Subtree {
    pub top: EntityIndex,
    pub anchor: Option<EntityIndex>,
}

impl Layout {
    /// Gives a place to all of `subtree`, which must be pending, and marks the new slots.
    pub fn place(
        &mut self,
        (blocks, forest): (&mut Blocks, &mut Forest),
        subtree: Subtree,
        folders: Folders,
    ) {
        self.list_nodes((blocks, forest), subtree, folders);
        match self.items[..] {
            [] => return,
            [only] if forest[only.entity].is_unlinked() => {
                return blocks.places.set(only.entity, Place::Lone);
            }
            _ => {}
        }
        if let Some(lone) = subtree.anchor.filter(|&node| blocks.places.get(node) == Place::Lone) {
            let block = blocks.block_below(None, 1);
            blocks.push_head(block, (lone, Recipe::Plain), None);
        }
        for index in (1..self.items.len()).rev() {
            let Item { parent, size, .. } = self.items[index];
            if let Some(parent) = self.items.get_mut(parent.0 as usize) {
                parent.size += size;
            }
        }
        self.place_items(blocks, subtree.anchor);
    }

    /// Places the trunk first, and then the subtrees that hang from it, all in one later wave and in
    /// order. A sweep then meets their rows in the order in which they were spawned.
    fn place_items(&mut self, blocks: &mut Blocks, anchor: Option<EntityIndex>) {
        let (whole, mut after_trunk) = (blocks.size / 2, None);
        for is_trunk in [true, false] {
            let mut next = ItemId(0);
            while let Some(&item) = self.items.get(next.0 as usize) {
                if item.slot.is_none() && is_trunk == (item.size > whole) {
                    let parent = self.entity(item.parent).or(anchor);
                    let block = match after_trunk {
                        Some(wave) if !is_trunk => blocks.open_block(wave, item.size),
                        _ => blocks.block_below(parent, item.size.min(whole)),
                    };
                    self.place_piece(blocks, block, next, parent);
                    if is_trunk {
                        after_trunk = after_trunk.max(Some(blocks.headers[block.index()].wave + 1));
                    }
                }
                next.0 += if item.size <= whole { item.size } else { 1 };
            }
        }
    }

    fn entity(&self, item: ItemId) -> Option<EntityIndex> {
        self.items.get(item.0 as usize).map(|item| item.entity)
    }

    /// Lists the nodes of `subtree`, and settles the folders among them.
    fn list_nodes(
        &mut self,
        (blocks, forest): (&mut Blocks, &mut Forest),
        Subtree { top, anchor }: Subtree,
        folders: Folders,
    ) {
        self.items.clear();
        let has_ghost = forest[top].parent.is_some_and(|above| forest[above].has_ghost);
        let mut next = Some(Visit { entity: top, parent: ANCHOR, has_ghost });
        while let Some(visit) = next.take().or_else(|| self.visits.pop()) {
            let Visit { entity, mut parent, mut has_ghost } = visit;
            let record = forest[entity];
            if let Some(sibling) = record.next.filter(|_| entity != top) {
                self.visits.push(Visit { entity: sibling, ..visit });
            }
            if record.kind.is_written() {
                let recipe = match record.kind {
                    _ if has_ghost => Recipe::BelowGhost,
                    Kind::Modified => Recipe::Modified,
                    _ => Recipe::Plain,
                };
                self.items.push(Item { entity, parent, size: 1, recipe, slot: None });
                (parent, has_ghost) = (ItemId(self.items.len() as u32 - 1), false);
            } else if folders == Folders::Opaque {
                blocks.abandon(forest, entity, Place::Skipped, |_| {});
                continue;
            } else {
                blocks.places.set(entity, Place::Folder { anchor: self.entity(parent).or(anchor) });
                has_ghost |= record.kind == Kind::Ghost;
            }
            forest[entity].has_ghost = has_ghost;
            next = record.first_child.map(|entity| Visit { entity, parent, has_ghost });
        }
    }

    /// Places a whole subtree, or as much of the trunk as fits, from the item `head` down.
    fn place_piece(
        &mut self,
        blocks: &mut Blocks,
        block: BlockId,
        head: ItemId,
        parent: Option<EntityIndex>,
    ) {
        let Item { entity, size, recipe, .. } = self.items[head.0 as usize];
        let whole = blocks.size / 2;
        self.piece.clear();
        if size <= whole {
            self.piece.extend((head.0..head.0 + size).map(ItemId));
        } else {
            self.cut_trunk(head, whole, blocks.room(block) as usize);
        }
        let first = blocks.push_head(block, (entity, recipe), parent);
        self.items[head.0 as usize].slot = Some(first.slot);
        for &ItemId(index) in &self.piece[1..] {
            let Item { entity, parent, recipe, .. } = self.items[index as usize];
            let source = self.items[parent.0 as usize].slot.map_or(Source::Root, Source::Inside);
            self.items[index as usize].slot =
                Some(blocks.push(block, (entity, recipe), source).slot);
        }
        blocks.close_pieces(first);
        blocks.marks.mark(first);
    }

    /// Lists, in depth-first order, up to `room` items nearest to `head` that are larger than `whole`.
    fn cut_trunk(&mut self, head: ItemId, whole: u32, room: usize) {
        self.piece.push(head);
        let mut next = 0;
        while let Some(&ItemId(parent)) = self.piece.get(next) {
            next += 1;
            let (mut child, end) = (parent + 1, parent + self.items[parent as usize].size);
            while child < end && self.piece.len() < room {
                let size = self.items[child as usize].size;
                self.piece.extend((size > whole).then_some(ItemId(child)));
                child += size;
            }
        }
        self.piece.sort_unstable();
    }

    pub fn recycle(&mut self) {
        recycle(&mut self.items);
        recycle(&mut self.visits);
    }

    pub fn bytes(&self) -> usize {
        bytes_of(&self.items) + bytes_of(&self.visits) + bytes_of(&self.piece)
    }
}

impl Blocks {
    /// Gives `place`, which is no slot, to `top` and the pending entities below it.
    pub fn abandon(
        &mut self,
        forest: &Forest,
        top: EntityIndex,
        place: Place,
        mut each: impl FnMut(EntityIndex),
    ) {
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
