//! A floating origin, fixed-step interpolation and attachments. Each works alone, and with the others.
//!
//! | For | Mark a node with | And add |
//! | --- | --- | --- |
//! | Worlds too large for f32 | [`Rider`], and one with [`FloatingOrigin`] | [`OrreryOriginPlugin`] |
//! | Smooth motion between fixed steps | [`Interpolated`] | [`OrreryInterpolationPlugin`] |
//! | Following an entity other than the owner | [`AttachedTo`] | Nothing |

mod attach;
mod error;
pub(crate) mod interpolation;
mod mover;
mod offset;
mod origin;
mod reminder;
pub(crate) mod seam;
mod snapshot;

pub use attach::{AttachCommands, AttachEdits, AttachedTo, Attachments};
pub use error::WorldsError;
pub use interpolation::{Interpolated, OrreryInterpolationPlugin, TeleportCommands, TeleportEdits};
pub use origin::{
    AbsolutePoses, FloatingOrigin, Origin, OriginShifted, OrreryOriginPlugin, ReadAbsolute, Rider,
    carry_riders,
};

/// What a program that uses this module needs. It fits beside the crate's own prelude.
pub mod prelude {
    pub use super::{
        AbsolutePoses, AttachCommands, AttachEdits, AttachedTo, FloatingOrigin, Interpolated,
        Origin, OriginShifted, OrreryInterpolationPlugin, OrreryOriginPlugin, ReadAbsolute, Rider,
        TeleportCommands, TeleportEdits, WorldsError,
    };
}
