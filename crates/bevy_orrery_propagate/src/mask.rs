//! A set of the slots of one block.

/// Slots in a block. A slot's number within its block is a `u8`.
pub(crate) const BLOCK: usize = 256;
pub(crate) const WORDS: usize = BLOCK / 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Mask(pub [u64; WORDS]);

impl Mask {
    #[inline(always)]
    pub fn has(&self, slot: u8) -> bool {
        self.0[usize::from(slot / 64)] >> (slot % 64) & 1 != 0
    }

    #[inline(always)]
    pub fn insert(&mut self, slot: u8) {
        self.0[usize::from(slot / 64)] |= 1 << (slot % 64);
    }

    #[inline(always)]
    pub fn insert_range(&mut self, first: u8, last: u8) {
        for word in first / 64..=last / 64 {
            let from = first.saturating_sub(word * 64);
            let to = (last - word * 64).min(63);
            self.0[usize::from(word)] |= u64::MAX << from & u64::MAX >> (63 - to);
        }
    }

    pub fn remove(&mut self, slot: u8) {
        self.0[usize::from(slot / 64)] &= !(1 << (slot % 64));
    }

    #[inline(always)]
    pub fn and(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The slots in rising order.
    pub fn iter(self) -> impl Iterator<Item = u8> {
        (0..WORDS).flat_map(move |word| Ones(self.0[word]).map(move |bit| (word * 64 + bit) as u8))
    }
}

/// The positions of a word's set bits, in rising order.
pub(crate) struct Ones(pub u64);

impl Iterator for Ones {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let word = self.0;
        self.0 &= word.wrapping_sub(1);
        (word != 0).then(|| word.trailing_zeros() as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::Mask;

    #[test]
    fn a_range_holds_its_ends_and_all_between() {
        for first in 0..=255 {
            for last in first..=255 {
                let mut mask = Mask::default();
                mask.insert_range(first, last);
                assert!(mask.iter().eq(first..=last));
            }
        }
    }
}
