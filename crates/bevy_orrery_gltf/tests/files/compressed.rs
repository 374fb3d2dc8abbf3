//! Compressed data. The streams are of the square below, from Google's Draco encoder 1.5.7 and from
//! meshoptimizer 1.3.

use bevy_orrery_scene::prelude::*;
use bevy_orrery_transform::prelude::*;

use crate::*;

const SQUARE: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0, 0.5]];
const TRIANGLES: [[usize; 3]; 2] = [[0, 1, 2], [2, 1, 3]];
const NORMALS: [[f32; 4]; 4] =
    [[0.0, 0.0, 1.0, 1.0], [0.6, 0.0, 0.8, 1.0], [0.0, -0.6, -0.8, 1.0], [-1.0, 0.0, 0.0, 1.0]];
const TURNS: [[f32; 4]; 4] =
    [[0.0, 0.0, 0.0, 1.0], [0.6, 0.0, 0.0, 0.8], [0.0, 0.8, -0.6, 0.0], [0.5; 4]];
const COLORS: [[f32; 4]; 4] =
    [[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 0.5], [0.25, 0.5, 0.75, 1.0], [0.0; 4]];

/// With edgebreaker, and in sequence. Texture coordinates and colours repeat X and Y.
pub const DRACO: [&str; 2] = [
    "RFJBQ08CAgEBAAAABAICAgAAAR//ARH/ARH/ARED/wAAAAAAAQAAAQAJAwAAAgEDCQIAAQIBAgIEAAIBAQEBAA8DASABECsB\
     EAMAMJBKAIAA4P8HAAAAAP8/AAAAAAAAAAAAAAAAAAAAAIA/DgEBAQADAwEwARADACSCpgAAAAAA/w8AAAAAAAAAAAAAAACA\
     PwwBAQEAAwMBMAEQAwAkgpogAAAAAAD/AAAA",
    "RFJBQ08CAgEAAAACBAEAAQICAQMBAwAJAwAAAwkCAAECAgQAAgICAQABAQAPAwEgARArARADAKCQiBEAAAD/PwAAAAD/PwAA\
     AAEBAAMDATABEAMAKIJkAQAAAAD/DwAAAAEBAAMDATABEAMAKIIYBgEAAAAA/wAAAAAAAAAAAAAAAAAAAAAAgD8OAAAAAAAA\
     AAAAAIA/DA==",
];

/// In versions 0 and 1 of the format, and with the exponential filter.
const POSITIONS: [(&str, &str); 3] = [
    (
        "NONE",
        "oAAAAT8AAAD///8BPwAAAH59fgAAAQwAAAD/AQwAAAB+AAAAAQMAAAB+AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=",
    ),
    ("NONE", "ofrq6gAA/wAAf35/AAB/AAAAAH4AAAAAAAAAAAAAAAAAAAAAAAAAAAABAQA="),
    ("EXPONENTIAL", "oe7u7gBAP0AAygAAAABAAADKAAAAAAAgAMoAAAAAAAAAAAAAAAAAAI4AAACOAAAAjgAAAA=="),
];
const INDICES: [(&str, &str); 2] =
    [("TRIANGLES", "4fAQAHaHVmd4qYZliWiYAWkAAA=="), ("INDICES", "0QAEBAACCAAAAAA=")];
/// The filter, the component type, what was encoded, and the stream.
const FILTERED: [(&str, u32, [[f32; 4]; 4], &str); 5] = [
    (
        "OCTAHEDRAL",
        5120,
        NORMALS,
        "oAE/AAAAbCZwAQ8AAAD9/gAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAf38=",
    ),
    ("OCTAHEDRAL", 5122, NORMALS, "of+qAEmSRQBsJm4AAAIBAAD//wAAAAAAAAAAAAAAAAAAAAAAAP9//38AAA=="),
    (
        "QUATERNION",
        5122,
        TURNS,
        "of+/AMdvPADYTnEAAAD7AAAAtAAAAPsAAAC0AAADAQAAAAAAAAAAAAAAAAAAAAAAAAAA/38AAA==",
    ),
    ("COLOR", 5121, COLORS, "of8AfgL/AP19fgCD/QAAfX79AAAAAAAAAAAAAAAAAAAAAAAAAEB/wf8A"),
    (
        "COLOR",
        5123,
        COLORS,
        "of//AAECAAB+Av8AAgIBAP1/gAADAgAAgf0AAAIBAgB9fv0AAAAAAAAAAAAAAAAAAABA/38BwP//AAA=",
    ),
];

