//! One node of the plan: which entity it is, where its row is, and where its parent is.

use std::sync::atomic::{AtomicU16, AtomicU32, Ordering::Relaxed};

use bevy_ecs::entity::EntityIndex;

/// Where a slot's parent value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Root,
    /// An earlier slot of the same block.
    Inside(u8),
    /// This one of the block's imports, which is a node of an earlier wave.
    Import(u8),
}

/// How a node's value is made from its source's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Recipe {
    /// By the kernel.
    Plain,
    /// By the rule's function for nodes with a modifier.
    Modified,
    /// By way of the ghosts between the two.
    BelowGhost,
}

/// Each [`Source::number`] is below this.
pub(crate) const SOURCES: usize = ROOT as usize + 1;
const IMPORT: u16 = 1 << 8;
const ROOT: u16 = 1 << 9;
const MODIFIED: u16 = 1 << 10;
const BELOW_GHOST: u16 = 1 << 11;

impl Source {
    #[inline(always)]
    pub fn number(self) -> usize {
        usize::from(match self {
            Self::Root => ROOT,
            Self::Inside(slot) => slot.into(),
            Self::Import(position) => IMPORT | u16::from(position),
        })
    }
}

pub(crate) struct Slot {
    entity: EntityIndex,
    /// Where the entity was last seen. Only a hint: it is checked at each use, and mended.
    row: AtomicU32,
    table: AtomicU16,
    /// The number of the source, and the flags of the recipe.
    code: u16,
}

impl Slot {
    pub(super) fn new(entity: EntityIndex, source: Source, recipe: Recipe) -> Self {
        let flags = match recipe {
            Recipe::Plain => 0,
            Recipe::Modified => MODIFIED,
            Recipe::BelowGhost => BELOW_GHOST,
        };
        Self { entity, row: 0.into(), table: 0.into(), code: source.number() as u16 | flags }
    }

    /// A slot that only says where `entity` is.
    pub(super) fn of(entity: EntityIndex) -> Self {
        Self::new(entity, Source::Root, Recipe::Plain)
    }

    #[inline(always)]
    pub fn entity(&self) -> EntityIndex {
        self.entity
    }

    #[inline(always)]
    pub fn source(&self) -> Source {
        if self.code & (ROOT | IMPORT) == 0 {
            Source::Inside(self.code as u8)
        } else if self.code & IMPORT != 0 {
            Source::Import(self.code as u8)
        } else {
            Source::Root
        }
    }

    /// The number of the [`source`](Self::source), with no branch.
    #[inline(always)]
    pub fn source_number(&self) -> usize {
        usize::from(self.code % MODIFIED)
    }

    /// The same for a plain node. That of any other is at least
    /// [`SOURCES`], so one test tells both.
    #[inline(always)]
    pub fn plain_source(&self) -> usize {
        self.code.into()
    }

    #[inline(always)]
    pub fn recipe(&self) -> Recipe {
        match self.code {
            ..MODIFIED => Recipe::Plain,
            MODIFIED..BELOW_GHOST => Recipe::Modified,
            BELOW_GHOST.. => Recipe::BelowGhost,
        }
    }

    /// The table and the row where the entity was last seen.
    #[inline(always)]
    pub fn hint(&self) -> (usize, usize) {
        (self.table.load(Relaxed).into(), self.row.load(Relaxed) as usize)
    }

    /// Whether the entity was ever looked up. Table 0 has no components, so no node is in it.
    #[inline(always)]
    pub fn has_hint(&self) -> bool {
        self.table.load(Relaxed) != 0
    }

    /// A table id that does not fit makes a wrong hint, which only costs a look-up.
    #[inline(always)]
    pub fn set_hint(&self, (table, row): (usize, usize)) {
        self.table.store(table as u16, Relaxed);
        self.row.store(row as u32, Relaxed);
    }
}
