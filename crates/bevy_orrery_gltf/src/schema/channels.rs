//! The names that the channels of animations use.

use bevy_orrery_animation::{Interpolation, Values};

use super::code;

/// What a channel changes of its node.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Property {
    Translation,
    Rotation,
    Scale,
    Weights,
}

pub const PROPERTIES: [(&str, Property); 4] = [
    ("translation", Property::Translation),
    ("rotation", Property::Rotation),
    ("scale", Property::Scale),
    ("weights", Property::Weights),
];

pub const INTERPOLATIONS: [(&str, Interpolation); 3] = [
    ("STEP", Interpolation::Step),
    ("LINEAR", Interpolation::Linear),
    ("CUBICSPLINE", Interpolation::CubicSpline),
];

impl Property {
    /// `None` if glTF has no such property.
    pub fn of(values: &Values) -> Option<Self> {
        match values {
            Values::Translation(_) => Some(Self::Translation),
            Values::Rotation(_) => Some(Self::Rotation),
            Values::Scale(_) => Some(Self::Scale),
            Values::Weights(_) => Some(Self::Weights),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        code(&PROPERTIES, self).expect("each is listed")
    }

    /// How many numbers an element of its accessor has.
    pub fn width(self) -> u8 {
        match self {
            Self::Translation | Self::Scale => 3,
            Self::Rotation => 4,
            Self::Weights => 1,
        }
    }
}

/// How many elements a value takes. That of a spline lies between two tangents.
pub fn per_value(interpolation: Interpolation) -> usize {
    if interpolation == Interpolation::CubicSpline { 3 } else { 1 }
}
