//! The names that the channels of animations use.

use bevy_orrery_animation::{Interpolation, Values};

use serde_json::{Value, json};

use super::{POINTER, code};

/// What a channel changes of its node.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Property {
    Translation,
    Rotation,
    Scale,
    Weights,
    Visibility,
}

/// Where each is in a node.
pub const PROPERTIES: [(&str, Property); 5] = [
    ("translation", Property::Translation),
    ("rotation", Property::Rotation),
    ("scale", Property::Scale),
    ("weights", Property::Weights),
    ("extensions/KHR_node_visibility/visible", Property::Visibility),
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
            Values::Visibility(_) => Some(Self::Visibility),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        code(&PROPERTIES, self).expect("each is listed")
    }

    /// The `target` of a channel for this property of `node`.
    pub fn target(self, node: usize) -> Value {
        match self {
            Self::Visibility => {
                let pointer = json!({ "pointer": format!("/nodes/{node}/{}", self.name()) });
                json!({ "path": "pointer", "extensions": { POINTER: pointer } })
            }
            _ => json!({ "node": node, "path": self.name() }),
        }
    }

    /// How many numbers an element of its accessor has.
    pub fn width(self) -> u8 {
        match self {
            Self::Translation | Self::Scale => 3,
            Self::Rotation => 4,
            Self::Weights | Self::Visibility => 1,
        }
    }
}

/// How many elements a value takes. That of a spline lies between two tangents.
pub fn per_value(interpolation: Interpolation) -> usize {
    if interpolation == Interpolation::CubicSpline { 3 } else { 1 }
}

/// The JSON pointer to what the `target` of a channel names, in either of its forms.
pub fn pointer_of(target: &Value) -> Option<String> {
    match (target.get("node"), target["extensions"][POINTER]["pointer"].as_str()) {
        (_, Some(pointer)) => Some(pointer.into()),
        (node, None) => Some(format!("/nodes/{}/{}", node?, target["path"].as_str()?)),
    }
}
