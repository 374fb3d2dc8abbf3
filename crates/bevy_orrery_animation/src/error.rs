//! What can be wrong with a clip, or with a request to a player.

use std::ops::RangeBounds;

use crate::NamePath;

/// Why a clip was not made, or a player was left as it was.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum AnimationError {
    /// A track cannot be played.
    #[error("track {index} of the clip {clip:?}, the {property} of {target:?}, {fault}")]
    #[non_exhaustive]
    Track {
        /// The name of the clip.
        clip: String,
        /// The track's place in the clip.
        index: usize,
        /// The node that it moves.
        target: NamePath,
        /// Such as "rotation".
        property: &'static str,
        /// What is wrong with it.
        fault: TrackError,
    },
    /// The time of an event is not within its clip.
    #[error("the event {name:?} at {time} s lies outside of the clip {clip:?}")]
    #[non_exhaustive]
    EventOutside {
        /// The name of the clip.
        clip: String,
        /// The name of the event.
        name: String,
        /// Its time.
        time: f32,
    },
    /// The player has no clip of this name.
    #[error("the player has no clip named {name:?}, only {known:?}")]
    #[non_exhaustive]
    NoSuchName {
        /// What was asked for.
        name: String,
        /// The names that it has.
        known: Vec<String>,
    },
    /// The player has no clip at this index.
    #[error("the player has no clip {0}")]
    NoSuchIndex(usize),
    /// No clip of a blend has a weight above zero.
    #[error("a blend needs a weight above zero")]
    EmptyBlend,
    /// A speed, a time, a weight or the length of a fade is not finite, or is out of its range.
    #[error("{what} cannot be {number}")]
    #[non_exhaustive]
    BadNumber {
        /// Such as "a speed".
        what: &'static str,
        /// What was given.
        number: f32,
    },
}

/// Gives `number` back if it is finite, and in `range`.
pub(crate) fn checked(
    what: &'static str,
    number: f32,
    range: impl RangeBounds<f32>,
) -> Result<f32, AnimationError> {
    let is_good = number.is_finite() && range.contains(&number);
    if is_good { Ok(number) } else { Err(AnimationError::BadNumber { what, number }) }
}

/// What is wrong with a track.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TrackError {
    /// It has no key.
    #[error("has no keys")]
    Empty,
    /// The time of this key is NaN or infinite.
    #[error("has a time that is not finite at key {0}")]
    TimeNotFinite(usize),
    /// This key comes earlier than the one before it.
    #[error("goes back in time at key {0}")]
    Unsorted(usize),
    /// Its values are not one for each key, or three for a cubic spline, times its morph targets.
    #[error("has {values} values, which do not fit its {keys} keys")]
    Counts {
        /// How many times it has.
        keys: usize,
        /// How many values it has.
        values: usize,
    },
    /// It sets this many morph weights, which is more than 65,536.
    #[error("sets {0} weights, and the limit is {limit}", limit = crate::clip::MOST_WEIGHTS)]
    TooManyWeights(usize),
    /// A value of this key is NaN or infinite.
    #[error("has a value that is not finite at key {0}")]
    ValueNotFinite(usize),
    /// The quaternion of this key has no length.
    #[error("has a rotation of length zero at key {0}")]
    ZeroRotation(usize),
    /// The earlier track with this index sets the same property of the same node.
    #[error("repeats track {0}")]
    Repeats(usize),
    /// It is a track of visibility, whose interpolation is not `Step`.
    #[error("does not step, as one of visibility must")]
    NotStepped,
}
