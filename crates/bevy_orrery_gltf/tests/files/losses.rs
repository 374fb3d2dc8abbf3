//! What an export cannot keep of a file is listed.

use crate::*;

/// The export of `file`, and its losses.
fn round_trip(file: &Value) -> (Value, Vec<String>) {
    let (world, _) = world_of(file);
    (exported(&world), texts(Export::of_scene(&world).unwrap().losses()))
}

#[test]
fn each_bad_part_that_is_taken_out_is_listed() {
    let mapping = "/meshes/1/primitives/0/extensions/KHR_materials_variants/mappings/0/material";
    for (pointer, value, loss) in [
        ("/nodes/0/skin", json!(7), "nodes[0]: it names skins[7]"),
        (
            "/nodes/0/skin",
            json!("bones"),
            "nodes[0]: it names one of the skins by what is no index",
        ),
        ("/animations/0/channels/0/target/node", json!(70), "animations[0]: it names nodes[70]"),
        ("/animations/0/samplers/0/output", json!(70), "animations[0]: it names accessors[70]"),
        (mapping, json!(7), "meshes[1]: it names materials[7]"),
        ("/animations/1/channels", json!([]), "animations[1]: it has no channels"),
        ("/scenes/0/nodes", json!([8, 70]), "scenes[0]: it names nodes[70]"),
        ("/nodes/9/scale", json!([null, 1, 1]), "nodes[9]: its members that cannot be read"),
    ] {
        let (_, losses) = round_trip(&with(stage(), pointer, value));
        assert!(matches!(&losses[..], [only] if only.starts_with(loss)), "{pointer}: {losses:?}");
    }
}

#[test]
fn a_bare_node_takes_the_slot_of_a_bad_joint() {
    let (out, losses) = round_trip(&with(stage(), "/skins/0/joints", json!([2, 70, 3])));
    assert_eq!((&out["skins"][0]["joints"], &out["nodes"][10]), (&json!([2, 10, 3]), &json!({})));
    assert_eq!(out["nodes"][2]["children"], json!([3, 10]));
    assert!(matches!(&losses[..], [only] if only.starts_with("skins[0]: it names nodes[70]")));
}

#[test]
fn the_files_that_extensions_name_are_listed() {
    let extensions = json!({
        "EXT_lights_ies": { "lights": [{ "uri": "l.ies" }, { "uri": "data:,x", "extras": { "uri": "mine" } }] },
        "KHR_audio_emitter": { "audio": [{ "uri": "a.mp3" }], "sources": [{ "audio": 0 }] },
    });
    let (out, losses) = round_trip(&with(triangle(), "/extensions", extensions.clone()));
    assert_eq!(out["extensions"], extensions);
    assert!(
        matches!(&losses[..], [one, other] if one.contains("l.ies") && other.contains("a.mp3"))
    );
}

#[test]
fn of_the_buffers_that_become_one_the_first_name_is_kept_and_the_rest_is_listed() {
    let mut file = with(triangle(), "/extensions", json!({ "ACME_blob": { "buffer": 1 } }));
    let other = json!({ "byteLength": 4, "uri": data_uri(&[1, 2, 3, 4]), "name": "other" });
    file["buffers"][0]["name"] = "geometry".into();
    file["buffers"].as_array_mut().unwrap().extend([other.clone(), other]);
    file["bufferViews"].as_array_mut().unwrap().push(json!({ "buffer": 2, "byteLength": 4 }));
    let (out, losses) = round_trip(&file);
    assert_eq!(out["buffers"][0]["name"], "geometry");
    let places = losses.iter().map(|loss| loss.split_once(':').unwrap().0);
    assert!(places.eq(["buffers[1]", "buffers[2]", "buffers[2].name"]), "{losses:?}");
}
