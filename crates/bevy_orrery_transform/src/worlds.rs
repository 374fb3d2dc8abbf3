//! A floating origin, fixed-step interpolation and attachments. Each works alone, and with the others.
//!
//! | For | Mark a node with | And add |
//! | --- | --- | --- |
//! | Worlds too large for f32 | [`FloatingOrigin`], on or below a `Transform64` | [`OrreryOriginPlugin`] |
//! | Smooth motion between fixed steps | [`Interpolated`] | `OrreryInterpolationPlugin`, of the feature `worlds` |
//! | Following an entity other than the owner | [`AttachedTo`] | Nothing |

pub use crate::attach::{AttachedTo, Attachments};
pub use crate::far::{
    FloatingOrigin, Origin, OriginShifted, OrreryOriginPlugin, Rider, carry_riders,
};
pub use crate::interpolation::Interpolated;
#[cfg(feature = "worlds")]
pub use crate::interpolation::OrreryInterpolationPlugin;

/// What a program that uses this module needs. The crate's own prelude has all of it.
pub mod prelude {
    #[cfg(feature = "worlds")]
    pub use super::OrreryInterpolationPlugin;
    pub use super::{
        AttachedTo, FloatingOrigin, Interpolated, Origin, OriginShifted, OrreryOriginPlugin, Rider,
    };
    pub use crate::{NodeCommands, NodeEdits, WorldNodes};
}
