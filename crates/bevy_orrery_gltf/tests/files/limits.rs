//! A file past a limit is refused from what it declares, and one within them takes little memory.

use std::path::Path;

use crate::*;

const MEGABYTE: u64 = 1 << 20;

/// The most bytes that `work` held at once.
fn peak(work: impl FnOnce()) -> u64 {
    allocation_counter::measure(work).bytes_max
}

/// A file of zeros, which most systems do not store.
fn zeros(path: &Path, length: u64) {
    std::fs::File::create(path).unwrap().set_len(length).unwrap();
}

/// Imports `file`, whose buffers are files of zeros.
#[track_caller]
fn assert_refused(mut file: Value, options: &ReadOptions, message: &str) {
    let folder = tempfile::tempdir().unwrap();
    for (index, buffer) in file["buffers"].as_array_mut().unwrap().iter_mut().enumerate() {
        buffer["uri"] = format!("{index}.bin").into();
        zeros(&folder.path().join(format!("{index}.bin")), buffer["byteLength"].as_u64().unwrap());
    }
    let path = folder.path().join("a.gltf");
    std::fs::write(&path, file.to_string()).unwrap();
    let bytes = peak(|| {
        let error = load_with(Gltf::open_with(&path, options), &Import::default()).unwrap_err();
        assert!(matches!(error, GltfError::TooLarge { .. }), "{error}");
        assert!(error.to_string().contains(message), "{error}");
    });
    assert!(bytes < 16 * MEGABYTE, "{bytes} bytes");
}

