//! Exports a scene.

mod content;
mod geometry;
mod nodes;
mod poses;

use std::io::Write;
use std::path::Path;

use base64::Engine;
use bevy_ecs::world::World;
use bevy_orrery_scene::{NodePath, ReadScene};
use serde::Serialize;
use serde_json::{Value, json};

use crate::error::too_large;
use crate::schema::{LIGHTS, Node, VISIBILITY};
use crate::{GltfError, MAX_BYTES};
use geometry::Geometry;

/// A scene in the terms of glTF, ready to be written.
///
/// Uses are expanded, though their meshes are stored once. The simple shapes become meshes, and a
/// node with shear becomes two.
#[derive(Default)]
pub struct Export {
    roots: Vec<usize>,
    nodes: Vec<Node>,
    cameras: Vec<Value>,
    lights: Vec<Value>,
    hides: bool,
    geometry: Geometry,
    copyright: Option<String>,
}

#[derive(Serialize)]
struct Root<'a> {
    #[serde(flatten)]
    rest: Value,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    nodes: &'a [Node],
}

impl Export {
    /// All nodes of `world` that are in the scene, hidden ones too.
    pub fn of_scene(world: &World) -> Result<Self, GltfError> {
        Self::of_visit(world, || Ok(world.visit()))
    }

    /// One occurrence and all below it, with the poses that they have in the world.
    pub fn of_subtree(world: &World, top: impl Into<NodePath>) -> Result<Self, GltfError> {
        let top = top.into();
        Self::of_visit(world, || world.visit_from(&top))
    }

    /// Gives the file a copyright notice.
    #[must_use]
    pub fn with_copyright(self, notice: impl Into<String>) -> Self {
        Self { copyright: Some(notice.into()), ..self }
    }

    /// The bytes of a `.glb` file.
    pub fn to_glb(&self) -> Result<Vec<u8>, GltfError> {
        let (json, binary) = (self.json(None), &self.geometry.bytes);
        if json.len() as u64 + binary.len() as u64 + 32 > MAX_BYTES {
            return Err(too_large("the file", MAX_BYTES, "bytes"));
        }
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        let glb = gltf::Glb {
            header,
            json: json.into_bytes().into(),
            bin: (!binary.is_empty()).then(|| binary.into()),
        };
        Ok(glb.to_vec().expect("writing to memory does not fail"))
    }

    /// The text of a `.gltf` file, with its buffer embedded.
    pub fn to_gltf(&self) -> String {
        let data = base64::engine::general_purpose::STANDARD.encode(&self.geometry.bytes);
        self.json(Some(format!("data:application/octet-stream;base64,{data}")))
    }

    /// Writes a `.glb` or a `.gltf` file, as the name says. It takes the place of any old one only
    /// once it is whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), GltfError> {
        let path = path.as_ref();
        let bytes = match path.extension() {
            Some(ending) if ending.eq_ignore_ascii_case("glb") => self.to_glb()?,
            Some(ending) if ending.eq_ignore_ascii_case("gltf") => self.to_gltf().into_bytes(),
            _ => return Err(GltfError::UnknownFormat(path.into())),
        };
        let write = || {
            let folder = Path::new(".").join(path.parent().unwrap_or(path));
            // Made as any other file is, not private as a temporary one would be.
            let mut file =
                tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
            file.write_all(&bytes)?;
            file.as_file().sync_all()?;
            file.persist(path).map(drop).map_err(|error| error.error)
        };
        write().map_err(|cause| GltfError::Io { path: path.into(), cause })
    }

    fn json(&self, uri: Option<String>) -> String {
        let Geometry { meshes, materials, accessors, views, bytes, .. } = &self.geometry;
        let used = [(!self.lights.is_empty()).then_some(LIGHTS), self.hides.then_some(VISIBILITY)];
        let mut rest = json!({
            "asset": { "version": "2.0", "generator": "bevy_orrery", "copyright": self.copyright },
            "extensionsUsed": used.into_iter().flatten().collect::<Vec<_>>(),
            "extensions": used[0].map(|name| json!({ name: { "lights": self.lights } })),
            "scene": 0,
            "scenes": [{ "nodes": self.roots }],
            "cameras": self.cameras,
            "meshes": meshes,
            "materials": materials,
            "accessors": accessors,
            "bufferViews": views,
            "buffers": (!bytes.is_empty()).then(|| json!([{ "byteLength": bytes.len(), "uri": uri }])),
        });
        drop_absent(&mut rest);
        serde_json::to_string(&Root { rest, nodes: &self.nodes }).expect("all keys are strings")
    }
}

/// glTF allows neither a null nor an empty list.
fn drop_absent(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_absent),
        Value::Object(fields) => {
            fields.retain(|_, value| {
                !value.is_null() && !value.as_array().is_some_and(Vec::is_empty)
            });
            fields.values_mut().for_each(drop_absent);
        }
        _ => {}
    }
}

impl std::fmt::Debug for Export {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Export").field("nodes", &self.nodes.len()).finish_non_exhaustive()
    }
}
