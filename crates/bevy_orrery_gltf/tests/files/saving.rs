//! Files on disk.

use std::collections::BTreeMap;
use std::path::Path;

use bevy_orrery_gltf::Omission;

use crate::*;

fn contents(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let files =
        folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(|it| it.is_file());
    files
        .map(|it| (it.file_name().unwrap().to_str().unwrap().into(), std::fs::read(it).unwrap()))
        .collect()
}

fn open(path: &Path) -> (World, Imported) {
    load_with(Gltf::open(path), &Import::default()).unwrap()
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs files")]
fn files_beside_a_model_are_reused_and_never_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let (path, (world, _)) = (folder.path().join("my stage.gltf"), world_of(&stage()));
    Export::of_scene(&world).unwrap().save_with_files(&path).unwrap();
    let first = contents(folder.path());
    assert!(first.keys().eq([
        "my stage-image0.png",
        "my stage-image1.png",
        "my stage.bin",
        "my stage.gltf"
    ]));
    assert_eq!(first["my stage-image0.png"], png());

    let (mut again, imported) = open(&path);
    assert_eq!((imported.omissions, exported(&again)), (vec![], exported(&world)));
    Export::of_scene(&again).unwrap().save_with_files(&path).unwrap();
    assert_eq!(contents(folder.path()), first);

    again.despawn(named(&again, "body"));
    Export::of_scene(&again).unwrap().save_with_files(&path).unwrap();
    let second = contents(folder.path());
    assert_eq!((second.len(), &second["my stage.bin"]), (5, &first["my stage.bin"]));
    assert!(second.contains_key("my stage-2.bin") && open(&path).1.omissions.is_empty());
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs files")]
fn a_save_that_fails_leaves_no_file_beside_it() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("taken.gltf")).unwrap();
    let export = Export::of_scene(&world_of(&stage()).0).unwrap();
    assert!(matches!(
        export.save_with_files(folder.path().join("taken.gltf")),
        Err(GltfError::Io { .. })
    ));
    assert_eq!(contents(folder.path()), BTreeMap::new());
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs files")]
fn an_export_needs_the_files_of_its_import_no_longer() {
    let folder = tempfile::tempdir().unwrap();
    let (path, (world, _)) = (folder.path().join("a.gltf"), world_of(&stage()));
    Export::of_scene(&world).unwrap().save_with_files(&path).unwrap();
    let (again, _) = open(&path);
    folder.close().unwrap();
    assert_eq!(exported(&again), exported(&world));
}

#[test]
fn a_missing_image_or_buffer_keeps_its_uri_and_is_listed() {
    let mut file = with(stage(), "/images/1/uri", json!("art/grain%201.png"));
    file["buffers"].as_array_mut().unwrap().push(json!({ "uri": "walk.bin", "byteLength": 400 }));
    file["bufferViews"][8]["buffer"] = json!(1);
    let (world, imported) = world_of(&file);
    let [Omission::MissingImage { index: 1, .. }, dropped @ ..] = &imported.omissions[..] else {
        panic!("{:?}", imported.omissions);
    };
    let places = ["animations[0].channels[0]", "animations[0].channels[1]", "buffers[1]"];
    assert!(texts(dropped).iter().filter_map(|it| it.split(' ').next()).eq(places));
    let (export, out) = (Export::of_scene(&world).unwrap(), exported(&world));
    for pointer in ["/images/1", "/buffers/1", "/bufferViews/8", "/materials", "/animations"] {
        assert_eq!(out.pointer(pointer), file.pointer(pointer));
    }
    assert_eq!(
        export.losses().iter().map(|it| &*it.place).collect::<Vec<_>>(),
        ["buffers[1]", "images[1]"]
    );
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs files")]
fn an_image_that_is_named_many_times_is_written_once() {
    let (folder, mut file) = (tempfile::tempdir().unwrap(), stage());
    file["images"] = vec![file["images"][0].clone(); 5].into();
    let path = folder.path().join("a.gltf");
    Export::of_scene(&world_of(&file).0).unwrap().save_with_files(&path).unwrap();
    assert!(contents(folder.path()).keys().eq(["a-image0.png", "a.bin", "a.gltf"]));
    assert_eq!(open(&path).1.omissions, []);
}
