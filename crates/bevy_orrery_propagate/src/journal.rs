//! The entities whose place in the hierarchy may have changed since the last pass.

use fixedbitset::FixedBitSet;

/// Entity indices, each at most once, so that it stays bounded however long no pass runs.
#[derive(Default)]
pub(crate) struct Journal {
    order: Vec<u32>,
    noted: FixedBitSet,
}

impl Journal {
    #[inline]
    pub fn note(&mut self, index: u32) {
        let bit = index as usize;
        if bit >= self.noted.len() {
            self.noted.grow((bit + 1).next_power_of_two());
        }
        if !self.noted.put(bit) {
            self.order.push(index);
        }
    }

    pub fn entries(&self) -> &[u32] {
        &self.order
    }

    /// Orders the entries by entity index, which is near the order of spawning.
    pub fn sort(&mut self) {
        self.order.sort_unstable();
    }

    pub fn clear(&mut self) {
        for &index in &self.order {
            self.noted.remove(index as usize);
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

/// Empties a working list, and gives back the memory that an unusually large edit made it take.
pub(crate) fn recycle<T>(list: &mut Vec<T>) {
    list.clear();
    list.shrink_to(8192);
}

/// Makes room for `len` items with at most a sixteenth to spare, where `Vec` would double.
pub(crate) fn reserve_tightly<T>(list: &mut Vec<T>, len: usize) {
    if len > list.capacity() {
        list.reserve_exact(len + len / 16 - list.len());
    }
}

pub(crate) fn bytes_of<T>(list: &Vec<T>) -> usize {
    list.capacity() * size_of::<T>()
}
