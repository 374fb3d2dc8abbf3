//! The engine's own copy of the links, by entity index, with O(1) edits.

use crate::journal::{bytes_of, reserve_tightly};

/// No entity. `bevy_ecs` never hands out this index.
pub(crate) const NONE: u32 = u32::MAX;

/// What an entity's components make of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    /// No local, or not alive.
    #[default]
    Folder,
    /// A local but no global: it counts for those below, but has nowhere to keep its value.
    Ghost,
    Plain,
    /// A node with a modifier.
    Modified,
}

/// Children form a list through `next` that ends in `NONE`. `previous` is circular: the first
/// child's is the last. The links may hold cycles, because the world's may.
#[derive(Clone, Copy)]
pub(crate) struct Record {
    pub parent: u32,
    pub first_child: u32,
    pub next: u32,
    pub previous: u32,
    /// The low bits of the entity's generation, to notice that an index was reused.
    pub generation: u16,
    pub kind: Kind,
    /// Whether this entity is a ghost, or a folder with a ghost between it and its anchor.
    pub haunted: bool,
}

const UNLINKED: Record = Record {
    parent: NONE,
    first_child: NONE,
    next: NONE,
    previous: NONE,
    generation: 0,
    kind: Kind::Folder,
    haunted: false,
};

#[derive(Default)]
pub(crate) struct Forest(Vec<Record>);

impl Forest {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn grow(&mut self, len: usize) {
        reserve_tightly(&mut self.0, len);
        self.0.resize(len.max(self.0.len()), UNLINKED);
    }

    /// Makes `child` the last child of `parent`, or a root if that is `NONE`.
    pub fn relink(&mut self, child: u32, parent: u32) {
        self.unlink(child);
        self[child].parent = parent;
        if parent == NONE {
            return;
        }
        let first = self[parent].first_child;
        self[child].next = NONE;
        if first == NONE {
            self[parent].first_child = child;
            self[child].previous = child;
        } else {
            let last = std::mem::replace(&mut self[first].previous, child);
            self[last].next = child;
            self[child].previous = last;
        }
    }

    fn unlink(&mut self, child: u32) {
        let Record { parent, next, previous, .. } = self[child];
        if parent == NONE {
            return;
        }
        let first = self[parent].first_child;
        if first == child {
            self[parent].first_child = next;
        } else {
            self[previous].next = next;
        }
        self[if next == NONE { first } else { next }].previous = previous;
    }

    pub fn children(&self, parent: u32) -> impl Iterator<Item = u32> {
        let some = |index: u32| (index != NONE).then_some(index);
        std::iter::successors(some(self[parent].first_child), move |&child| some(self[child].next))
    }

    /// Visits `top` and, wherever `enter` returns true, the children. On a cycle `top` comes up a
    /// second time, and `enter` must then refuse it.
    #[inline]
    pub fn descend(&self, top: u32, mut enter: impl FnMut(u32) -> bool) {
        let (mut at, mut depth) = (top, 0_u32);
        loop {
            if enter(at) && self[at].first_child != NONE {
                (at, depth) = (self[at].first_child, depth + 1);
                continue;
            }
            while depth > 0 && self[at].next == NONE {
                (at, depth) = (self[at].parent, depth - 1);
            }
            if depth == 0 {
                return;
            }
            at = self[at].next;
        }
    }

    pub fn bytes(&self) -> usize {
        bytes_of(&self.0)
    }
}

impl std::ops::Index<u32> for Forest {
    type Output = Record;

    #[inline]
    fn index(&self, index: u32) -> &Record {
        &self.0[index as usize]
    }
}

impl std::ops::IndexMut<u32> for Forest {
    #[inline]
    fn index_mut(&mut self, index: u32) -> &mut Record {
        &mut self.0[index as usize]
    }
}
