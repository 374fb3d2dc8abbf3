//! Changes to the plan.
//!
//! An entity that moved and all below it leave their blocks and are laid out anew. They must be
//! recomputed anyway, so the cost follows the edit. The first pass is just a large edit.

use std::collections::VecDeque;

use bevy_ecs::entity::{Entity, EntityIndex};

use super::blocks::Blocks;
use super::layout::{Layout, Subtree};
use super::{Forest, INDEX_LIMIT, Kind, Place, Plan};
use crate::lists::{bytes_of, recycle};
use crate::rule::Folders;

/// How many entities ahead a loop asks for what it will read: as many misses as a core overlaps.
const AHEAD: usize = 8;

/// How many walks of subtrees take turns, so that their cache misses overlap.
const LEAVING: usize = 24;

/// Entities that are to be evicted with all below them, each with whether its later siblings are too.
type Leaving = VecDeque<(EntityIndex, bool)>;

/// The edits that are in the forest, but not yet in the blocks.
#[derive(Default)]
pub(super) struct Edits {
    /// Entities whose parent or kind changed.
    moved: Vec<EntityIndex>,
    /// Entities that were edited but stand where they stood.
    stayed: Vec<EntityIndex>,
    leaving: Leaving,
    layout: Layout,
}

impl Edits {
    pub fn bytes(&self) -> usize {
        bytes_of(&self.moved)
            + bytes_of(&self.stayed)
            + self.layout.bytes()
            + self.leaving.capacity() * size_of::<(EntityIndex, bool)>()
    }
}

impl Plan {
    /// Makes room for the entities up to this index.
    #[inline]
    pub fn reserve(&mut self, entity: EntityIndex) {
        if entity.index() as usize >= self.forest.len() {
            assert!(entity.index() < INDEX_LIMIT);
            self.forest.grow(entity.index() as usize + 1);
            self.blocks.places.grow(entity.index() as usize + 1);
        }
    }

    /// Makes `entity` known, and says whether its index was another entity's.
    #[inline]
    pub fn meet(&mut self, entity: Entity) -> bool {
        let (index, generation) = (entity.index(), entity.generation().to_bits() as u16);
        self.reserve(index);
        let is_new =
            std::mem::replace(&mut self.forest[index].generation, generation) != generation;
        self.edits.moved.extend(is_new.then_some(index));
        is_new
    }

    /// Whether [`meet`](Self::meet) and [`edit`](Self::edit) would tell it nothing new.
    #[inline]
    pub fn knows(&self, entity: Entity, parent: Option<EntityIndex>, kind: Kind) -> bool {
        let is_bare = parent.is_none() && kind == Kind::Folder;
        if entity.index_u32() as usize >= self.forest.len() {
            return is_bare;
        }
        let record = &self.forest[entity.index()];
        let is_same = record.generation == entity.generation().to_bits() as u16;
        (record.parent, record.kind) == (parent, kind)
            && (is_same || is_bare && record.first_child.is_none())
    }

    /// Records what `entity` is now. Both entities must have been met.
    #[inline]
    pub fn edit(&mut self, entity: EntityIndex, parent: Option<EntityIndex>, kind: Kind) {
        let old = self.forest[entity];
        if old.parent != parent {
            self.forest.relink(entity, parent);
        }
        self.forest[entity].kind = kind;
        // A ghost has no slot to mark, so any change to one counts as a move.
        if old.parent != parent || old.kind != kind || kind == Kind::Ghost {
            if self.edits.moved.last() != Some(&entity) {
                self.edits.moved.push(entity);
            }
        } else {
            self.edits.stayed.push(entity);
        }
    }

