//! Files as exporters write them. What has one plain meaning loads, and the repair is listed.

use bevy_orrery_scene::prelude::*;
use bevy_orrery_scene::{Material, MaterialDetails};
use bevy_orrery_transform::prelude::*;

use crate::*;

/// The file holds the triangle, before and after an export. Returns the omissions of the first.
#[track_caller]
fn assert_triangle(file: Result<Gltf, GltfError>) -> String {
    let (world, imported) = load_with(file, &Import::default()).unwrap();
    let bytes = Export::of_scene(&world).unwrap().to_glb().unwrap();
    let (again, _) = load_with(Gltf::from_slice(&bytes), &Import::default()).unwrap();
    let bounds = Aabb { min: Vec3::ZERO, max: Vec3::new(1.0, 1.0, 0.0) };
    assert_eq!([&world, &again].map(|it| it.exact_bounds(None)), [Ok(Some(bounds)); 2]);
    texts(&imported.omissions).join("\n")
}

#[test]
fn a_slip_in_the_json_is_mended_and_a_bad_part_costs_that_part_alone() {
    let primitive = "/meshes/0/primitives/0";
    let uri = triangle()["buffers"][0]["uri"].as_str().unwrap().to_owned();
    let escaped: String =
        CORNERS.iter().flat_map(|it| it.to_le_bytes()).map(|it| format!("%{it:02X}")).collect();
    let padded = data_uri(&[&from_base64(uri.split_once(',').unwrap().1)[..], &[0]].concat());
    for (pointer, value, listed) in [
        ("/accessors/0/count", json!(3.0), ""),
        ("/nodes/0/mesh", json!(0.0), ""),
        ("/asset/version", json!(2), ""),
        ("/asset/minVersion", json!("2.0"), ""),
        ("/buffers/0/uri", json!(padded.replace('=', "%3D")), ""),
        ("/buffers/0/uri", json!(uri.replace("AAAAAAAAgD8", "AAAA\r\nAAAAgD8")), ""),
        ("/buffers/0/uri", json!(format!("data:,{escaped}")), ""),
        ("/materials", json!(null), ""),
        ("/extensionsRequired", json!(["KHR_materials_sheen", "KHR_animation_pointer"]), ""),
        ("/bufferViews/0/byteStride", json!(0), "a stride of 0"),
        ("/buffers/0/byteLength", json!(38), "buffers[0] is repaired"),
        ("/nodes", json!([{ "mesh": 0 }, { "children": [0] }]), "its parent is outside the scene"),
        ("/nodes", json!([{ "children": [1, 1] }, { "mesh": 0 }]), "a child that it lists twice"),
        ("/scenes/0/nodes", json!([0, 0]), "a root that it lists twice"),
        ("/nodes/0/children", json!(null), "nodes is repaired: a null"),
        ("/nodes/0/matrix", json!([]), "nodes is repaired"),
        ("/nodes/0/name", json!(7), "a name that is no string"),
        (
            "/nodes/0/camera",
            json!(4),
            r#"the camera of nodes[0] ("tri") is left out: there is no cameras[4]"#,
        ),
        (&format!("{primitive}/indices"), json!(-1), "meshes is repaired"),
        (
            &format!("{primitive}/material"),
            json!(2),
            "material is left out: there is no materials[2]",
        ),
        (&format!("{primitive}/attributes/NORMAL"), json!(9), "attributes.NORMAL is left out"),
        (&format!("{primitive}/attributes/COLOR_0"), json!(-1), "attributes.COLOR_0 is left out"),
        (
            &format!("{primitive}/targets"),
            json!([{ "POSITION": 9 }]),
            "targets[0].POSITION is left out",
        ),
        (
            "/meshes/0/primitives",
            json!([{ "attributes": { "POSITION": 0 } }, { "attributes": { "POSITION": 7 }, "mode": 1 }]),
            "primitives[1] is left out",
        ),
        ("/scenes", json!([{ "nodes": [0] }, { "nodes": [7] }]), "a part of scenes[1] is left out"),
        (
            "/nodes",
            json!([{ "mesh": 0 }, { "translation": [null, 0, 0] }]),
            "nodes[1].translation is left out",
        ),
        (&format!("{primitive}/targets"), json!([null]), "a morph target that is no object"),
        (&format!("{primitive}/targets"), json!({}), "morph targets that are no list"),
        ("/accessors/0/normalized", json!(0), "`normalized` of 0 or 1"),
        ("/animations", json!({}), "animations is repaired"),
        ("/animations", json!({ "walk": {} }), "animations is left out"),
        ("/cameras", json!([{ "type": "fisheye" }]), "cameras[0] is left out"),
        (
            "/extensions",
            json!({ "KHR_lights_punctual": { "lights": [{}] } }),
            "lights[0] is left out",
        ),
        ("/materials", json!([{ "alphaMode": 3 }]), "materials[0].alphaMode is left out"),
        ("/images", json!([{ "uri": "C:\\art\\a.png" }]), "images[0] is missing"),
        (
            "/buffers",
            json!([triangle()["buffers"][0], { "byteLength": 4, "uri": "walk.bin" }]),
            "buffers[1] is left out",
        ),
    ] {
        let text = with(triangle(), pointer, value).to_string();
        let omissions = assert_triangle(Gltf::from_slice(text.as_bytes()));
        assert!(omissions.contains(listed), "{pointer}: {omissions}");
        assert_eq!(omissions.lines().count(), usize::from(!listed.is_empty()), "{omissions}");
    }
}

