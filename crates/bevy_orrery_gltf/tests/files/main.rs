//! Files of our own making, read and written.

mod bad;
mod export;
mod import;

use base64::Engine;
use bevy_ecs::prelude::*;
use bevy_orrery_gltf::{Gltf, GltfError, Import, Imported};
use serde_json::{Value, json};

/// The corners of a unit square as floats; indices as bytes; and a sparse index and value.
fn buffer() -> Vec<u8> {
    let corners = [0_f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0];
    let floats = |numbers: &[f32]| {
        numbers.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<_>>()
    };
    [floats(&corners), vec![0, 1, 2, 3], floats(&[3.0, 3.0, 0.0])].concat()
}

/// A file that uses most of what we read.
fn sample() -> Value {
    let uri = format!(
        "data:application/gltf-buffer;base64,{}",
        base64::engine::general_purpose::STANDARD.encode(buffer())
    );
    json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }, { "nodes": [4] }, {}],
        "nodes": [
            { "name": "top", "children": [3, 1, 2], "translation": [10, 0, 0], "extras": "any" },
            { "name": "mirror", "mesh": 0, "matrix": [1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1] },
            { "camera": 0, "extensions": { "KHR_lights_punctual": { "light": 0 }, "KHR_node_visibility": { "visible": false } } },
            { "name": "leaning", "matrix": [1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 5, 1] },
            { "mesh": 1, "extensions": { "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 0 } } } },
        ],
        "meshes": [
            { "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1, "mode": 5, "material": 0 }] },
            { "primitives": [{ "attributes": { "POSITION": 2 }, "mode": 6 }, { "attributes": { "POSITION": 0 }, "mode": 1 }] },
        ],
        "materials": [{ "pbrMetallicRoughness": { "baseColorFactor": [1, 0.5, 0, 0.5], "metallicFactor": 0 }, "doubleSided": true }],
        "cameras": [{ "type": "perspective", "perspective": { "yfov": 1, "znear": 0.1 } }],
        "extensions": { "KHR_lights_punctual": { "lights": [{ "type": "spot", "spot": { "outerConeAngle": 0.5 }, "range": 9 }] } },
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 4 },
            { "bufferView": 1, "componentType": 5121, "type": "SCALAR", "count": 4 },
            { "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 4, "sparse": {
                "count": 1,
                "indices": { "bufferView": 1, "byteOffset": 3, "componentType": 5121 },
                "values": { "bufferView": 2 },
            } },
        ],
        "bufferViews": [
            { "buffer": 0, "byteLength": 48, "byteStride": 12 },
            { "buffer": 0, "byteOffset": 48, "byteLength": 4 },
            { "buffer": 0, "byteOffset": 52, "byteLength": 12 },
        ],
        "buffers": [{ "byteLength": 64, "uri": uri }],
        "images": [{ "uri": "missing.png" }],
        "textures": [{ "source": 0 }],
    })
}

/// The sample, with the value at a JSON pointer replaced or added.
fn sample_with(pointer: &str, value: Value) -> Value {
    let (mut file, (parent, key)) = (sample(), pointer.rsplit_once('/').unwrap());
    match file.pointer_mut(pointer) {
        Some(old) => *old = value,
        None => file.pointer_mut(parent).unwrap()[key] = value,
    }
    file
}

/// Imports into a new world, which a failure must leave untouched.
fn load_with(
    file: Result<Gltf, GltfError>,
    import: &Import,
) -> Result<(World, Imported), GltfError> {
    let mut world = World::new();
    let before = world.entities().len();
    let imported = file?
        .spawn(&mut world, import)
        .inspect_err(|_| assert_eq!(world.entities().len(), before))?;
    Ok((world, imported))
}

fn load(file: &Value, import: &Import) -> Result<(World, Imported), GltfError> {
    load_with(Gltf::from_slice(file.to_string().as_bytes()), import)
}
