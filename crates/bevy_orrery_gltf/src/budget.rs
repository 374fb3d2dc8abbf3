//! Counts the memory of an import or an export before it is taken.

use bevy_orrery_scene::MemoryBudget;

use crate::GltfError;

/// What a `.glb` can hold, and so the most that a JSON text may have.
pub const MAX_BYTES: u64 = u32::MAX as u64;

/// A decoded number: its own four bytes, and its share of a mesh's tree or of a copy on the way.
const NUMBER: u64 = 8;

/// How much of a [`MemoryBudget`] is spent.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    budget: MemoryBudget,
    input: u64,
    spent: u64,
}

impl Budget {
    pub fn new(budget: MemoryBudget) -> Self {
        Self { budget, input: 0, spent: 0 }
    }

    pub fn left(&self) -> u64 {
        self.budget.limit(self.input).saturating_sub(self.spent)
    }

    /// The error for something at `place` that goes past the limit.
    pub fn exceeded(&self, what: &'static str, place: impl ToString) -> GltfError {
        GltfError::TooLarge { place: place.to_string(), what, limit: self.budget.limit(self.input) }
    }

    /// Takes `bytes` for `what` from what is left.
    pub fn spend(
        &mut self,
        bytes: u64,
        what: &'static str,
        place: impl ToString,
    ) -> Result<(), GltfError> {
        if bytes > self.left() {
            return Err(self.exceeded(what, place));
        }
        self.spent += bytes;
        Ok(())
    }

    pub fn spend_numbers(&mut self, numbers: u64, place: impl ToString) -> Result<(), GltfError> {
        self.spend(numbers.saturating_mul(NUMBER), "numbers", place)
    }

    /// Counts bytes that are read. They raise the default limit.
    pub fn read(&mut self, bytes: u64, place: impl ToString) -> Result<(), GltfError> {
        self.input = self.input.saturating_add(bytes);
        self.spend(bytes, "bytes", place)
    }
}
