//! A bad file gets an error that names the place, and spawns nothing.

use bevy_orrery_gltf::{Export, Gltf, GltfError, Import};
use bevy_orrery_scene::prelude::*;
use bevy_orrery_transform::prelude::*;
use fastrand::Rng;
use serde_json::{Value, json};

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
            "accessors[0]: over the limit",
        ),
        ("/bufferViews/0/byteStride", json!(0), "a stride of 0"),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), "bufferViews[0]"),
        ("/buffers/0/byteLength", json!(1000), "buffers[0]: it should have 1000 bytes"),
        ("/buffers/0/uri", json!("data:;base64,*"), "buffers[0]: bad base64"),
        ("/cameras/0/type", json!("orthographic"), "cameras[0]"),
        (
            "/extensionsRequired",
            json!(["KHR_draco_mesh_compression"]),
            r#"requires the extension "KHR_draco_mesh_compression""#,
        ),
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
fn required_compression_does_not_matter_to_the_nodes() {
    let file = sample_with("/extensionsRequired", json!(["EXT_meshopt_compression"]));
    assert_eq!(load(&file, &Import::default().nodes_only()).unwrap().1.roots.len(), 1);
}

#[test]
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

fn mutate(value: &mut Value, rng: &mut Rng) {
    let odd = [
        json!(0),
        json!(1),
        json!(2),
        json!(4),
        json!(-1),
        json!(5123),
        json!(1e38),
        json!(1e-44),
        json!(u32::MAX),
        json!(u64::MAX),
        json!(null),
        json!([]),
        json!({}),
        json!(""),
    ];
    let mut parts: Vec<_> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    if parts.is_empty() || rng.u8(..20) == 0 {
        *value = rng.choice(odd).unwrap();
    } else {
        mutate(parts.swap_remove(rng.usize(..parts.len())), rng);
    }
}

#[test]
fn no_mutation_causes_a_panic() {
    let (mut rng, glb, mut loaded) = (Rng::with_seed(1), sample_glb(), 0);
    for round in 0..6000 {
        let bytes = if round % 3 == 0 {
            let mut bytes = glb.clone();
            (0..rng.u8(1..3)).for_each(|_| bytes[rng.usize(..glb.len())] = rng.u8(..));
            bytes
        } else {
            let mut file = sample();
            (0..rng.u8(1..3)).for_each(|_| mutate(&mut file, &mut rng));
            file.to_string().into_bytes()
        };
        if let Ok((mut world, _)) =
            load_with(Gltf::from_slice(&bytes), &Import::default().scene(round % 2))
        {
            update_scene(&mut world).pick(Ray::new(Vec3::new(0.2, 0.3, 5.0), Vec3::NEG_Z)).unwrap();
            if let Ok(export) = Export::of_scene(&world) {
                load_with(Gltf::from_slice(&export.to_glb().unwrap()), &Import::default()).unwrap();
            }
            loaded += 1;
        }
    }
    assert!((500..5000).contains(&loaded), "{loaded} mutants loaded");
}
