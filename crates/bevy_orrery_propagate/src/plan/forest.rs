//! The engine's own copy of the links, by entity index, with O(1) edits.

use bevy_ecs::entity::EntityIndex;

use crate::lists::{bytes_of, reserve_tightly};
use bevy_orrery_ecs::prefetch::prefetch_value;

/// What an entity's components make of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    /// No local, or not alive.
    #[default]
    Folder,
    /// A local but no global: it counts for those below, but has nowhere to keep its value.
    Ghost,
    /// A node with no link and no modifier.
    Unlinked,
    /// A node with a link and no modifier.
    Linked,
    /// A node with a modifier.
    Modified,
}

impl Kind {
    /// Whether it has both a local and a global.
    pub fn is_written(self) -> bool {
        !matches!(self, Self::Folder | Self::Ghost)
    }
}

/// Children form a list through `next`. `previous` is circular: the first child's is the last. The
/// links may hold cycles, because the world's may.
#[derive(Clone, Copy, Default)]
pub(crate) struct Record {
    pub parent: Option<EntityIndex>,
    pub first_child: Option<EntityIndex>,
    pub next: Option<EntityIndex>,
    pub previous: Option<EntityIndex>,
    /// The low bits of the entity's generation, to notice that an index was reused.
    pub generation: u16,
    pub kind: Kind,
    /// Whether this entity is a ghost, or a folder with a ghost between it and its anchor.
    pub has_ghost: bool,
}

impl Record {
    /// Whether it would be lone if no node were below it.
    pub fn is_unlinked(&self) -> bool {
        self.kind == Kind::Unlinked && self.parent.is_none()
    }
}

#[derive(Default)]
pub(crate) struct Forest(Vec<Record>);

impl Forest {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn grow(&mut self, len: usize) {
        reserve_tightly(&mut self.0, len);
        self.0.resize(len.max(self.0.len()), Record::default());
    }

    /// Makes `child` the last child of `parent`, or a root.
    #[inline]
    pub fn relink(&mut self, child: EntityIndex, parent: Option<EntityIndex>) {
        self.unlink(child);
        (self[child].parent, self[child].next) = (parent, None);
        let Some(parent) = parent else { return };
        let first = *self[parent].first_child.get_or_insert(child);
        let last = self[first].previous.replace(child);
        if let Some(last) = last.filter(|_| first != child) {
            self[last].next = Some(child);
            self[child].previous = Some(last);
        }
    }

    #[inline]
    fn unlink(&mut self, child: EntityIndex) {
        let Record { parent: Some(parent), next, previous: Some(previous), .. } = self[child]
        else {
            return;
        };
        let first = self[parent].first_child;
        if first == Some(child) {
            self[parent].first_child = next;
        } else {
            self[previous].next = next;
        }
        if let Some(after) = next.or(first) {
            self[after].previous = Some(previous);
        }
    }

    pub fn children(&self, parent: EntityIndex) -> impl Iterator<Item = EntityIndex> {
        std::iter::successors(self[parent].first_child, |&child| self[child].next)
    }

    /// Visits `top` and, wherever `enter` returns true, the children. On a cycle `top` comes up a
    /// second time, and `enter` must then refuse it.
    #[inline]
    pub fn descend(&self, top: EntityIndex, mut enter: impl FnMut(EntityIndex) -> bool) {
        let (mut at, mut depth) = (top, 0_u32);
        loop {
            if enter(at)
                && let Some(child) = self[at].first_child
            {
                (at, depth) = (child, depth + 1);
                continue;
            }
            at = loop {
                match self[at] {
                    Record { next: Some(next), .. } if depth > 0 => break next,
                    Record { parent: Some(parent), .. } if depth > 0 => at = parent,
                    _ => return,
                }
                depth -= 1;
            };
        }
    }

    /// Asks for the record of `entity`, which need not have one.
    #[inline]
    pub fn prefetch(&self, entity: EntityIndex) {
        prefetch_value(self.0.as_ptr().wrapping_add(entity.index() as usize));
    }

    pub fn bytes(&self) -> usize {
        bytes_of(&self.0)
    }
}

impl std::ops::Index<EntityIndex> for Forest {
    type Output = Record;

    #[inline]
    fn index(&self, entity: EntityIndex) -> &Record {
        &self.0[entity.index() as usize]
    }
}

impl std::ops::IndexMut<EntityIndex> for Forest {
    #[inline]
    fn index_mut(&mut self, entity: EntityIndex) -> &mut Record {
        &mut self.0[entity.index() as usize]
    }
}