#[test]
fn of_a_key_that_occurs_twice_the_last_value_counts() {
    let text = triangle().to_string().replace(r#""name":"tri""#, r#""name":"a","name":"b""#);
    let text = text.replacen('{', r#"{"nodes":[{},{}],"#, 1);
    assert_eq!(
        assert_triangle(Gltf::from_slice(text.as_bytes())).matches("occurs twice").count(),
        2
    );
    let (world, imported) =
        load_with(Gltf::from_slice(text.as_bytes()), &Import::default()).unwrap();
    assert_eq!(imported.nodes, [Some(named(&world, "b"))]);
}

#[test]
fn a_name_in_another_encoding_costs_its_letters_alone() {
    let text = triangle().to_string().replace(r#""tri""#, r#""caf#""#);
    let bytes: Vec<_> = text.bytes().map(|byte| if byte == b'#' { 0xe9 } else { byte }).collect();
    assert!(assert_triangle(Gltf::from_slice(&bytes)).contains("not UTF-8"));
}

#[test]
fn a_string_cut_within_a_character_costs_that_character_alone() {
    let text = triangle().to_string().replace(r#""tri""#, r#""\ud83d\ude00\\ud83d r\ud83d""#);
    let in_root = text.replace(r#""version""#, r#""copyright":"\ude00","version""#);
    for text in [text, in_root] {
        let open = || Gltf::from_slice(text.as_bytes());
        assert!(assert_triangle(open()).contains("half of a surrogate pair"));
        let (world, imported) = load_with(open(), &Import::default()).unwrap();
        assert_eq!(imported.roots, [named(&world, "\u{1f600}\\ud83d r\u{fffd}\u{fffd}\u{fffd}")]);
    }
}

#[test]
fn a_glb_loads_however_it_is_padded() {
    let mut text = with(triangle(), "/buffers/0", json!({ "byteLength": 36 })).to_string();
    while text.len() % 4 != 1 {
        text.insert(1, ' ');
    }
    let data: Vec<_> = CORNERS.iter().flat_map(|number| number.to_le_bytes()).collect();
    let padded = |padding: &str| glb((text.clone() + padding).as_bytes(), &data);
    assert!(assert_triangle(Gltf::from_slice(&padded("\0\0\0"))).contains("zero bytes"));
    let mut uncounted = padded("   ");
    uncounted[12..16].copy_from_slice(&(text.len() as u32).to_le_bytes());
    for bytes in [padded(""), uncounted, [padded("   "), vec![0; 9]].concat()] {
        assert_eq!(assert_triangle(Gltf::from_slice(&bytes)), "");
    }
}

#[test]
fn signed_indices_are_read() {
    let mut data = Data::default();
    let positions = data.floats(3, &CORNERS);
    let bytes = [0_i32, 1, 2].map(i32::to_le_bytes).concat();
    let indices =
        data.accessor(&bytes, json!({ "componentType": 5124, "type": "SCALAR", "count": 3 }));
    let meshes = json!([{ "primitives": [{ "attributes": { "POSITION": positions }, "indices": indices }] }]);
    let text = data.complete(with(triangle(), "/meshes", meshes)).to_string();
    assert!(assert_triangle(Gltf::from_slice(text.as_bytes())).contains("signed indices"));
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs files")]
fn a_path_that_was_not_made_a_uri_is_followed() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("my data")).unwrap();
    let data: Vec<_> = CORNERS.iter().flat_map(|number| number.to_le_bytes()).collect();
    for (name, uri) in [("my data/a.bin", "my data\\a.bin"), ("50% off.bin", "50% off.bin")] {
        std::fs::write(folder.path().join(name), &data).unwrap();
        let text = with(triangle(), "/buffers/0/uri", json!(uri)).to_string();
        std::fs::write(folder.path().join("a.gltf"), text).unwrap();
        assert_triangle(Gltf::open(folder.path().join("a.gltf")));
    }
}

#[test]
fn a_camera_with_zeros_for_what_it_lacks_is_mended() {
    let lens = json!({ "yfov": 0.5, "znear": 0.1, "zfar": 0, "aspectRatio": 0 });
    let file =
        with(triangle(), "/cameras", json!([{ "type": "perspective", "perspective": lens }]));
    let (world, imported) = world_of(&with(file, "/nodes/0/camera", json!(0)));
    assert_eq!(world.get(imported.roots[0]), Some(&Camera::perspective(0.5)));
    assert_eq!(imported.omissions.len(), 2);
}

#[test]
fn a_bad_member_of_a_material_leaves_the_others() {
    let material = json!({
        "pbrMetallicRoughness": { "baseColorFactor": [1, 0, 0], "metallicFactor": "none", "roughnessFactor": 0.5 },
        "normalTexture": { "index": 3 },
    });
    let file = with(triangle(), "/materials", json!([material]));
    let (world, imported) = world_of(&with(file, "/meshes/0/primitives/0/material", json!(0)));
    let node = world.entity(imported.roots[0]);
    let MaterialDetails { metallic, roughness, .. } = **node.get::<Material>().unwrap();
    assert_eq!(
        (node.get::<Material>().unwrap().color.to_array(), metallic, roughness),
        ([1.0, 0.0, 0.0, 1.0], 1.0, 0.5)
    );
    assert_eq!(imported.omissions.len(), 2);
}

#[test]
#[ignore = "needs the sample files in ../shared"]
fn the_files_that_show_each_slip_load_or_say_why_not() {
    let folder =
        std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/gltf-cases");
    for name in [
        "camera-zero-far-and-aspect.gltf",
        "count-3.0.gltf",
        "data-uri-escaped.gltf",
        "duplicate-key.gltf",
        "licence-in-extras.gltf",
        "mask-below-cutoff.gltf",
        "node-in-no-scene.gltf",
        "nul-padded.glb",
        "root-has-unused-parent.gltf",
        "stride-0.gltf",
        "two-materials.gltf",
    ] {
        assert_triangle(Gltf::open(folder.join(name)));
    }
    for (name, message) in [
        ("min-version.gltf", "it needs glTF 2.9"),
        ("sub/buffer-above.gltf", "the option `within`"),
        (
            "draco-not-marked-required.gltf",
            if cfg!(feature = "draco") { "Draco data is damaged" } else { "draco" },
        ),
    ] {
        let error = load_with(Gltf::open(folder.join(name)), &Import::default()).unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
    }
    // These two are not deformed in the world, but their exports say all that deforms them.
    for (name, pointer) in [
        ("morph-default-weight.gltf", "/meshes"),
        ("skin-under-centimetre-armature.gltf", "/skins"),
    ] {
        let file: Value =
            serde_json::from_slice(&std::fs::read(folder.join(name)).unwrap()).unwrap();
        let out = exported(&world_of(&file).0);
        assert_eq!((out.pointer(pointer), &out["nodes"]), (file.pointer(pointer), &file["nodes"]));
    }
    let wider = bevy_orrery_gltf::ReadOptions::default().within(&folder);
    assert_triangle(Gltf::open_with(folder.join("sub/buffer-above.gltf"), &wider));
}
