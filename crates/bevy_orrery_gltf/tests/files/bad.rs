//! A bad file gets an error that names the place, and spawns nothing.

use bevy_orrery_gltf::{Export, Gltf, GltfError, Import, Omission, ReadOptions};
use serde_json::json;

use crate::*;

#[test]
fn each_fault_is_named_with_its_place() {
    for (pointer, value, message) in [
        ("/nodes/1/children", json!([0]), r#"nodes[0] ("top"): it is on a cycle"#),
        ("/nodes/4/children", json!([4]), "nodes[4]: it is on a cycle"),
        ("/nodes/4/children", json!([1]), r#"nodes[1] ("mirror"): it has two parents"#),
        ("/nodes/2/children", json!([9]), "the children of nodes[2]: there is no nodes[9]"),
        ("/nodes/2/children", json!([-1]), "nodes[2].children[0]: invalid value"),
        ("/nodes/0/translation", json!([1e39, 0, 0]), "nodes[0]"),
        ("/nodes/1/mesh", json!(7), r#"nodes[1] ("mirror"): there is no meshes[7]"#),
        ("/scenes/0/nodes", json!([0, 1]), "both a root of scenes[0] and a child"),
        ("/scenes/0/nodes", json!([9]), "scenes[0]: there is no nodes[9]"),
        ("/nodes/0/translation", json!([null, 0, 0]), "nodes[0].translation[0]"),
        ("/nodes", json!({ "top": {} }), "nodes: it is an object, and should be a list"),
        ("/scene", json!(3), "scene: there is no scenes[3]"),
        ("/asset/version", json!("1.0"), "asset.version"),
        (
            "/meshes/0/primitives/0/attributes/POSITION",
            json!(5),
            "meshes[0].primitives[0]: there is no accessors[5]",
        ),
        ("/meshes/0/primitives/0/indices", json!(0), "accessors[0]: indices must be unsigned"),
        ("/accessors/0/count", json!(3), "meshes[0].primitives[0]: it names vertex 3"),
        (
            "/accessors/0/count",
            json!(u64::MAX),
            "accessors[0]: its 18446744073709551615 elements do not fit",
        ),
        ("/accessors/0/type", json!("VEC2"), "accessors[0]: its type"),
        (
            "/accessors/0",
            json!({ "componentType": 5126, "type": "VEC3", "count": 1e9 as u64 }),
            "accessors[0]: its numbers go over the memory budget",
        ),
        ("/bufferViews/0/byteStride", json!(8), "a stride of 8"),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), "bufferViews[0]"),
        ("/buffers/0/byteLength", json!(1000), "buffers[0]: it should have 1000 bytes"),
        ("/buffers/0/uri", json!("data:;base64,*"), "buffers[0]: bad base64"),
        ("/extensionsRequired", json!(["ACME_voxels"]), r#"requires the extension "ACME_voxels""#),
    ] {
        let error = load(&sample_with(pointer, value), &Import::default()).unwrap_err().to_string();
        assert!(error.contains(message), "{pointer}: {error}");
    }
    assert!(matches!(
        load(&sample(), &Import::default().scene(3)),
        Err(GltfError::NoSuchScene { wanted: 3, scenes: 3, .. })
    ));
}

#[test]
fn a_required_extension_does_not_matter_to_the_nodes() {
    let file = sample_with("/extensionsRequired", json!(["ACME_voxels"]));
    assert_eq!(load(&file, &Import::default().nodes_only()).unwrap().1.roots.len(), 1);
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs files")]
fn no_uri_leads_out_of_the_folder() {
    let outer = tempfile::tempdir().unwrap();
    let (secret, folder) = (outer.path().join("secret.bin"), outer.path().join("model"));
    std::fs::write(&secret, buffer()).unwrap();
    std::fs::create_dir(&folder).unwrap();
    let mut uris = vec![
        "../secret.bin",
        "%2E%2E%2Fsecret.bin",
        "a/../../secret.bin",
        "https://example.invalid/a.bin",
        "//example.invalid/a.bin",
    ];
    uris.push(secret.to_str().unwrap());
    #[cfg(unix)]
    uris.push(
        std::os::unix::fs::symlink(&secret, folder.join("link.bin")).map(|()| "link.bin").unwrap(),
    );
    for uri in uris {
        std::fs::write(
            folder.join("a.gltf"),
            sample_with("/buffers/0/uri", json!(uri)).to_string(),
        )
        .unwrap();
        let error = load_with(Gltf::open(folder.join("a.gltf")), &Import::default()).unwrap_err();
        assert!(matches!(error, GltfError::ForeignUri { .. }), "{uri}: {error}");

        std::fs::write(folder.join("a.gltf"), sample_with("/images/0/uri", json!(uri)).to_string())
            .unwrap();
        let (_, imported) =
            load_with(Gltf::open(folder.join("a.gltf")), &Import::default()).unwrap();
        let [Omission::MissingImage { problem, .. }] = &imported.omissions[..] else {
            panic!("{uri}")
        };
        assert!(problem.contains("not a file within the model's folder"), "{problem}");
    }
}

fn sample_glb() -> Vec<u8> {
    Export::of_scene(&load(&sample(), &Import::default()).unwrap().0).unwrap().to_glb().unwrap()
}

#[test]
fn a_file_that_is_cut_anywhere_is_refused() {
    for whole in [sample_glb(), sample().to_string().into_bytes()] {
        assert!((0..whole.len()).all(|length| Gltf::from_slice(&whole[..length]).is_err()));
    }
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs files")]
fn a_buffer_above_the_model_loads_once_its_folder_is_allowed() {
    let outer = tempfile::tempdir().unwrap();
    let (assets, model) = (outer.path().join("assets"), outer.path().join("assets/props/a.gltf"));
    std::fs::create_dir_all(model.parent().unwrap()).unwrap();
    let open = |uri: &str, options: &ReadOptions| {
        std::fs::write(model.with_file_name(uri), buffer()).unwrap();
        std::fs::write(&model, sample_with("/buffers/0/uri", json!(uri)).to_string()).unwrap();
        load_with(Gltf::open_with(&model, options), &Import::default())
    };
    let refusal = open("../a.bin", &ReadOptions::default()).unwrap_err();
    assert!(refusal.to_string().contains("the option `within`"), "{refusal}");
    let wider = ReadOptions::default().within(&assets);
    open("../a.bin", &wider).unwrap();
    assert!(matches!(open("../../a.bin", &wider), Err(GltfError::ForeignUri { .. })));

    let text = sample_with("/buffers/0/uri", json!("a.bin")).to_string();
    load_with(Gltf::from_slice_with(text.as_bytes(), &wider), &Import::default()).unwrap();
}

#[test]
fn a_file_that_is_something_else_says_what_it_is() {
    let text = triangle().to_string();
    let wide = |bytes: fn(u16) -> [u8; 2], mark: &str| {
        format!("{mark}{text}").encode_utf16().flat_map(bytes).collect::<Vec<_>>()
    };
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        Gltf::from_slice(&wide(bytes, "\u{feff}")).unwrap();
    }
    let needy = with(triangle(), "/asset", json!({ "version": "2.9", "minVersion": "2.9" }));
    for (bytes, message) in [
        (wide(u16::to_le_bytes, ""), r#"where it has "\0"#),
        (LFS_POINTER.into(), "Git LFS pointer"),
        (br#"{"nodes": {"top": {}}, "asset": {"version": "1.0"}}"#.into(), "glTF 1"),
        (br#"{"asset": {"version": 1}}"#.into(), "glTF 1"),
        (b"glTF\x01\0\0\0\x0c\0\0\0".into(), "glTF 1"),
        (needy.to_string().into(), "it needs glTF 2.9"),
        (b"\n<!DOCTYPE html>".into(), "<!DOCTYPE html>"),
        (br#"{"min": [NaN, 0]}"#.into(), r#"where it has "NaN, 0]}""#),
        (b"{}".into(), "not glTF 2"),
        (Vec::new(), "empty"),
    ] {
        let error = Gltf::from_slice(&bytes).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 64\n";

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs files")]
fn a_spawn_that_lacked_its_buffer_succeeds_once_that_is_there() {
    let folder = tempfile::tempdir().unwrap();
    let [model, data] = ["a.gltf", "a.bin"].map(|name| folder.path().join(name));
    std::fs::write(&model, sample_with("/buffers/0/uri", json!("a.bin")).to_string()).unwrap();
    let file = Gltf::open(&model).unwrap();
    let spawn = || file.spawn(&mut World::new(), &Import::default());
    assert!(matches!(spawn(), Err(GltfError::Io { path, .. }) if path.ends_with("a.bin")));
    std::fs::write(&data, LFS_POINTER).unwrap();
    assert!(spawn().unwrap_err().to_string().contains("Git LFS pointer"));
    std::fs::write(&data, buffer()).unwrap();
    spawn().unwrap();
}
