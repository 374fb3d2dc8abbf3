//! The authored pose of a node, and the shown one that clips and constraints make of it.
//!
//! A node's `Transform` and `MorphWeights` hold the *shown* pose. While a clip or a constraint
//! *drives* one of their properties, a private component beside them keeps the *base* value, which
//! the property would have otherwise. The base is the authored value, unless the node is interpolated:
//! then it is the blend of the node's last two fixed steps.
//!
//! That component also has the value that was last shown. A property that differs from it has been
//! written by the program. [`PoseFrame`] says whether such a write is a new base, or lasts one frame.

mod driven;
mod frame;
mod morph;
mod visibility;
mod weights;

pub use driven::{Driven, Properties};
pub(crate) use driven::{base_of, set_base};
pub use frame::PoseFrame;
pub(crate) use frame::end_frame_at_pass;
pub use morph::MorphWeights;
pub use visibility::SampledVisibility;
pub use weights::DrivenWeights;