/// The triangle, with a second buffer and these accessors on it.
fn with_long_accessors(count: u64, component_type: u32, accessors: usize) -> Value {
    let (mut file, length) = (triangle(), count * if component_type == 5126 { 12 } else { 3 });
    file["buffers"].as_array_mut().unwrap().push(json!({ "byteLength": length }));
    file["bufferViews"].as_array_mut().unwrap().push(json!({ "buffer": 1, "byteLength": length }));
    let accessor =
        json!({ "bufferView": 1, "componentType": component_type, "type": "VEC3", "count": count });
    file["accessors"].as_array_mut().unwrap().extend(vec![accessor; accessors]);
    file
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs files")]
fn a_hundred_million_instances_are_refused() {
    let instancing = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 1 } } });
    let file = with(with_long_accessors(100_000_000, 5120, 1), "/nodes/0/extensions", instancing);
    assert_refused(
        file,
        &ReadOptions::default(),
        r#"nodes[0] ("tri"): its instances and primitives go over"#,
    );
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs files")]
fn a_thousand_large_primitives_on_one_view_are_refused() {
    let primitives: Value =
        (1..=1000).map(|it| json!({ "attributes": { "POSITION": it } })).collect();
    let file = with(with_long_accessors(1_000_000, 5126, 1000), "/meshes/0/primitives", primitives);
    assert_refused(file, &ReadOptions::default(), "its numbers go over");
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs files")]
fn two_buffers_that_are_too_large_together_are_refused() {
    let buffers = json!([{ "byteLength": 2253 * MEGABYTE }, { "byteLength": 2253 * MEGABYTE }]);
    let message = "buffers[1]: its bytes go over the memory budget of 4294967296 bytes";
    assert_refused(with(triangle(), "/buffers", buffers), &within(1 << 32), message);
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs files")]
fn a_caller_can_lower_the_budget_and_raise_it() {
    let mut file = with(triangle(), "/nodes", vec![json!({ "mesh": 0 }); 100].into());
    file["scenes"][0]["nodes"] = (0..100).collect();
    file["meshes"][0]["primitives"] = vec![json!({ "attributes": { "POSITION": 0 } }); 100].into();
    assert_refused(file.clone(), &within(8 * MEGABYTE), "its instances and primitives go over");
    assert_refused(triangle(), &within(100), "its bytes go over the memory budget of 100 bytes");
    let file = Gltf::from_slice_with(file.to_string().as_bytes(), &within(16 * MEGABYTE));
    assert!(peak(|| _ = load_with(file, &Import::default()).unwrap()) < 16 * MEGABYTE);
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs files")]
fn images_count_against_the_limit_of_bytes_each_file_once() {
    let folder = tempfile::tempdir().unwrap();
    ["a.png", "b.png"].iter().for_each(|name| zeros(&folder.path().join(name), 2 * MEGABYTE));
    let import = |second: &str| {
        let text =
            with(triangle(), "/images", json!([{ "uri": "a.png" }, { "uri": second }])).to_string();
        let options = within(3 * MEGABYTE).within(folder.path());
        load_with(Gltf::from_slice_with(text.as_bytes(), &options), &Import::default())
    };
    assert_eq!(import("./a.png").unwrap().1.omissions, []);
    let refuse = || {
        assert!(
            import("b.png").unwrap_err().to_string().starts_with("images[1]: its bytes go over")
        )
    };
    assert!(peak(refuse) < MEGABYTE);
}

#[test]
fn too_many_nodes_are_refused_before_any_is_read() {
    let text =
        format!(r#"{{"asset":{{"version":"2.0"}},"nodes":[{}{{}}]}}"#, "{},".repeat(1 << 20));
    let bytes = peak(|| {
        let error = Gltf::from_slice_with(text.as_bytes(), &within(64 * MEGABYTE)).unwrap_err();
        assert!(error.to_string().starts_with("nodes: its items go over"), "{error}");
    });
    assert!(bytes < 6 * text.len() as u64, "{bytes} bytes");
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs files")]
fn a_large_glb_is_imported_and_saved_in_less_than_four_times_its_size() {
    // Short positions and indices grow the most on their way in.
    let (vertices, meshes) = (60_000, 10);
    let corners: Vec<_> =
        (0..6 * vertices).flat_map(|it| ((it % vertices) as u16).to_le_bytes()).collect();
    let (mut views, mut accessors, mut data) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..meshes {
        for (bytes, kind, shape, count) in [
            (&vec![1; 6 * vertices], 5122, "VEC3", vertices),
            (&corners, 5123, "SCALAR", 6 * vertices),
        ] {
            accessors.push(json!({ "bufferView": views.len(), "componentType": kind, "type": shape, "count": count }));
            views.push(json!({ "buffer": 0, "byteOffset": data.len(), "byteLength": bytes.len() }));
            data.extend(bytes);
        }
    }
    let mut file = with(triangle(), "/buffers/0", json!({ "byteLength": data.len() }));
    (file["accessors"], file["bufferViews"]) = (accessors.into(), views.into());
    file["meshes"][0]["primitives"] = (0..meshes)
        .map(|n| json!({ "attributes": { "POSITION": 2 * n }, "indices": 2 * n + 1 }))
        .collect();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.glb");
    std::fs::write(&path, glb(file.to_string().as_bytes(), &data)).unwrap();
    let bytes = peak(|| {
        let (world, _) = load_with(Gltf::open(&path), &Import::default()).unwrap();
        Export::of_scene(&world).unwrap().save(&path).unwrap();
    });
    assert!((data.len()..4 * data.len()).contains(&(bytes as usize)), "{bytes} for {}", data.len());
}

#[test]
fn entities_share_the_names_of_their_mesh_and_material() {
    let name = "n".repeat(100_000);
    let mut file = with(triangle(), "/materials", json!([{ "name": name }]));
    file["meshes"][0]["name"] = name.into();
    file["meshes"][0]["primitives"][0]["material"] = 0.into();
    file["nodes"] = vec![json!({ "mesh": 0 }); 500].into();
    file["scenes"][0]["nodes"] = (0..500).collect();
    let bytes = peak(|| assert_eq!(world_of(&file).1.roots.len(), 500));
    assert!(bytes < 16 * MEGABYTE, "{bytes} bytes");
}

#[test]
fn the_work_of_uniting_the_extras_of_buffers_is_linear() {
    let allocated = |count: usize| {
        let mut file = triangle();
        for index in 1..=count {
            let extras = json!({ format!("key{index}"): index });
            let buffer = json!({ "byteLength": 4, "uri": data_uri(&[0; 4]), "extras": extras });
            file["buffers"].as_array_mut().unwrap().push(buffer);
            let view = json!({ "buffer": index, "byteLength": 4 });
            file["bufferViews"].as_array_mut().unwrap().push(view);
        }
        let (world, _) = world_of(&file);
        assert_eq!(exported(&world)["buffers"][0]["extras"].as_object().unwrap().len(), count);
        allocation_counter::measure(|| drop(Export::of_scene(&world))).count_total
    };
    assert!(allocated(400) < 5 * allocated(100));
}

/// So many nodes, each with a mesh of so many primitives on one skin of so many joints.
fn skinned(nodes: usize, primitives: usize, joints: usize) -> Value {
    let mut data = Data::default();
    let attributes = json!({
        "POSITION": data.floats(3, &CORNERS),
        "JOINTS_0": data.accessor(&(joints as u16 - 1).to_le_bytes().repeat(12), json!({ "componentType": 5123, "type": "VEC4", "count": 3 })),
        "WEIGHTS_0": data.floats(4, &[0.25; 12]),
    });
    data.complete(json!({
        "nodes": ([vec![json!({}); joints], vec![json!({ "mesh": 0, "skin": 0 }); nodes]].concat()),
        "meshes": [{ "primitives": vec![json!({ "attributes": attributes }); primitives] }],
        "skins": [{ "joints": Vec::from_iter(0..joints) }],
    }))
}

#[test]
fn counts_that_multiply_are_refused_by_name() {
    let mut instanced = with(
        triangle(),
        "/nodes/0/extensions",
        json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 1 } } }),
    );
    instanced["accessors"]
        .as_array_mut()
        .unwrap()
        .push(json!({ "componentType": 5126, "type": "VEC3", "count": 5_000_000 }));
    for (file, cause) in [
        (instanced, "instances"),
        (skinned(20_000, 1, 20_000), "joints"),
        (skinned(1, 5000, 20_000), "joints"),
    ] {
        let text = file.to_string();
        let bytes = peak(|| {
            let error =
                load_with(Gltf::from_slice(text.as_bytes()), &Import::default()).unwrap_err();
            assert!(
                matches!(error, GltfError::TooLarge { what, .. } if what.contains(cause)),
                "{error}"
            );
        });
        assert!(bytes < 128 * MEGABYTE, "{bytes} bytes");
    }
}

#[test]
fn the_animations_of_a_thousand_spawns_come_back_with_their_keys_shared() {
    let mut data = Data::default();
    let keys = Vec::from_iter((0..6000).map(|it| it as f32));
    let sampler =
        json!({ "input": data.floats(1, &keys[..2000]), "output": data.floats(3, &keys) });
    let channel = json!({ "sampler": 0, "target": { "node": 1, "path": "translation" } });
    let file = data.complete(json!({
        "nodes": [{ "children": [1] }, {}],
        "animations": [{ "channels": [channel], "samplers": [sampler] }],
    }));
    let (file, mut world) = (Gltf::from_slice(file.to_string().as_bytes()).unwrap(), World::new());
    (0..1000).for_each(|_| _ = file.spawn(&mut world, &Import::default()).unwrap());
    let crowd = Export::of_scene(&world).unwrap().to_glb().unwrap();
    let bytes = peak(|| {
        let clips = Gltf::from_slice(&crowd).unwrap().clips(&Import::default()).unwrap();
        assert!(clips.len() == 1000 && clips.iter().all(|it| it.duration() == 1999.0));
    });
    assert!(bytes < 8 * MEGABYTE, "{bytes} bytes");
}
