//! The parts of a file's JSON that we use.
//!
//! Most are the `gltf` crate's. Its root, scene and node are not: they refuse valid files, or lack
//! the extensions that we read.

use gltf::json;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

pub const LIGHTS: &str = "KHR_lights_punctual";
pub const VISIBILITY: &str = "KHR_node_visibility";

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a glTF document")]
pub struct Document {
    pub asset: Asset,
    pub scene: Option<usize>,
    #[serde(default)]
    pub scenes: Vec<Scene>,
    #[serde(default)]
    pub nodes: Vec<Node>,
    #[serde(default)]
    pub meshes: Vec<json::Mesh>,
    #[serde(default)]
    pub materials: Vec<json::Material>,
    #[serde(default)]
    pub cameras: Vec<json::Camera>,
    #[serde(default)]
    pub accessors: Vec<json::Accessor>,
    #[serde(default)]
    pub buffer_views: Vec<json::buffer::View>,
    #[serde(default)]
    pub buffers: Vec<json::Buffer>,
    #[serde(default)]
    pub extensions: json::extensions::root::Root,
    #[serde(default)]
    pub extensions_used: Vec<String>,
    #[serde(default)]
    pub extensions_required: Vec<String>,
    #[serde(default)]
    pub animations: Vec<IgnoredAny>,
    #[serde(default)]
    pub skins: Vec<IgnoredAny>,
    #[serde(default)]
    pub textures: Vec<IgnoredAny>,
}

#[derive(Debug, Deserialize)]
pub struct Asset {
    pub version: String,
    pub copyright: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct Scene {
    #[serde(default)]
    pub nodes: Vec<usize>,
    pub extras: Option<IgnoredAny>,
}

#[serde_with::skip_serializing_none]
#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Node {
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<usize>,
    pub matrix: Option<Box<[f64; 16]>>,
    pub translation: Option<[f32; 3]>,
    pub rotation: Option<[f32; 4]>,
    pub scale: Option<[f32; 3]>,
    pub mesh: Option<usize>,
    pub camera: Option<usize>,
    pub extensions: Option<Box<NodeExtensions>>,
    #[serde(skip_serializing)]
    pub extras: Option<IgnoredAny>,
}

#[serde_with::skip_serializing_none]
#[derive(Debug, Default, Deserialize, Serialize)]
pub struct NodeExtensions {
    #[serde(rename = "KHR_lights_punctual")]
    pub light: Option<LightReference>,
    #[serde(rename = "KHR_node_visibility")]
    pub visibility: Option<Visibility>,
    #[serde(rename = "EXT_mesh_gpu_instancing", skip_serializing)]
    pub instancing: Option<Instancing>,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct LightReference {
    pub light: usize,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct Visibility {
    pub visible: Option<bool>,
}

#[derive(Debug, Deserialize)]
pub struct Instancing {
    pub attributes: InstanceAttributes,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub struct InstanceAttributes {
    pub translation: Option<usize>,
    pub rotation: Option<usize>,
    pub scale: Option<usize>,
}
