//! Brings the forest and the plan up to date with the journal.
//!
//! An edited entity and all below it leave the plan and are laid out anew. They must be recomputed
//! anyway, so the cost follows the edit. The first pass is just a large edit.

use bevy_ecs::entity::Entity;

use crate::forest::{Forest, Kind, NONE};
use crate::journal::{Journal, bytes_of, recycle};
use crate::plan::{INDEX_LIMIT, Layout, Place, Plan};
use crate::rule::Folders;

/// What the world says of one entity index now.
pub(crate) struct Facts {
    pub entity: Entity,
    pub kind: Kind,
    pub parent: Option<Entity>,
    /// Its link names an index beyond all that were ever spawned, and so it has no parent yet.
    pub awaits_parent: bool,
}

/// All that the engine knows of the hierarchy.
#[derive(Default)]
pub(crate) struct Records {
    pub journal: Journal,
    pub forest: Forest,
    pub plan: Plan,
    /// Lone nodes that an edit made dirty. The pass takes them.
    pub lone: Vec<u32>,
    /// Nodes that an edit put on or below a cycle, not yet reported.
    pub stranded: Vec<u32>,
    /// Whether this pass had any edits to apply.
    pub patched: bool,
    /// Entities whose parent or kind changed.
    moved: Vec<u32>,
    /// Entities that were edited but stand where they stood.
    stayed: Vec<u32>,
    /// Entities that [await their parent](Facts::awaits_parent). Each patch reads them again.
    orphans: Vec<u32>,
    layout: Layout,
}

impl Records {
    pub fn new(block_size: usize) -> Self {
        Self { plan: Plan::new(block_size), ..Self::default() }
    }

    pub fn patch(&mut self, folders: Folders, read: impl Fn(u32) -> Facts) {
        self.patched = !self.journal.entries().is_empty();
        if !self.patched {
            return self.free_working_lists();
        }
        self.read_journal(read);
        self.evict_moved();
        self.plan.tidy();
        self.place_moved(folders);
        self.mark_stayed();
        recycle(&mut self.moved);
        recycle(&mut self.stayed);
        self.layout.recycle();
    }

    /// They are kept only for as long as each pass has edits.
    fn free_working_lists(&mut self) {
        if self.moved.capacity() + self.stayed.capacity() > 0 {
            (self.moved, self.stayed, self.lone, self.layout) = Default::default();
            self.journal.shrink();
        }
    }

    fn read_journal(&mut self, read: impl Fn(u32) -> Facts) {
        self.orphans.drain(..).for_each(|orphan| self.journal.note(orphan));
        let highest = self.journal.entries().iter().copied().filter(|&i| i < INDEX_LIMIT).max();
        self.make_room(highest.unwrap_or(0));
        let mut next = 0;
        while let Some(&index) = self.journal.entries().get(next) {
            next += 1;
            let Facts { entity, kind, parent, awaits_parent } = read(index);
            self.orphans.extend(awaits_parent.then_some(index));
            if index.max(parent.map_or(0, Entity::index_u32)) >= INDEX_LIMIT {
                log::error!("{entity} is left out: entity indices must stay below {INDEX_LIMIT}");
                continue;
            }
            self.meet(entity);
            let parent = parent.map_or(NONE, |parent| self.meet(parent));
            let old = self.forest[index];
            if old.parent != parent {
                self.forest.relink(index, parent);
            }
            self.forest[index].kind = kind;
            // A ghost has no slot to mark, so any change to one counts as a move.
            if old.parent != parent || old.kind != kind || kind == Kind::Ghost {
                self.moved.push(index);
            } else {
                self.stayed.push(index);
            }
        }
        self.journal.clear();
    }

    fn make_room(&mut self, index: u32) {
        if index as usize >= self.forest.len() {
            self.forest.grow(index as usize + 1);
            self.plan.places.grow(index as usize + 1);
        }
    }

    /// Returns the index of `entity`. If that was another entity's, the children recorded for it
    /// are read again: a link can outlive its target without any event.
    #[inline]
    fn meet(&mut self, entity: Entity) -> u32 {
        let (index, generation) = (entity.index_u32(), entity.generation().to_bits() as u16);
        self.make_room(index);
        if std::mem::replace(&mut self.forest[index].generation, generation) != generation {
            self.forest.children(index).for_each(|child| self.journal.note(child));
            self.journal.note(index);
            self.moved.push(index);
        }
        index
    }

    fn evict_moved(&mut self) {
        let Self { plan, forest, .. } = self;
        self.moved.retain(|&top| {
            let record = &mut forest[top];
            // A node that stands alone needs no layout.
            if (record.parent, record.first_child, record.kind) == (NONE, NONE, Kind::Plain) {
                record.haunted = false;
                plan.evict(top);
                plan.places.set(top, Place::Lone);
                self.lone.push(top);
                return false;
            }
            forest.descend(top, |entity| {
                let placed = plan.places.get(entity) != Place::Pending;
                if placed {
                    plan.evict(entity);
                }
                placed
            });
            true
        });
    }

    fn place_moved(&mut self, folders: Folders) {
        let Self { plan, forest, .. } = self;
        for &top in &self.moved {
            if plan.places.get(top) != Place::Pending {
                continue;
            }
            let parent = forest[top].parent;
            let anchor = match plan.places.get(parent) {
                _ if parent == NONE => NONE,
                Place::Slot(_) | Place::Lone => parent,
                Place::Folder { anchor } if folders == Folders::Transparent => anchor,
                Place::Folder { .. } | Place::Skipped => {
                    plan.abandon(forest, top, Place::Skipped, |_| {});
                    continue;
                }
                Place::Pending | Place::Stranded => continue,
            };
            self.lone.extend(self.layout.place((plan, forest), (top, anchor), folders));
        }
        // What no root has reached by now is on or below a cycle.
        for &top in &self.moved {
            plan.abandon(forest, top, Place::Stranded, |entity| {
                if forest[entity].kind != Kind::Folder {
                    self.stranded.push(entity);
                }
            });
        }
    }

    fn mark_stayed(&mut self) {
        for &entity in &self.stayed {
            match self.plan.places.get(entity) {
                Place::Slot(at) => self.plan.marks.mark(at),
                Place::Lone => self.lone.push(entity),
                _ => {}
            }
        }
    }

    pub fn bytes(&self) -> usize {
        let lists = [&self.lone, &self.stranded, &self.moved, &self.stayed, &self.orphans];
        lists.map(bytes_of).iter().sum::<usize>()
            + self.journal.bytes()
            + self.forest.bytes()
            + self.plan.bytes()
            + self.layout.bytes()
    }
}
