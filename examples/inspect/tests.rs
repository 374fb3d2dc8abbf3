//! The program's flags. `.ci/gltf` runs it on real files.

use serde_json::{Value, json};

use super::*;

fn inspect(arguments: &[&str]) -> Result<String, String> {
    run(&Arguments::parse_from([&["inspect"], arguments].concat())).map_err(|it| it.to_string())
}

#[test]
fn a_model_is_exported_and_its_omissions_are_printed() {
    let folder = tempfile::tempdir().unwrap();
    let [model, out] = ["a.gltf", "b.glb"].map(|it| folder.path().join(it).display().to_string());
    let json = json!({
        "asset": { "version": "2.0" },
        "nodes": [{ "name": "pole" }, {}],
        "images": [{ "uri": "gone.png" }],
    });
    std::fs::write(&model, json.to_string()).unwrap();
    assert_eq!(inspect(&[&model, "--export", &out]), inspect(&[&out]));

    let report: Value = serde_json::from_str(&inspect(&[&out, "--json"]).unwrap()).unwrap();
    assert_eq!(report["nodes"][0]["name"], "pole");
    assert!(report["omissions"][0].as_str().unwrap().starts_with("images[0] is missing"));
    assert_eq!(inspect(&[&out, "--max-nodes=1"]).unwrap_err(), "nodes: over the limit of 1 nodes");
}
