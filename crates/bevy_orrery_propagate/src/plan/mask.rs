//! A set of the slots of one block.

use bevy_orrery_ecs::Ones;

/// Slots in a block. A slot's number within its block is a `u8`.
pub(crate) const BLOCK: usize = 256;
pub(crate) const WORDS: usize = BLOCK / 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Mask(pub [u64; WORDS]);

/// For each slot, it and those before it.
static THROUGH: [Mask; BLOCK] = {
    let (mut masks, mut slot) = ([Mask([0; WORDS]); BLOCK], 0);
    while slot < BLOCK {
        masks[slot] = masks[slot.saturating_sub(1)];
        masks[slot].0[slot / 64] |= 1 << (slot % 64);
        slot += 1;
    }
    masks
};

impl Mask {
    /// The slots after `slot`, up to and including `last`.
    #[inline(always)]
    pub fn after(slot: u8, last: u8) -> Self {
        THROUGH[usize::from(last)].without(&THROUGH[usize::from(slot)])
    }

    #[inline(always)]
    pub fn has(&self, slot: u8) -> bool {
        self.0[usize::from(slot / 64)] >> (slot % 64) & 1 != 0
    }

    #[inline(always)]
    pub fn insert(&mut self, slot: u8) {
        self.0[usize::from(slot / 64)] |= 1 << (slot % 64);
    }

    #[inline(always)]
    pub fn remove(&mut self, slot: u8) {
        self.0[usize::from(slot / 64)] &= !(1 << (slot % 64));
    }

    #[inline(always)]
    pub fn and(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }

    #[inline(always)]
    pub fn or(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    #[inline(always)]
    pub fn without(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The lowest slot.
    #[inline(always)]
    pub fn first(&self) -> Option<u8> {
        let word = self.0.iter().position(|&word| word != 0)?;
        Some((word * 64) as u8 + self.0[word].trailing_zeros() as u8)
    }

    /// Like [`iter`](Self::iter), in a form that a kernel's loops inline.
    #[inline(always)]
    pub fn for_each(&self, mut each: impl FnMut(u8)) {
        for word in 0..WORDS {
            for bit in Ones(self.0[word]) {
                each((word * 64 + bit) as u8);
            }
        }
    }

    /// The slots in rising order.
    pub fn iter(self) -> impl Iterator<Item = u8> {
        (0..WORDS).flat_map(move |word| Ones(self.0[word]).map(move |bit| (word * 64 + bit) as u8))
    }
}
