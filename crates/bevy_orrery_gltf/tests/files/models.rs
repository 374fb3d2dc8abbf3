//! Models to start from.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

pub const CORNERS: [f32; 9] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];

pub fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/gltf-buffer;base64,{}", STANDARD.encode(bytes))
}

pub fn from_base64(text: &str) -> Vec<u8> {
    STANDARD.decode(text).unwrap()
}

/// One blue pixel.
pub fn png() -> Vec<u8> {
    from_base64(
        "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGMQiToBAAG8ATdzgsyDAAAAAElFTkSuQmCC",
    )
}

pub fn glb(json: &[u8], data: &[u8]) -> Vec<u8> {
    let word = |number: usize| (number as u32).to_le_bytes();
    let length = word(28 + json.len() + data.len());
    [
        b"glTF",
        &word(2)[..],
        &length,
        &word(json.len()),
        b"JSON",
        json,
        &word(data.len()),
        b"BIN\0",
        data,
    ]
    .concat()
}

/// A buffer with its views and accessors.
#[derive(Default)]
pub struct Data {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Data {
    pub fn view(&mut self, bytes: &[u8]) -> usize {
        self.views.push(
            json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len() }),
        );
        self.bytes.extend(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.views.len() - 1
    }

    /// An accessor with these members, on a view of its own.
    pub fn accessor(&mut self, bytes: &[u8], mut members: Value) -> usize {
        members["bufferView"] = self.view(bytes).into();
        self.accessors.push(members);
        self.accessors.len() - 1
    }

    pub fn floats(&mut self, width: usize, numbers: &[f32]) -> usize {
        let bytes: Vec<_> = numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
        let shape = match width {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{width}"),
        };
        let extreme = |pick: fn(f32, f32) -> f32| {
            let column = |part| numbers.iter().copied().skip(part).step_by(width).reduce(pick);
            (0..width).map(column).collect::<Vec<_>>()
        };
        let members = json!({
            "componentType": 5126, "type": shape, "count": numbers.len() / width,
            "min": extreme(f32::min), "max": extreme(f32::max),
        });
        self.accessor(&bytes, members)
    }

    pub fn bytes(&mut self, shape: &str, count: usize, bytes: &[u8]) -> usize {
        self.accessor(bytes, json!({ "componentType": 5121, "type": shape, "count": count }))
    }

    /// `file`, with the data and an `asset`.
    pub fn complete(self, mut file: Value) -> Value {
        file["asset"]["version"] = "2.0".into();
        file["buffers"] = json!([{ "byteLength": self.bytes.len(), "uri": data_uri(&self.bytes) }]);
        (file["bufferViews"], file["accessors"]) = (self.views.into(), self.accessors.into());
        file
    }
}

pub fn triangle() -> Value {
    let mut data = Data::default();
    let positions = data.floats(3, &CORNERS);
    data.complete(json!({
        "scene": 0,
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "name": "tri", "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": positions } }] }],
    }))
}