    /// Brings the blocks up to date with the edits, and marks the slots that those make dirty. Calls
    /// `cyclic` with each node that they put on or below a cycle.
    pub fn settle(&mut self, folders: Folders, cyclic: impl FnMut(EntityIndex)) {
        self.evict_moved(folders);
        self.blocks.tidy();
        self.place_moved(folders, cyclic);
        for &entity in &self.edits.stayed {
            if let Place::Slot(at) = self.blocks.places.get(entity) {
                self.blocks.marks.mark(at);
            }
        }
        recycle(&mut self.edits.moved);
        recycle(&mut self.edits.stayed);
        self.edits.layout.recycle();
    }

    /// Frees the working lists, unless edits are waiting in them.
    pub fn rest(&mut self) {
        if self.edits.moved.is_empty() && self.edits.stayed.is_empty() {
            self.edits = Edits::default();
        }
    }

    fn evict_moved(&mut self, folders: Folders) {
        let Self { blocks, forest, edits } = self;
        let mut kept = 0;
        for next in 0..edits.moved.len() {
            if let Some(&later) = edits.moved.get(next + AHEAD) {
                blocks.places.prefetch(later);
                forest[later].first_child.into_iter().for_each(|child| forest.prefetch(child));
            }
            let top = edits.moved[next];
            let record = &mut forest[top];
            // A node that stands alone needs no layout, nor does an entity that is gone.
            let alone = match record.kind {
                Kind::Unlinked => Some(Place::Lone),
                Kind::Folder if folders == Folders::Opaque => Some(Place::Skipped),
                Kind::Folder => Some(Place::Folder { anchor: None }),
                _ => None,
            };
            if let Some(place) = alone.filter(|_| record.parent.or(record.first_child).is_none()) {
                record.has_ghost = false;
                blocks.evict(top);
                blocks.places.set(top, place);
                continue;
            }
            if blocks.places.get(top) != Place::Pending {
                edits.leaving.push_back((top, false));
                blocks.evict_until(forest, &mut edits.leaving, LEAVING);
            }
            edits.moved[kept] = top;
            kept += 1;
        }
        edits.moved.truncate(kept);
        blocks.evict_until(forest, &mut edits.leaving, 0);
    }

    fn place_moved(&mut self, folders: Folders, mut cyclic: impl FnMut(EntityIndex)) {
        let Self { blocks, forest, edits } = self;
        for &top in &edits.moved {
            if blocks.places.get(top) != Place::Pending {
                continue;
            }
            let parent = forest[top].parent;
            let anchor = match parent.map(|parent| blocks.places.get(parent)) {
                None | Some(Place::Slot(_) | Place::Lone) => parent,
                Some(Place::Folder { anchor }) if folders == Folders::Transparent => anchor,
                Some(Place::Folder { .. } | Place::Skipped) => {
                    blocks.abandon(forest, top, Place::Skipped, |_| {});
                    continue;
                }
                Some(Place::Pending | Place::Cyclic) => continue,
            };
            edits.layout.place((blocks, forest), Subtree { top, anchor }, folders);
        }
        // What no root has reached by now is on or below a cycle.
        for &top in &edits.moved {
            blocks.abandon(forest, top, Place::Cyclic, |entity| {
                if forest[entity].kind != Kind::Folder {
                    cyclic(entity);
                }
            });
        }
    }
}

impl Blocks {
    /// Goes on evicting until only so many entities are `left` waiting.
    #[inline]
    fn evict_until(&mut self, forest: &Forest, leaving: &mut Leaving, left: usize) {
        while leaving.len() > left {
            // Going by turns is breadth-first, and would take up a whole level of a large tree.
            let next =
                if leaving.len() > 4 * LEAVING { leaving.pop_back() } else { leaving.pop_front() };
            let Some((entity, with_siblings)) = next else { return };
            let (record, is_placed) = (&forest[entity], self.places.get(entity) != Place::Pending);
            if is_placed {
                self.evict(entity);
            }
            for next in
                [record.next.filter(|_| with_siblings), record.first_child.filter(|_| is_placed)]
                    .into_iter()
                    .flatten()
            {
                forest.prefetch(next);
                self.places.prefetch(next);
                leaving.push_back((next, true));
            }
        }
    }
}
