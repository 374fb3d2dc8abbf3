//! Where each entity stands in the plan.

use crate::forest::NONE;
use crate::journal::{bytes_of, reserve_tightly};

/// Entity indices must stay below this, to leave room for the tag of a packed [`Place`].
pub(crate) const INDEX_LIMIT: u32 = (1 << 31) - 8;

/// One slot of one block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SlotId {
    pub block: u32,
    pub slot: u8,
}

impl SlotId {
    /// The slot's position among those of all blocks.
    #[inline(always)]
    pub fn number(self) -> u32 {
        self.block << 8 | u32::from(self.slot)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Slot(SlotId),
    /// Not a node. Its *anchor* is the nearest node above it, or `NONE`.
    Folder {
        anchor: u32,
    },
    /// A node with none above or below it. It has no slot: the scan of ticks computes it.
    Lone,
    /// Taken out of the plan by the patch in progress.
    Pending,
    /// On or below a cycle.
    Stranded,
    /// An opaque folder, or below one.
    Skipped,
}

const FOLDER: u32 = 1 << 31;
const SKIPPED: u32 = u32::MAX - 4;
const STRANDED: u32 = u32::MAX - 3;
const PENDING: u32 = u32::MAX - 2;
pub(crate) const LONE: u32 = u32::MAX - 1;

/// A [`Place`] for each entity index, in four bytes: the scan reads one for each changed row.
#[derive(Default)]
pub(crate) struct Places(Vec<u32>);

impl Places {
    pub fn grow(&mut self, len: usize) {
        reserve_tightly(&mut self.0, len);
        self.0.resize(len.max(self.0.len()), NONE);
    }

    #[inline(always)]
    pub fn get(&self, index: u32) -> Place {
        match self.0.get(index as usize).copied().unwrap_or(NONE) {
            packed @ ..FOLDER => Place::Slot(SlotId { block: packed >> 8, slot: packed as u8 }),
            LONE => Place::Lone,
            PENDING => Place::Pending,
            STRANDED => Place::Stranded,
            SKIPPED => Place::Skipped,
            NONE => Place::Folder { anchor: NONE },
            packed => Place::Folder { anchor: packed & !FOLDER },
        }
    }

    #[inline(always)]
    pub fn set(&mut self, index: u32, place: Place) {
        self.0[index as usize] = match place {
            Place::Slot(at) => at.number(),
            Place::Folder { anchor } => anchor | FOLDER,
            Place::Lone => LONE,
            Place::Pending => PENDING,
            Place::Stranded => STRANDED,
            Place::Skipped => SKIPPED,
        };
    }

    /// The places as stored: a [`SlotId::number`], or [`LONE`], or some other number beyond those.
    #[inline(always)]
    pub fn packed(&self) -> &[u32] {
        &self.0
    }

    pub fn bytes(&self) -> usize {
        bytes_of(&self.0)
    }
}
