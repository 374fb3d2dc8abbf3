//! Files of our own making, read and written.

#[cfg(target_family = "wasm")]
#[macro_use]
extern crate orrery_testkit as wasm_bindgen_test;

mod accounts;
mod bad;
#[cfg(all(feature = "draco", feature = "meshopt"))]
mod compressed;
mod content;
mod edits;
mod export;
mod fuzz;
mod import;
mod limits;
mod losses;
mod merges;
mod models;
mod pointers;
mod random_edits;
mod rig_exports;
mod rigs;
mod saving;
mod slips;
mod unknown;

use bevy_ecs::prelude::*;
use bevy_orrery_gltf::{Export, Gltf, GltfError, Import, Imported, ReadOptions};
use serde_json::{Value, json};

use models::*;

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
    let uri = data_uri(&buffer());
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

fn sample_with(pointer: &str, value: Value) -> Value {
    with(sample(), pointer, value)
}

/// `file`, with the value at a JSON pointer replaced or added.
fn with(mut file: Value, pointer: &str, value: Value) -> Value {
    let (parent, key) = pointer.rsplit_once('/').unwrap();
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
    let mut imported = file?
        .spawn(&mut world, import)
        .inspect_err(|_| assert_eq!(world.entities().len(), before))?;
    // The stage has one, and `pointers` tests that.
    imported.omissions.retain(|it| !matches!(it, bevy_orrery_gltf::Omission::NotPlayed { .. }));
    Ok((world, imported))
}

fn load(file: &Value, import: &Import) -> Result<(World, Imported), GltfError> {
    load_with(Gltf::from_slice(file.to_string().as_bytes()), import)
}

fn spawn(file: &Value, world: &mut World) -> Imported {
    let file = Gltf::from_slice(file.to_string().as_bytes()).unwrap();
    file.spawn(world, &Import::default()).unwrap()
}

fn world_of(file: &Value) -> (World, Imported) {
    load(file, &Import::default()).unwrap()
}

fn named(world: &World, name: &str) -> Entity {
    let has_name = |entity: &EntityRef| entity.get::<Name>().is_some_and(|it| it.as_str() == name);
    world.iter_entities().find(has_name).unwrap_or_else(|| panic!("there is no {name}")).id()
}

/// The JSON of an export. If `ORRERY_EXPORTS` names a folder, it is kept there for the validator.
fn kept(export: &Export, name: &str) -> Value {
    if let Some(folder) = std::env::var_os("ORRERY_EXPORTS") {
        export.save(std::path::Path::new(&folder).join(format!("{name}.glb"))).unwrap();
    }
    serde_json::from_str(&export.to_gltf()).unwrap()
}

fn exported(world: &World) -> Value {
    serde_json::from_str(&Export::of_scene(world).unwrap().to_gltf()).unwrap()
}

/// The export of `world`, which is kept under this name, and its losses.
fn saved(world: &World, name: &str) -> (Value, Vec<String>) {
    let export = Export::of_scene(world).unwrap();
    (kept(&export, name), texts(export.losses()))
}

fn with_extension(mut file: Value, owner: &str, name: &str, value: Value) -> Value {
    file["extensionsUsed"] = list(&file, "extensionsUsed")
        .iter()
        .filter(|it| *it != name)
        .cloned()
        .chain([name.into()])
        .collect();
    file.pointer_mut(owner).unwrap()["extensions"][name] = value;
    file
}

fn list<'a>(file: &'a Value, name: &str) -> &'a [Value] {
    file[name].as_array().map_or(&[], Vec::as_slice)
}

/// The item of a list that `index` names.
fn at<'a>(file: &'a Value, list: &str, index: &Value) -> &'a Value {
    &file[list][index.as_u64().unwrap_or_else(|| panic!("{index} is no index of {list}")) as usize]
}

fn by_name<'a>(file: &'a Value, items: &str, name: &str) -> &'a Value {
    let found = list(file, items).iter().find(|item| item["name"] == name);
    found.unwrap_or_else(|| panic!("{items} has no {name}"))
}

fn texts(all: &[impl ToString]) -> Vec<String> {
    all.iter().map(ToString::to_string).collect()
}

fn within(bytes: u64) -> ReadOptions {
    ReadOptions::default().budget(bevy_orrery_scene::MemoryBudget::of_bytes(bytes))
}
