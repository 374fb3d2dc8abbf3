//! The report on real files, against what three.js computed of them.

use std::path::{Path, PathBuf};

use bevy_ecs::prelude::*;
use bevy_orrery::prelude::*;
use serde_json::Value;

use crate::report;

/// Each sample, and what is expected of it.
fn samples() -> Vec<(PathBuf, Value)> {
    let folders = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/gltf").read_dir().unwrap();
    let files = folders
        .flat_map(|folder| folder.unwrap().path().read_dir())
        .flatten()
        .map(|file| file.unwrap().path());
    let sample = |file: PathBuf| {
        let model = file.to_str()?.strip_suffix(".expected.json")?.into();
        Some((model, serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap()))
    };
    let samples: Vec<_> = files.filter_map(sample).collect();
    assert_eq!(samples.len(), 28);
    samples
}

fn numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(items) => items.iter().flat_map(numbers).collect(),
        Value::Object(fields) => fields.values().flat_map(numbers).collect(),
        _ => value.as_f64().into_iter().collect(),
    }
}

/// The tolerance is a share of the largest number expected.
#[track_caller]
fn assert_near(found: &Value, expected: &Value, tolerance: f64, model: &Path) {
    let (ours, theirs) = (numbers(found), numbers(expected));
    let margin = tolerance * theirs.iter().fold(0.0, |largest, number| number.abs().max(largest));
    let near = ours.len() == theirs.len()
        && ours.iter().zip(&theirs).all(|(a, b)| (a - b).abs() <= margin);
    assert!(near, "{model:?}: {found} for {expected}");
}

fn imported(model: &Path) -> World {
    let mut world = World::new();
    Gltf::open(model).unwrap().spawn(&mut world, &Import::default()).unwrap();
    world
}

fn check(mut world: World, expected: &Value, model: &Path) {
    let geometry = expected.get("instanced").unwrap_or(expected);
    let list = |value: &Value, key: &str| value[key].as_array().unwrap().clone();
    let vector = |value: &Value| Vec3::from_array(serde_json::from_value(value.clone()).unwrap());
    let rays: Vec<_> = list(geometry, "rays")
        .iter()
        .map(|ray| Ray::new(vector(&ray["origin"]), vector(&ray["direction"]) * 3.0))
        .collect();
    update_scene(&mut world);
    let found = report::json(&world, &rays).unwrap();
    assert_near(&found["bounds"], &geometry["bounds"], 1e-4, model);
    for (key, source, exact, near, tolerance) in [
        ("nodes", expected, &["index", "name"][..], "world", 1e-5),
        ("rays", geometry, &["node"], "distance", 1e-3),
        ("cameras", expected, &["node"], "projection", 1e-4),
    ] {
        let (mut ours, mut theirs) = (list(&found, key), list(source, key));
        if key != "rays" {
            [&mut ours, &mut theirs]
                .into_iter()
                .for_each(|list| list.sort_by_key(|item| item[exact[0]].as_u64()));
        }
        assert_eq!(ours.len(), theirs.len(), "{model:?}: {key}");
        for (ours, theirs) in ours.iter().zip(&theirs) {
            assert!(
                exact.iter().all(|&field| ours[field] == theirs[field]),
                "{model:?}: {ours} for {theirs}"
            );
            assert_near(&ours[near], &theirs[near], tolerance, model);
        }
    }
}

#[test]
#[ignore = "needs the sample files in ../shared"]
fn real_files_match_three_js() {
    for (model, expected) in samples() {
        check(imported(&model), &expected, &model);
    }
}

/// `ORRERY_EXPORTS` names a folder to keep the exported files in, for the validator.
#[test]
#[ignore = "needs the sample files in ../shared"]
fn real_files_still_match_after_export_and_import() {
    let temporary = tempfile::tempdir().unwrap();
    let folder = std::env::var_os("ORRERY_EXPORTS").map_or(temporary.path().into(), PathBuf::from);
    for ((model, expected), ending) in
        samples().iter().flat_map(|sample| [(sample, "glb"), (sample, "gltf")])
    {
        // An export numbers the nodes anew, so each carries its old number and name in its name.
        let mut first = imported(model);
        let nodes = first
            .query::<(Entity, &GltfNode, Option<&Name>)>()
            .iter(&first)
            .map(|(entity, node, name)| {
                (entity, Name::new(serde_json::json!([node.0, name.map(Name::as_str)]).to_string()))
            })
            .collect::<Vec<_>>();
        first.insert_batch(nodes);
        let file = folder.join(model.file_name().unwrap()).with_extension(ending);
        Export::of_scene(&first).unwrap().save(&file).unwrap();

        let mut second = imported(&file);
        for entity in
            second.query_filtered::<Entity, With<GltfNode>>().iter(&second).collect::<Vec<_>>()
        {
            let mut node = second.entity_mut(entity);
            if let Some(label) = node.remove::<GltfNode>().take::<Name>() {
                let (index, name): (usize, Option<String>) = serde_json::from_str(&label).unwrap();
                node.insert(GltfNode(index));
                name.into_iter().for_each(|name| _ = node.insert(Name::new(name)));
            }
        }
        check(second, expected, &file);
    }
}
