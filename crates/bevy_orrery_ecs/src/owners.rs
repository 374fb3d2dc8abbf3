//! Which list of targets may write an entity. Each entity has one at most, so no two threads ever
//! write one row, whatever the lists claim.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bevy_ecs::entity::Entity;

use crate::prefetch::{prefetch, prefetch_all};

/// An entity, and where it was last seen.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Target {
    pub entity: Entity,
    pub table: u32,
    pub row: u32,
}

/// The entities that one job writes. It cannot be cloned, and no other has its ticket.
#[derive(Debug)]
pub struct Targets {
    ticket: u64,
    pub(crate) list: Vec<Target>,
}

impl Default for Targets {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self { ticket: NEXT.fetch_add(1, Relaxed), list: Vec::new() }
    }
}

impl Targets {
    /// The entities, in the order in which they were claimed.
    pub fn entities(&self) -> impl ExactSizeIterator<Item = Entity> {
        self.list.iter().map(|target| target.entity)
    }

    /// Asks for the memory of the list itself.
    pub fn prefetch(&self) {
        prefetch_all(&self.list);
    }

    pub(crate) fn ticket(&self) -> u64 {
        self.ticket
    }
}

/// For each entity index, the ticket of the [`Targets`] that claimed it last.
#[derive(Debug, Default)]
pub struct Owners(Vec<u64>);

impl Owners {
    /// Adds `entity` to the end of `targets`. Whoever had it before writes it no more.
    pub fn claim(&mut self, targets: &mut Targets, entity: Entity) {
        let index = entity.index_u32() as usize;
        if self.0.len() <= index {
            self.0.resize(index + 1, 0);
        }
        self.0[index] = targets.ticket;
        targets.list.push(Target { entity, table: u32::MAX, row: 0 });
    }

    /// Whether `targets` claimed `entity` last.
    pub fn gives(&self, entity: Entity, targets: &Targets) -> bool {
        self.has(entity, targets.ticket)
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, entity: Entity) {
        prefetch(self.0.as_ptr().wrapping_add(entity.index_u32() as usize));
    }

    #[inline(always)]
    pub(crate) fn has(&self, entity: Entity, ticket: u64) -> bool {
        self.0.get(entity.index_u32() as usize) == Some(&ticket)
    }
}
