//! The parts of a file's JSON that we read as types.

use std::collections::BTreeMap;

use bevy_orrery_scene::NumberType;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::json::Object;

pub const DRACO: &str = "KHR_draco_mesh_compression";
pub const INSTANCING: &str = "EXT_mesh_gpu_instancing";
pub const LIGHTS: &str = "KHR_lights_punctual";
pub const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
pub const POINTER: &str = "KHR_animation_pointer";
pub const QUANTIZATION: &str = "KHR_mesh_quantization";
pub const TEXTURE_TRANSFORM: &str = "KHR_texture_transform";
pub const UNLIT: &str = "KHR_materials_unlit";
pub const VARIANTS: &str = "KHR_materials_variants";
pub const VISIBILITY: &str = "KHR_node_visibility";
pub const XMP: &str = "KHR_xmp_json_ld";

pub const NUMBER_TYPES: [(u32, NumberType); 6] = [
    (5120, NumberType::I8),
    (5121, NumberType::U8),
    (5122, NumberType::I16),
    (5123, NumberType::U16),
    (5125, NumberType::U32),
    (5126, NumberType::F32),
];

/// The types of accessors, and how many numbers each has.
pub const WIDTHS: [(&str, u8); 7] =
    [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT2", 4), ("MAT3", 9), ("MAT4", 16)];

/// Where the five textures of a material are, in the order of `SurfaceData::textures`.
pub const TEXTURE_SLOTS: [&[&str]; 5] = [
    &[PBR, "baseColorTexture"],
    &[PBR, "metallicRoughnessTexture"],
    &["normalTexture"],
    &["occlusionTexture"],
    &["emissiveTexture"],
];
pub const PBR: &str = "pbrMetallicRoughness";

/// A kind of image file.
pub struct ImageFormat {
    pub media_type: &'static str,
    pub ending: &'static str,
    /// Bytes that mark it, and how far into the file they are.
    pub magic: (&'static [u8], usize),
    /// The extension by which a texture names such an image, unless it needs none.
    pub extension: Option<&'static str>,
}

pub const IMAGE_FORMATS: [ImageFormat; 6] = {
    const fn format(
        media_type: &'static str,
        ending: &'static str,
        magic: (&'static [u8], usize),
        extension: Option<&'static str>,
    ) -> ImageFormat {
        ImageFormat { media_type, ending, magic, extension }
    }
    [
        format("image/png", "png", (b"\x89PNG", 0), None),
        format("image/jpeg", "jpg", (b"\xff\xd8\xff", 0), None),
        format("image/webp", "webp", (b"WEBP", 8), Some("EXT_texture_webp")),
        format("image/avif", "avif", (b"ftypavif", 4), Some("EXT_texture_avif")),
        format("image/ktx2", "ktx2", (b"\xabKTX 20", 0), Some("KHR_texture_basisu")),
        format("image/vnd-ms.dds", "dds", (b"DDS ", 0), Some("MSFT_texture_dds")),
    ]
};

/// The codes of glTF's primitive modes.
pub mod mode {
    pub const POINTS: u32 = 0;
    pub const LINES: u32 = 1;
    pub const LINE_LOOP: u32 = 2;
    pub const LINE_STRIP: u32 = 3;
    pub const TRIANGLES: u32 = 4;
    pub const TRIANGLE_STRIP: u32 = 5;
    pub const TRIANGLE_FAN: u32 = 6;
}

/// The codes of a sampler's settings.
pub mod sampling {
    use bevy_orrery_scene::Filter::{self, Linear, Nearest};
    use bevy_orrery_scene::Wrap;

    /// The filter within a mipmap, and that between two.
    pub const FILTERS: [(u32, (Filter, Option<Filter>)); 6] = [
        (9728, (Nearest, None)),
        (9729, (Linear, None)),
        (9984, (Nearest, Some(Nearest))),
        (9985, (Linear, Some(Nearest))),
        (9986, (Nearest, Some(Linear))),
        (9987, (Linear, Some(Linear))),
    ];
    pub const WRAPS: [(u32, Wrap); 3] =
        [(10497, Wrap::Repeat), (33648, Wrap::Mirror), (33071, Wrap::Clamp)];
}

/// What `code` stands for in one of the tables above.
pub fn meaning<C: PartialEq, T: Copy>(table: &[(C, T)], code: C) -> Option<T> {
    table.iter().find(|row| row.0 == code).map(|row| row.1)
}

/// The first code for `meaning` in one of the tables above.
pub fn code<C: Copy, T: PartialEq>(table: &[(C, T)], meaning: T) -> Option<C> {
    table.iter().find(|row| row.1 == meaning).map(|row| row.0)
}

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
