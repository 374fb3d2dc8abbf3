//! The program's flags. `.ci/gltf` runs it on real files.

use serde_json::{Value, json};

use super::*;

fn inspect(arguments: &[&str]) -> Result<String, String> {
    run(&Arguments::parse_from([&["inspect"], arguments].concat())).map_err(|it| it.to_string())
}

#[test]
fn a_clip_poses_the_model_and_its_time_is_clamped() {
    use bevy_orrery::animation::{Clip, ClipPlayer, Track, Values};
    let folder = tempfile::tempdir().unwrap();
    let model = folder.path().join("lift.glb").display().to_string();
    let rise = Track::new("", [1.0, 3.0], Values::Translation(vec![Vec3::Y, Vec3::Y * 5.0]));
    let mut world = World::new();
    world.spawn((Transform::IDENTITY, ClipPlayer::new([Clip::new("rise", [rise]).unwrap()])));
    Export::of_scene(&world).unwrap().save(&model).unwrap();

    for (time, height) in [("-2", 1.0), ("2", 3.0), ("inf", 5.0)] {
        let report = inspect(&[&model, "--json", "--clip", "0", "--time", time]).unwrap();
        let report: Value = serde_json::from_str(&report).unwrap();
        assert_eq!(report["nodes"][0]["world"][13], height);
        assert_eq!(report["clips"], json!([{ "name": "rise", "duration": 3.0 }]));
    }
    assert_eq!(inspect(&[&model, "--clip=1"]).unwrap_err(), "there is no clip 1: the scene has 1");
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
    let refusal = inspect(&[&out, "--max-memory=9"]).unwrap_err();
    assert!(refusal.ends_with("over the memory budget of 9 bytes"), "{refusal}");
}