pub fn draco_file(stream: &[u8]) -> Value {
    let mut data = Data::default();
    let ids = json!({ "POSITION": 0, "TEXCOORD_0": 1, "COLOR_0": 2 });
    let draco = json!({ "KHR_draco_mesh_compression": { "bufferView": data.view(stream), "attributes": ids } });
    let meshes =
        json!([{ "primitives": [{ "attributes": ids, "indices": 3, "extensions": draco }] }]);
    let mut file = data.complete(with(triangle(), "/meshes", meshes));
    file["extensionsUsed"] = json!(["KHR_draco_mesh_compression"]);
    file["extensionsRequired"] = file["extensionsUsed"].clone();
    file["accessors"] = json!([
        { "componentType": 5126, "type": "VEC3", "count": 4 },
        { "componentType": 5126, "type": "VEC2", "count": 4 },
        { "componentType": 5121, "type": "VEC4", "count": 4, "normalized": true },
        { "componentType": 5123, "type": "SCALAR", "count": 6 },
    ]);
    file
}

/// The square, with one more attribute called `_FILTERED`. `damage` may change each stream.
pub fn meshopt_file(case: usize, mut damage: impl FnMut(&mut Vec<u8>)) -> Value {
    let name = ["EXT_meshopt_compression", "KHR_meshopt_compression"][case % 2];
    let (positions, indices, (filter, kind, _, stream)) =
        (POSITIONS[case % 3], INDICES[case % 2], FILTERED[case % 5]);
    let (mut data, mut packings) = (Data::default(), Vec::new());
    for (stream, mode, filter, count, stride, kind, shape) in [
        (positions.1, "ATTRIBUTES", positions.0, 4, 12, 5126, "VEC3"),
        (stream, "ATTRIBUTES", filter, 4, if kind < 5122 { 4 } else { 8 }, kind, "VEC4"),
        (indices.1, indices.0, "NONE", 6, 2, 5123, "SCALAR"),
    ] {
        let mut bytes = from_base64(stream);
        damage(&mut bytes);
        data.accessor(&bytes, json!({ "componentType": kind, "type": shape, "count": count, "normalized": shape == "VEC4" }));
        packings.push((mode, filter, count, stride));
    }
    let meshes = json!([{ "primitives": [{ "attributes": { "POSITION": 0, "_FILTERED": 1 }, "indices": 2 }] }]);
    let mut file = data.complete(with(triangle(), "/meshes", meshes));
    for (index, (mode, filter, count, stride)) in packings.into_iter().enumerate() {
        let mut packed = file["bufferViews"][index].take();
        (packed["mode"], packed["filter"]) = (mode.into(), filter.into());
        (packed["count"], packed["byteStride"]) = (count.into(), stride.into());
        file["bufferViews"][index] = json!({ "buffer": 1, "byteOffset": 48 * index, "byteLength": count * stride, "extensions": { name: packed } });
    }
    file["buffers"]
        .as_array_mut()
        .unwrap()
        .push(json!({ "byteLength": 144, "extensions": { name: { "fallback": true } } }));
    (file["extensionsUsed"], file["extensionsRequired"]) = (json!([name]), json!([name]));
    file
}

