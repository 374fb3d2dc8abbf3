//! The entities whose place in the hierarchy may have changed since the last pass.

use bevy_ecs::entity::EntityIndex;
use fixedbitset::FixedBitSet;

use crate::lists::{bytes_of, recycle};

/// Entity indices, each at most once, so that it stays bounded however long no pass runs.
#[derive(Default)]
pub(crate) struct Journal {
    order: Vec<EntityIndex>,
    noted: FixedBitSet,
}

impl Journal {
    #[inline]
    pub fn note(&mut self, entity: EntityIndex) {
        let bit = entity.index() as usize;
        if bit >= self.noted.len() {
            self.noted.grow((bit + 1).next_power_of_two());
        }
        if !self.noted.put(bit) {
            self.order.push(entity);
        }
    }

    pub fn entries(&self) -> &[EntityIndex] {
        &self.order
    }

    pub fn clear(&mut self) {
        for entity in &self.order {
            self.noted.remove(entity.index() as usize);
        }
        recycle(&mut self.order);
    }

    pub fn shrink(&mut self) {
        self.order.shrink_to_fit();
    }

    pub fn bytes(&self) -> usize {
        bytes_of(&self.order) + self.noted.len() / 8
    }
}
