//! How much memory one file may ask for.

/// The most memory that one import, one stored scene or one export may take.
///
/// It counts the file, what is decoded from it, its entities, and what their first update builds. Counts
/// that multiply, such as meshes times joints, are worked out before anything is made, so a refusal is
/// quick and changes nothing. The figures are estimates, good to a factor of about two.
///
/// The default is 2 GiB, and 32 bytes more for each byte of the input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MemoryBudget(Option<u64>);

impl MemoryBudget {
    /// This many bytes, whatever the size of the input.
    pub const fn of_bytes(bytes: u64) -> Self {
        Self(Some(bytes))
    }

    /// How many bytes it allows for an input of this size.
    pub fn limit(self, input_bytes: u64) -> u64 {
        self.0.unwrap_or(input_bytes.saturating_mul(32).saturating_add(2 << 30))
    }
}

/// The bytes that things take, up to and with their first update.
pub mod cost {
    /// An entity with a pose, a shape and a place in the index.
    pub const ENTITY: u64 = 1024;
    /// A joint in the list of one `Skin`.
    pub const LISTED_JOINT: u64 = 8;
    /// A joint of one mesh that follows it: its matrix in the index and in a draw list, and the link back.
    pub const FOLLOWED_JOINT: u64 = 192;
    /// A morph weight of one mesh.
    pub const WEIGHT: u64 = 16;
    /// A track, or four weights of one, that one player plays.
    pub const PLAYED_TRACK: u64 = 256;
}
