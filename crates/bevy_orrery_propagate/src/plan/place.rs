//! Where each entity stands in the plan.

use bevy_ecs::entity::EntityIndex;

use crate::lists::{bytes_of, reserve_tightly};
use bevy_orrery_ecs::prefetch::prefetch;

/// Entity indices must stay below this, to leave room for the tag of a packed [`Place`].
pub(crate) const INDEX_LIMIT: u32 = (1 << 31) - 8;

/// One block of the plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BlockId(pub(super) u32);

impl BlockId {
    #[inline(always)]
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

/// One slot of one block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SlotId {
    pub block: BlockId,
    pub slot: u8,
}

impl SlotId {
    /// The slot's position among those of all blocks.
    #[inline(always)]
    pub fn number(self) -> usize {
        self.block.index() << 8 | usize::from(self.slot)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Slot(SlotId),
    /// Not written. Its *anchor* is the nearest node above it that is.
    Folder {
        anchor: Option<EntityIndex>,
    },
    /// A node with no link, and no node below it. It has no slot: the scan of ticks computes it.
    Lone,
    /// Taken out of the plan by the patch in progress.
    Pending,
    /// On or below a cycle.
    Cyclic,
    /// An opaque folder, or below one.
    Skipped,
}

const FOLDER: u32 = 1 << 31;
const SKIPPED: u32 = u32::MAX - 4;
const CYCLIC: u32 = u32::MAX - 3;
const PENDING: u32 = u32::MAX - 2;
const LONE: u32 = u32::MAX - 1;
const TOP_FOLDER: u32 = u32::MAX;

/// A [`Place`] in four bytes: the scan reads one for each changed row.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Packed(u32);

impl Packed {
    pub const LONE: Self = Self(LONE);

    /// The [`SlotId::number`]. That of any other place is beyond all slots.
    #[inline(always)]
    pub(super) fn number(self) -> usize {
        self.0 as usize
    }
}

/// A place for each entity index.
#[derive(Default)]
pub(crate) struct Places(Vec<Packed>);

impl Places {
    pub(super) fn grow(&mut self, len: usize) {
        reserve_tightly(&mut self.0, len);
        self.0.resize(len.max(self.0.len()), Packed(TOP_FOLDER));
    }

    #[inline(always)]
    pub fn get(&self, entity: EntityIndex) -> Place {
        match self.0.get(entity.index() as usize).map_or(TOP_FOLDER, |packed| packed.0) {
            packed @ ..FOLDER => {
                Place::Slot(SlotId { block: BlockId(packed >> 8), slot: packed as u8 })
            }
            LONE => Place::Lone,
            PENDING => Place::Pending,
            CYCLIC => Place::Cyclic,
            SKIPPED => Place::Skipped,
            TOP_FOLDER => Place::Folder { anchor: None },
            packed => Place::Folder { anchor: EntityIndex::from_raw_u32(packed & !FOLDER) },
        }
    }

    /// The slot of `entity`, if there is such an entity and it has one.
    #[inline(always)]
    pub fn slot(&self, entity: Option<EntityIndex>) -> Option<SlotId> {
        if let Place::Slot(at) = self.get(entity?) { Some(at) } else { None }
    }

    #[inline(always)]
    pub(super) fn set(&mut self, entity: EntityIndex, place: Place) {
        self.0[entity.index() as usize] = Packed(match place {
            Place::Slot(at) => at.number() as u32,
            Place::Folder { anchor } => anchor.map_or(TOP_FOLDER, |node| node.index() | FOLDER),
            Place::Lone => LONE,
            Place::Pending => PENDING,
            Place::Cyclic => CYCLIC,
            Place::Skipped => SKIPPED,
        });
    }

    /// The places as stored, by entity index.
    #[inline(always)]
    pub fn packed(&self) -> &[Packed] {
        &self.0
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, entity: EntityIndex) {
        prefetch(self.0.as_ptr().wrapping_add(entity.index() as usize));
    }

    pub(super) fn bytes(&self) -> usize {
        bytes_of(&self.0)
    }
}
