//! Clips, players, blending and IK.
//!
//! A [`Clip`] is tracks of keys, which name their nodes by [`NamePath`]. A [`ClipPlayer`] plays clips on
//! the nodes below it, by writing their `Transform`s and [`MorphWeights`]. [`Reach`] and [`Aim`] then
//! edit that pose. All of it runs in the [`OrreryAnimationPlugin`], or by a call of [`animate`].

#[cfg(all(test, target_family = "wasm"))]
#[macro_use]
extern crate orrery_testkit as wasm_bindgen_test;

mod binding;
mod clip;
mod error;
mod ik;
mod player;
mod plugin;
mod root_motion;
mod sampling;
mod step;
mod watch;

pub use bevy_orrery_transform::MorphWeights;
pub use binding::{Alias, PlayedBy, bound_nodes};
pub use clip::{Clip, NamePath, Track, Values};
pub use error::{AnimationError, TrackError};
pub use ik::{Aim, AimUp, Goal, Reach};
pub use player::{ClipEvent, ClipFinished, ClipPlayer, Layer, Mask, Playback, Repeat, WhichClip};
pub use plugin::{OrreryAnimationPlugin, animate};
pub use root_motion::RootMotion;
pub use sampling::Interpolation;

/// What most programs that animate need.
pub mod prelude {
    pub use crate::{
        Aim, AimUp, Alias, AnimationError, Clip, ClipEvent, ClipFinished, ClipPlayer,
        Interpolation, Mask, MorphWeights, OrreryAnimationPlugin, PlayedBy, Reach, Repeat,
        RootMotion, Track, Values, animate,
    };
}

/// The interface to the other crates of `bevy_orrery`, by purpose. It is no part of the public API.
#[doc(hidden)]
pub mod internals {
    /// To sample and blend curves under other components, as the drop-in does.
    pub mod sampling {
        pub use crate::sampling::{Curve, Curves, Kind, add, mix};
        pub use crate::step::in_parallel;
    }

    /// To store players.
    #[cfg(feature = "serde")]
    pub mod storing {
        pub use crate::binding::{Fits, Handover, adopt_stored_bases};
        pub use crate::ik::origin::move_goals;
        pub use crate::player::PooledPlayers;
    }
}
