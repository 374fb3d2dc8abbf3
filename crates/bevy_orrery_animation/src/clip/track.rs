//! The keys of one property of one node, as a user gives them.

use glam::{Quat, Vec3, Vec4};

use crate::sampling::Kind;
use crate::{Interpolation, NamePath, TrackError};

/// How many weights a track may set. Real models have some hundreds at most.
pub(crate) const MOST_WEIGHTS: usize = 1 << 16;

/// The keys of one property of one node. [`Clip::new`](crate::Clip::new) checks it.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Track {
    /// The node.
    pub target: NamePath,
    /// In seconds, and in order. Two keys at one time make a jump.
    pub times: Vec<f32>,
    /// One for each time. A cubic spline has three: the in-tangent, the value and the out-tangent.
    pub values: Values,
    /// How it gets from one key to the next.
    pub interpolation: Interpolation,
}

/// The property that a track sets, and its values.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Values {
    /// Of the node's `Transform`.
    Translation(Vec<Vec3>),
    /// Of the node's `Transform`. They are played at unit length.
    Rotation(Vec<Quat>),
    /// Of the node's `Transform`.
    Scale(Vec<Vec3>),
    /// The node's [`MorphWeights`](crate::MorphWeights). A value is one number for each target.
    Weights(Vec<f32>),
    /// Whether the node and all below it are shown. It counts in the place of the node's `Visibility`, which stays
    /// as it was authored. It always steps, and in a blend the greater weight decides.
    Visibility(Vec<bool>),
}

/// What one channel of a pose is to its node.
///
/// It is stored with a player, so its variants keep their names, their fields and their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Part {
    Translation,
    Rotation,
    Scale,
    /// One to four morph weights.
    Weights {
        first: u32,
        len: u8,
    },
    Visibility,
}

impl Part {
    pub fn kind(self) -> Kind {
        if self == Self::Rotation { Kind::Rotation } else { Kind::Vector }
    }

    /// Its place among a translation, a rotation and a scale.
    pub fn in_transform(self) -> Option<u32> {
        [Self::Translation, Self::Rotation, Self::Scale]
            .iter()
            .position(|&it| it == self)
            .map(|at| at as u32)
    }

    /// How many of a node's weights come up to its last.
    pub fn end(self) -> usize {
        if let Self::Weights { first, len } = self {
            first as usize + usize::from(len.min(4))
        } else {
            0
        }
    }
}

impl Values {
    pub(super) fn property(&self) -> &'static str {
        match self {
            Self::Translation(_) => "translation",
            Self::Rotation(_) => "rotation",
            Self::Scale(_) => "scale",
            Self::Weights(_) => "morph weights",
            Self::Visibility(_) => "visibility",
        }
    }

    fn len(&self) -> usize {
        match self {
            Self::Translation(values) | Self::Scale(values) => values.len(),
            Self::Rotation(values) => values.len(),
            Self::Weights(values) => values.len(),
            Self::Visibility(values) => values.len(),
        }
    }
}

impl Track {
    /// A track with linear interpolation, or for visibility with steps.
    pub fn new(target: impl Into<NamePath>, times: impl Into<Vec<f32>>, values: Values) -> Self {
        let is_stepped = matches!(values, Values::Visibility(_));
        let interpolation = if is_stepped { Interpolation::Step } else { Interpolation::Linear };
        Self { target: target.into(), times: times.into(), values, interpolation }
    }

    /// The same with another interpolation.
    #[must_use]
    pub fn with_interpolation(self, interpolation: Interpolation) -> Self {
        Self { interpolation, ..self }
    }

    /// Says what [`Clip::new`](crate::Clip::new) would refuse in it.
    pub fn check(&self) -> Result<(), TrackError> {
        self.channels().map(drop)
    }

    /// Whether it sets one value at all times.
    pub(crate) fn is_constant(&self) -> bool {
        let mut channels = self.channels().into_iter().flatten();
        channels.all(|(_, values)| super::compiled::constant(self.interpolation, &values).is_some())
    }

    /// Checks the track, and gives the values of each channel that it sets.
    pub(super) fn channels(&self) -> Result<Vec<(Part, Vec<Vec4>)>, TrackError> {
        let width = self.check_keys()?;
        let padded = |values: &[Vec3]| values.iter().map(|value| value.extend(0.0)).collect();
        let mut channels: Vec<(Part, Vec<Vec4>)> = match &self.values {
            Values::Translation(values) => vec![(Part::Translation, padded(values))],
            Values::Scale(values) => vec![(Part::Scale, padded(values))],
            Values::Rotation(values) => {
                vec![(Part::Rotation, values.iter().map(|&value| value.into()).collect())]
            }
            Values::Weights(values) => {
                (0..width).step_by(4).map(|first| four_weights(values, width, first)).collect()
            }
            Values::Visibility(_) if self.interpolation != Interpolation::Step => {
                return Err(TrackError::NotStepped);
            }
            Values::Visibility(values) => {
                vec![(
                    Part::Visibility,
                    values.iter().map(|&it| Vec4::new(it.into(), 1.0, 0.0, 0.0)).collect(),
                )]
            }
        };
        let per_key = self.interpolation.values_per_key();
        for (part, values) in &mut channels {
            if let Some(at) = values.iter().position(|value| !value.is_finite()) {
                return Err(TrackError::ValueNotFinite(at / per_key));
            }
            if *part == Part::Rotation {
                for (key, values) in values.chunks_mut(per_key).enumerate() {
                    let value = &mut values[per_key / 2];
                    *value = unit(*value).ok_or(TrackError::ZeroRotation(key))?;
                }
            }
        }
        Ok(channels)
    }

    /// Returns how many entries make one value.
    fn check_keys(&self) -> Result<usize, TrackError> {
        let (keys, values) = (self.times.len(), self.values.len());
        if keys == 0 {
            return Err(TrackError::Empty);
        }
        if let Some(key) = self.times.iter().position(|time| !time.is_finite()) {
            return Err(TrackError::TimeNotFinite(key));
        }
        if let Some(key) = self.times.windows(2).position(|pair| pair[1] < pair[0]) {
            return Err(TrackError::Unsorted(key + 1));
        }
        let wanted = keys * self.interpolation.values_per_key();
        let width = if let Values::Weights(_) = self.values { (values / wanted).max(1) } else { 1 };
        if width > MOST_WEIGHTS {
            return Err(TrackError::TooManyWeights(width));
        }
        if values == wanted * width { Ok(width) } else { Err(TrackError::Counts { keys, values }) }
    }
}

/// The four weights from `first` on.
pub(crate) fn four(weights: &[f32], first: usize) -> Vec4 {
    Vec4::from_array(std::array::from_fn(|at| weights.get(first + at).copied().unwrap_or(0.0)))
}

/// The channel of the weights from `first` on, of `width` in all.
fn four_weights(values: &[f32], width: usize, first: usize) -> (Part, Vec<Vec4>) {
    let fours = values.chunks(width).map(|all| four(all, first));
    (Part::Weights { first: first as u32, len: (width - first).min(4) as u8 }, fours.collect())
}

/// A quaternion that is of unit length but for rounding keeps its bits.
fn unit(rotation: Vec4) -> Option<Vec4> {
    let is_unit = (rotation.length_squared() - 1.0).abs() < 1e-6;
    if is_unit { Some(rotation) } else { rotation.try_normalize() }
}
