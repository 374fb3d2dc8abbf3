//! Names and custom data.

use std::sync::Arc;

use bevy_ecs::prelude::*;
#[cfg(feature = "bevy_reflect")]
use bevy_reflect::{ReflectDeserialize, ReflectSerialize};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::GltfError;
use crate::error::invalid;

/// The `extras` of a node or a mesh: any JSON, such as Blender's custom properties.
///
/// ```
/// # use bevy_orrery_gltf::Extras;
/// #[derive(serde::Serialize, serde::Deserialize)]
/// struct Door {
///     locked: bool,
/// }
/// let extras = Extras::new(&Door { locked: true })?;
/// assert_eq!(extras.as_json(), r#"{"locked":true}"#);
/// assert!(extras.parse::<Door>()?.locked);
/// # Ok::<(), bevy_orrery_gltf::GltfError>(())
/// ```
#[derive(Component, Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(into = "String", try_from = "String")
)]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery",
    reflect(opaque, Component, Clone, Debug, PartialEq)
)]
#[cfg_attr(feature = "bevy_reflect", reflect(Serialize, Deserialize))]
pub struct Extras(
    /// Always valid JSON.
    pub(crate) Arc<str>,
);

/// The name and the `extras` of a node's mesh.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery",
    reflect(opaque, Component, Clone, Debug, PartialEq)
)]
#[cfg_attr(feature = "bevy_reflect", reflect(Serialize, Deserialize))]
pub struct MeshLabel {
    /// What the mesh is called.
    pub name: Option<Arc<str>>,
    /// Its custom data.
    pub extras: Option<Extras>,
}

impl Extras {
    /// The JSON of `value`.
    pub fn new(value: &impl Serialize) -> Result<Self, GltfError> {
        serde_json::to_string(value).map(|text| Self(text.into())).map_err(bad)
    }

    /// This text, if it is JSON. It is exported as it stands.
    pub fn from_json(text: &str) -> Result<Self, GltfError> {
        serde_json::from_str::<&RawValue>(text).map(|json| Self(json.get().into())).map_err(bad)
    }

    /// The text, as the file has it.
    pub fn as_json(&self) -> &str {
        &self.0
    }

    /// The data as a type of your own.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, GltfError> {
        serde_json::from_str(&self.0).map_err(bad)
    }

    /// What the JSON reader left in a member called `extras`.
    pub(crate) fn of_member(text: Option<&str>) -> Option<Self> {
        text.map(|text| Self(text.into()))
    }
}

fn bad(error: serde_json::Error) -> GltfError {
    invalid("extras", error)
}

impl From<Extras> for String {
    fn from(extras: Extras) -> Self {
        extras.as_json().into()
    }
}

impl TryFrom<String> for Extras {
    type Error = GltfError;

    fn try_from(text: String) -> Result<Self, GltfError> {
        Self::from_json(&text)
    }
}