/// The mesh of a file, and that of its export after another file, which is still compressed.
fn meshes(file: &Value) -> [Mesh; 2] {
    let mut world = World::new();
    spawn(&stage(), &mut world);
    assert_eq!(spawn(file, &mut world).omissions, []);
    let out = exported(&world);
    assert_eq!(out["extensionsRequired"], file["extensionsRequired"]);
    [world, world_of(&out).0].map(|it| it.get::<Shape>(named(&it, "tri")).unwrap().mesh().0.clone())
}

#[track_caller]
fn assert_square(mesh: &Mesh) {
    assert_eq!(mesh.triangles().len(), 2);
    for wanted in TRIANGLES {
        let is_it = |triangle: &[u32; 3], turn: usize| {
            let found = |n: usize| mesh.positions()[triangle[(n + turn) % 3] as usize];
            (0..3).all(|n| found(n).abs_diff_eq(SQUARE[wanted[n]].into(), 1e-3))
        };
        assert!(mesh.triangles().iter().any(|it| (0..3).any(|turn| is_it(it, turn))), "{wanted:?}");
    }
}

#[test]
fn draco_gives_the_triangles_and_every_attribute() {
    for mesh in DRACO.iter().flat_map(|stream| meshes(&draco_file(&from_base64(stream)))) {
        assert_square(&mesh);
        for (vertex, position) in mesh.positions().iter().enumerate() {
            for name in ["TEXCOORD_0", "COLOR_0"] {
                let found = Vec2::from_array(mesh.vertex_data().attributes[name].get(vertex));
                assert!(
                    found.abs_diff_eq(position.truncate(), 1e-3),
                    "{name}: {found} at {position}"
                );
            }
        }
    }
}

#[test]
fn meshopt_gives_every_mode_and_filter_under_both_names() {
    for case in 0..10 {
        for mesh in meshes(&meshopt_file(case, |_| {})) {
            assert_square(&mesh);
            let (filter, _, wanted, _) = FILTERED[case % 5];
            for (found, wanted) in mesh.vertex_data().attributes["_FILTERED"].iter().zip(wanted) {
                let found = glam::Vec4::from_array(found);
                assert!(found.abs_diff_eq(wanted.into(), 0.01), "{filter}: {found} for {wanted:?}");
            }
        }
    }
}

#[test]
fn damaged_data_is_named_whether_or_not_its_extension_is_required() {
    let draco = with(draco_file(&[0; 36]), "/extensionsRequired", json!([]));
    for (file, message) in [
        (draco, "meshes[0].primitives[0]: its Draco data is damaged"),
        (
            meshopt_file(0, |stream| stream.truncate(8)),
            "bufferViews[0]: its meshopt data is damaged",
        ),
    ] {
        let error = load(&file, &Import::default()).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn plain_data_stands_in_for_damaged_draco_data() {
    let draco = json!({ "KHR_draco_mesh_compression": { "bufferView": 0, "attributes": { "POSITION": 0 } } });
    let (world, imported) = world_of(&with(triangle(), "/meshes/0/primitives/0/extensions", draco));
    assert_eq!(world.exact_bounds(None).unwrap().unwrap().max, Vec3::new(1.0, 1.0, 0.0));
    assert!(imported.omissions[0].to_string().contains("Draco data is damaged"));
}

#[test]
fn decoders_come_under_the_budget() {
    for file in [draco_file(&from_base64(DRACO[0])), meshopt_file(0, |_| {})] {
        let text = file.to_string();
        let refusal = |limit| {
            load_with(Gltf::from_slice_with(text.as_bytes(), &within(limit)), &Import::default())
                .err()
        };
        let least = (0..20_000).step_by(8).find(|&limit| refusal(limit).is_none()).unwrap();
        assert!(matches!(refusal(least - 8), Some(GltfError::TooLarge { what: "numbers", .. })));
    }
}

#[test]
fn a_buffer_that_only_gives_compressed_views_a_place_costs_no_bytes() {
    let file = with(meshopt_file(0, |_| {}), "/buffers/1/byteLength", json!(u64::MAX));
    meshes(&file).iter().for_each(assert_square);
}
