//! Players that are stored and loaded.

use serde_json::{Value, json};

use super::*;

fn in_mid_fade() -> (Stage, Value) {
    let ramp = clip("ramp", [slide("hips", &[(0.0, 0.0), (1.0, 4.0)])]);
    let face = clip("face", [Track::new("head", [0.0], Values::Weights(vec![1.0]))]);
    let mut stage = Stage::new([ramp, hold("hold", &[("head", 9.0)]), face]);
    stage.player().play("ramp").unwrap();
    stage.player().fade_to("hold", 1.0).unwrap();
    stage.player().layer(1).set_mask(Mask::only("spine/head")).play("face").unwrap();
    let stored = serde_json::to_value(stage.step(0.25).player()).unwrap();
    (stage, stored)
}

#[test]
fn a_loaded_player_goes_on() {
    let (mut stage, stored) = in_mid_fade();
    *stage.player() = serde_json::from_value(stored).unwrap();
    stage.step(0.25).shows([1.5, 1.0, 5.0]);
    stage.player().stop();
    stage.step(0.0).shows([1.0; 3]);
}

#[test]
fn a_spoilt_player_is_refused() {
    let (_, stored) = in_mid_fade();
    for (pointer, value, says) in [
        ("/layers/0/playbacks/0/clips/0/0", json!(3), "no clip 3"),
        ("/layers/0/playbacks/0/clips/0/1", json!(1e39), "a share cannot be inf"),
        ("/layers/0/playbacks/0/clips", json!([]), "a blend needs"),
        ("/layers/0/playbacks/0/phase", json!(-1.0), "a phase cannot be -1"),
        ("/layers/1/weight", json!(-2.0), "the weight of a layer"),
        ("/clips/0/V1/tracks/0/times", json!([1.0, 0.0]), "goes back in time"),
    ] {
        let mut spoilt = stored.clone();
        *spoilt["V2"].pointer_mut(pointer).unwrap() = value;
        let error = serde_json::from_value::<ClipPlayer>(spoilt).unwrap_err().to_string();
        assert!(error.contains(says), "{error}");
    }
}

#[test]
fn a_player_of_version_1_brings_the_authored_values_of_its_nodes() {
    let (_, mut stored) = in_mid_fade();
    let mut fields = stored["V2"].take();
    let mut load = |rests| {
        fields["rests"] = rests;
        serde_json::from_value::<ClipPlayer>(json!({"V1": fields}))
    };
    let weight = |first: u32| json!([["head"], {"part": {"Weights": {"first": first, "len": 1}}, "value": [0.25, 0, 0, 0]}]);
    let error = load(json!([weight(4e9 as u32)])).unwrap_err().to_string();
    assert!(error.contains("index of a weight"), "{error}");

    let mut stage = Stage::new([]);
    *stage.player() =
        load(json!([[["hips"], {"part": "Translation", "value": [7, 0, 0, 0]}], weight(0)]))
            .unwrap();
    stage.step(0.25).shows([4.5, 1.0, 5.0]);
    stage.player().stop();
    stage.step(0.0).shows([7.0, 1.0, 1.0]);
    assert_eq!(stage.world.get(stage.head), Some(&MorphWeights(vec![0.25])));
}