/// A valid file with something of every kind.
pub fn stage() -> Value {
    let mut data = Data::default();
    let positions = data.floats(3, &CORNERS);
    let raised = data.floats(3, &[0.0, 0.0, 1.0, 1.0, 0.0, 1.0, 0.0, 1.0, 1.0]);
    let uvs = data.floats(2, &[0.0, 0.0, 1.0, 0.0, 0.0, 1.0]);
    let joints = data.bytes("VEC4", 3, &[0, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0]);
    let weights = data.floats(4, &[1.0, 0.0, 0.0, 0.0].repeat(3));
    let binds = data.floats(16, &glam::Mat4::IDENTITY.to_cols_array().repeat(2));
    let (times, shares) = (data.floats(1, &[0.0, 1.0]), data.floats(1, &[0.0, 0.5]));
    let moves = data.floats(3, &[0.0, 1.0, 0.0, 0.0, 2.0, 0.0]);
    let places = data.floats(3, &[0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 4.0, 0.0, 0.0]);
    let ids = data.floats(1, &[7.0, 8.0, 9.0]);
    let picture = data.view(&png());
    let skinned = |positions, material| {
        json!({
            "attributes": { "POSITION": positions, "TEXCOORD_0": uvs, "JOINTS_0": joints, "WEIGHTS_0": weights },
            "targets": [{ "POSITION": raised }],
            "material": material,
        })
    };
    let channel = |sampler, node, path| json!({ "sampler": sampler, "target": { "node": node, "path": path } });
    let pointer = json!({ "KHR_animation_pointer": { "pointer": "/materials/1/pbrMetallicRoughness/roughnessFactor" } });
    data.complete(json!({
        "asset": { "copyright": "the stage's maker", "extras": { "license": "CC0" } },
        "extensionsUsed": [
            "EXT_mesh_gpu_instancing", "KHR_animation_pointer", "KHR_lights_punctual",
            "KHR_materials_clearcoat", "KHR_materials_variants",
        ],
        "extensions": {
            "KHR_lights_punctual": { "lights": [{ "name": "bulb", "type": "point", "extras": 1 }] },
            "KHR_materials_variants": { "variants": [{ "name": "night" }] },
        },
        "extras": { "level": 3 },
        "scene": 1,
        "scenes": [{ "name": "wings", "nodes": [8] }, { "name": "stage", "nodes": [0, 1, 4] }],
        "nodes": [
            { "name": "body", "mesh": 0, "skin": 0, "weights": [0.25] },
            { "name": "rig", "children": [2], "translation": [0.1234567890123, 0, 0] },
            { "name": "hip", "children": [3], "translation": [0, 1, 0] },
            { "name": "knee", "translation": [0, -0.5, 0], "extras": { "stiff": true } },
            { "name": "set", "children": [5, 6, 7], "rotation": [0, 0.6, 0, 0.8] },
            { "name": "crate", "mesh": 1, "matrix": [2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 5, 0, 0, 1] },
            { "name": "posts", "mesh": 2, "extensions": {
                "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": places, "_ID": ids } },
            } },
            { "name": "eye", "camera": 0, "extensions": { "KHR_lights_punctual": { "light": 0 } } },
            { "name": "understudy", "mesh": 2 },
            { "name": "spare" },
        ],
        "meshes": [
            { "name": "figure", "primitives": [skinned(positions, 0), skinned(raised, 2)], "weights": [0] },
            { "name": "box", "extras": { "mass": 9 }, "primitives": [{
                "attributes": { "POSITION": positions, "TEXCOORD_0": uvs },
                "material": 1,
                "extras": "of a primitive",
                "extensions": { "KHR_materials_variants": { "mappings": [{ "material": 2, "variants": [0] }] } },
            }] },
            { "name": "post", "primitives": [
                { "attributes": { "POSITION": raised }, "material": 2 },
                { "attributes": { "POSITION": positions }, "mode": 2 },
            ] },
        ],
        "materials": [
            { "name": "skin", "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } },
            {
                "name": "wood",
                "extras": { "sound": "thud" },
                "pbrMetallicRoughness": { "baseColorFactor": [0.5, 0.25, 0, 1] },
                "extensions": { "KHR_materials_clearcoat": { "clearcoatFactor": 1, "clearcoatTexture": { "index": 1 } } },
            },
            { "name": "black", "pbrMetallicRoughness": { "baseColorFactor": [0, 0, 0, 1] } },
            { "name": "unused" },
        ],
        "textures": [{ "source": 0, "sampler": 0 }, { "source": 1 }],
        "samplers": [{ "wrapS": 33071 }],
        "images": [
            { "name": "face", "bufferView": picture, "mimeType": "image/png" },
            { "name": "grain", "uri": data_uri(&png()) },
        ],
        "cameras": [{ "name": "lens", "type": "perspective", "perspective": { "yfov": 1, "znear": 0.1 } }],
        "skins": [{ "name": "bones", "joints": [2, 3], "skeleton": 2, "inverseBindMatrices": binds }],
        "animations": [
            {
                "name": "walk",
                "channels": [channel(0, 2, "translation"), channel(0, 3, "scale"), channel(1, 0, "weights")],
                "samplers": [{ "input": times, "output": moves }, { "input": times, "output": shares }],
            },
            {
                "name": "polish",
                "channels": [{ "sampler": 0, "target": { "path": "pointer", "extensions": pointer } }],
                "samplers": [{ "input": times, "output": shares }],
            },
        ],
    }))
}

/// The stage, with an extension that nobody knows and that holds indices.
pub fn stage_with_levels() -> Value {
    let mut file = stage();
    file["extensionsUsed"].as_array_mut().unwrap().push("ACME_levels".into());
    file["nodes"][4]["extensions"] =
        json!({ "ACME_levels": { "node": 9, "mesh": 2, "far": null } });
    file
}
