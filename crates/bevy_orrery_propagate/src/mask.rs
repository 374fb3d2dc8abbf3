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

    /// For each slot of this set, the slots after it, up to but not including the next of `stops`.
    #[inline(always)]
    pub fn trailing_until(&self, stops: &Self) -> Self {
        // Adding a bit to a run of ones carries to the end of the run.
        let (mut shifted_out, mut carry) = (0, false);
        Self(std::array::from_fn(|word| {
            let runs = !stops.0[word];
            let seeds = (self.0[word] << 1 | shifted_out) & runs;
            let sum;
            (sum, carry) = runs.carrying_add(seeds, carry);
            shifted_out = self.0[word] >> 63;
            (sum ^ runs | seeds) & runs
        }))
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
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
    fn a_run_trails_each_slot_up_to_the_next_stop() {
        let set = |step: usize, offset: usize| {
            let mut mask = Mask::default();
            (offset..256).step_by(step).for_each(|slot| mask.insert(slot as u8));
            mask
        };
        for (step, gap) in (1..140).flat_map(|step| (1..200).map(move |gap| (step, gap))) {
            let (seeds, stops) = (set(step, gap % 70), set(gap, 0));
            let mut trailing = false;
            let expected = (0..=255).filter(|&slot| {
                let inside = trailing && !stops.has(slot);
                trailing = inside || seeds.has(slot);
                inside
            });
            assert!(seeds.trailing_until(&stops).iter().eq(expected), "{step} {gap}");
        }
    }
}
