//! The parts of a file's JSON that we read as types.

mod channels;
mod codes;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::json::Object;
pub use channels::*;
pub use codes::*;

/// A whole node. As a file may have millions, they are not kept as JSON values.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Node {
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<usize>,
    pub matrix: Option<Box<[f64; 16]>>,
    pub translation: Option<[f64; 3]>,
    pub rotation: Option<[f64; 4]>,
    pub scale: Option<[f64; 3]>,
    pub mesh: Option<usize>,
    pub extras: Option<String>,
    /// All other members.
    #[serde(flatten)]
    pub rest: Rest,
}

/// An object, which takes no memory while it is empty.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(from = "Object")]
pub struct Rest(pub Value);

impl From<Object> for Rest {
    fn from(members: Object) -> Self {
        Self(members.into())
    }
}

impl Default for Rest {
    fn default() -> Self {
        Object::new().into()
    }
}

impl Node {
    /// The extension with this name, or null.
    pub fn extension(&self, name: &str) -> &Value {
        &self.rest.0["extensions"][name]
    }

    pub fn is_hidden(&self) -> bool {
        self.extension(VISIBILITY)["visible"] == false
    }

    /// A node with this one's pose, and nothing else.
    pub fn pose_alone(&self) -> Self {
        let Self { translation, rotation, scale, .. } = *self;
        Self { matrix: self.matrix.clone(), translation, rotation, scale, ..Self::default() }
    }
}

#[derive(Deserialize)]
pub struct Scene {
    #[serde(default)]
    pub nodes: Vec<usize>,
}

#[derive(Deserialize)]
pub struct Mesh {
    pub name: Option<String>,
    pub extras: Option<String>,
    #[serde(default)]
    pub primitives: Vec<Primitive>,
    /// Bad ones do not cost the mesh, so any value is taken.
    pub weights: Option<Value>,
}

/// Accessors by the names of attributes. A bad index costs one attribute, so any value is taken.
pub type Attributes = BTreeMap<String, Value>;

#[derive(Clone, Default, Deserialize, PartialEq, Eq, Hash)]
#[serde(default)]
pub struct Primitive {
    pub attributes: Attributes,
    pub targets: Vec<Attributes>,
    pub indices: Option<usize>,
    pub mode: Option<u32>,
    pub material: Value,
    pub extensions: PrimitiveExtensions,
}

#[derive(Clone, Default, Deserialize, PartialEq, Eq, Hash)]
pub struct PrimitiveExtensions {
    #[serde(rename = "KHR_draco_mesh_compression")]
    pub draco: Option<Draco>,
}

#[derive(Clone, Deserialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "camelCase")]
pub struct Draco {
    pub buffer_view: usize,
    /// The ids within the compressed data.
    pub attributes: BTreeMap<String, u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Accessor {
    pub buffer_view: Option<usize>,
    #[serde(default)]
    pub byte_offset: u64,
    pub component_type: u32,
    #[serde(default)]
    pub normalized: bool,
    pub count: u64,
    #[serde(rename = "type")]
    pub shape: String,
    pub sparse: Option<Box<Sparse>>,
}

#[derive(Deserialize)]
pub struct Sparse {
    pub count: u64,
    pub indices: SparsePart,
    pub values: SparsePart,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SparsePart {
    pub buffer_view: usize,
    #[serde(default)]
    pub byte_offset: u64,
    #[serde(default)]
    pub component_type: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct View {
    pub buffer: usize,
    #[serde(default)]
    pub byte_offset: u64,
    pub byte_length: u64,
    #[serde(default)]
    pub byte_stride: Option<u64>,
    #[serde(default)]
    pub extensions: ViewExtensions,
}

#[derive(Default, Deserialize)]
pub struct ViewExtensions {
    #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
    pub meshopt: Option<Box<Meshopt>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(not(feature = "meshopt"), expect(dead_code, reason = "for the decoder"))]
pub struct Meshopt {
    pub buffer: usize,
    #[serde(default)]
    pub byte_offset: u64,
    pub byte_length: u64,
    pub byte_stride: u64,
    pub count: u64,
    pub mode: String,
    pub filter: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Buffer {
    pub uri: Option<String>,
    pub byte_length: u64,
    #[serde(default)]
    pub extensions: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Image {
    pub uri: Option<String>,
    pub buffer_view: Option<usize>,
    pub mime_type: Option<String>,
}
