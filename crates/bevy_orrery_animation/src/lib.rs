//! Clips, players, blending and IK.
//!
//! A [`Clip`] is tracks of keys, which name their nodes by [`NamePath`]. A [`ClipPlayer`] plays clips on
//! the nodes below it, by writing their `Transform`s and [`MorphWeights`]. [`Reach`] and [`Aim`] then
//! edit that pose. All of it runs in the [`OrreryAnimationPlugin`], or by a call of [`animate`].

mod clip;
mod error;
mod ik;
mod kept;
mod morph;
mod player;
mod plugin;
mod rig;
mod root_motion;
mod sampling;
mod step;
mod watch;
mod writing;

pub use clip::{Clip, NamePath, Track, Values};
pub use error::{AnimationError, TrackError};
pub use ik::{Aim, Goal, Reach};
pub use morph::MorphWeights;
pub use player::{ClipEvent, ClipFinished, ClipPlayer, Layer, Mask, Playback, Repeat, WhichClip};
pub use plugin::{OrreryAnimationPlugin, animate};
pub use rig::{Alias, PlayedBy, bound_nodes};
pub use root_motion::RootMotion;
pub use sampling::Interpolation;

/// What most programs that animate need.
pub mod prelude {
    pub use crate::{
        Aim, AnimationError, Clip, ClipEvent, ClipFinished, ClipPlayer, Interpolation, Mask,
        MorphWeights, OrreryAnimationPlugin, Reach, Repeat, RootMotion, Track, Values, animate,
    };
}

/// For our other crates. No part of the public API.
#[doc(hidden)]
pub mod internals {
    pub use crate::ik::free_rotation;
    #[cfg(feature = "serde")]
    pub use crate::player::PooledPlayers;
    pub use crate::rig::{Rest, rests};
    pub use crate::sampling::{Curve, Curves, Kind, add, mix};
    pub use crate::writing::{Owners, SharedWriter, Targets, Writer, in_parallel};
}
