//! `KHR_animation_pointer`: what is played, and what an edit does to the rest.

use bevy_orrery_animation::prelude::*;
use bevy_orrery_gltf::Omission;
use bevy_orrery_scene::prelude::*;
use bevy_orrery_transform::prelude::*;

use crate::*;

pub fn pointing(sampler: usize, pointer: &str) -> Value {
    json!({ "sampler": sampler, "target": { "path": "pointer", "extensions": { "KHR_animation_pointer": { "pointer": pointer } } } })
}

pub fn pointers(file: &Value) -> Vec<&str> {
    let channels = list(file, "animations").iter().flat_map(|it| list(it, "channels"));
    channels
        .filter_map(|it| it["target"]["extensions"]["KHR_animation_pointer"]["pointer"].as_str())
        .collect()
}

/// A hidden triangle that slides for 4 s, morphs, and is shown from 1 s to 2 s.
fn blinker() -> Value {
    let mut data = Data::default();
    let (positions, times) = (data.floats(3, &CORNERS), data.floats(1, &[0.0, 4.0]));
    let (moves, weights) =
        (data.floats(3, &[0.0, 0.0, 0.0, 8.0, 0.0, 0.0]), data.floats(1, &[0.0, 1.0]));
    let (flips, shown) = (data.floats(1, &[0.0, 1.0, 2.0]), data.bytes("SCALAR", 3, &[0, 1, 0]));
    let paths = ["translation", "weights", "extensions/KHR_node_visibility/visible"];
    data.complete(json!({
        "extensionsUsed": ["KHR_animation_pointer", "KHR_node_visibility"],
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "children": [1] }, { "name": "tri", "mesh": 0, "extensions": { "KHR_node_visibility": { "visible": false } } }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": positions }, "targets": [{ "POSITION": positions }] }] }],
        "animations": [{
            "channels": Vec::from_iter((0..3).map(|it| pointing(it, &format!("/nodes/1/{}", paths[it])))),
            "samplers": [
                { "input": times, "output": moves },
                { "input": times, "output": weights },
                { "input": flips, "output": shown, "interpolation": "STEP" },
            ],
        }],
    }))
}

fn assert_blinks(world: &mut World, rig: Entity) {
    let tri = named(world, "tri");
    assert_eq!(world.get_mut::<ClipPlayer>(rig).unwrap().play(0).unwrap().duration(), 4.0);
    for (step, time, is_shown) in
        [(0.5, 0.5, false), (1.0, 1.5, true), (1.0, 2.5, false), (3.0, 1.5, true)]
    {
        animate(world, step);
        assert_eq!(update_scene(world).bounds().is_some(), is_shown);
        assert_eq!(world.visit().last().unwrap().unwrap().visible, is_shown);
        assert_eq!(world.get::<Transform>(tri).unwrap().translation.x, 2.0 * time);
        assert_eq!(world.get::<MorphWeights>(tri).unwrap().0, [time / 4.0]);
    }
    assert_eq!(exported(world)["nodes"][1]["extensions"]["KHR_node_visibility"]["visible"], false);
    world.get_mut::<ClipPlayer>(rig).unwrap().stop();
    animate(world, 0.0);
    assert_eq!(update_scene(world).bounds(), None);
}

#[test]
fn a_pose_weights_and_visibility_are_played_and_exported_as_a_new_clip() {
    let (mut world, imported) = world_of(&blinker());
    let rig = imported.player.unwrap();
    assert_blinks(&mut world, rig);

    let clip = Clip::new("new", world.get::<ClipPlayer>(rig).unwrap().clips()[0].tracks().to_vec())
        .unwrap();
    world.entity_mut(rig).insert(ClipPlayer::new([clip]));
    let (mut world, imported) = world_of(&saved(&world, "blinker").0);
    assert_blinks(&mut world, imported.player.unwrap());
}

#[test]
fn other_pointers_and_weights_with_no_targets_are_listed_and_cost_no_clip() {
    let file = with(stage(), "/animations/0/channels/2/target/node", json!(5));
    let file = Gltf::from_slice(file.to_string().as_bytes()).unwrap();
    assert!(file.clips(&Import::default()).unwrap().iter().map(Clip::track_count).eq([2, 0]));
    let omissions = file.omissions(&Import::default()).unwrap();
    assert!(
        matches!(&omissions[..], [Omission::NotPlayed { pointer, .. }, Omission::Dropped { place, .. }]
            if pointer.starts_with("/materials/1") && place == "animations[0].channels[2]"),
        "{omissions:?}"
    );
}

fn with_pointer(pointer: &str) -> Value {
    with(stage(), "/animations/1/channels/0", pointing(0, pointer))
}

#[test]
fn a_texture_that_turns_still_does_after_an_edit() {
    let pointer = "/materials/0/pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform/rotation";
    let slot = "/materials/0/pbrMetallicRoughness/baseColorTexture";
    let (mut world, _) = world_of(&with_extension(
        with_pointer(pointer),
        slot,
        "KHR_texture_transform",
        json!({ "rotation": 0 }),
    ));
    for mut material in world.query::<&mut Material>().iter_mut(&mut world) {
        material
            .color_texture
            .iter_mut()
            .for_each(|it| it.sampler.wrap[1] = bevy_orrery_scene::Wrap::Mirror);
    }
    let (out, losses) = saved(&world, "turning texture");
    assert_eq!((out.pointer(pointers(&out)[0]), losses), (Some(&json!(0)), vec![]));
}

#[test]
fn a_channel_for_a_far_plane_that_is_gone_is_dropped_and_listed() {
    let file =
        with(with_pointer("/cameras/0/perspective/zfar"), "/cameras/0/perspective/zfar", json!(9));
    let (mut world, _) = world_of(&file);
    world.get_mut::<Camera>(named(&world, "eye")).unwrap().lens =
        Lens::Perspective { fov_y: 1.0, near: 0.1, far: None };
    let (out, losses) = saved(&world, "no far plane");
    assert!(
        pointers(&out).is_empty() && matches!(&losses[..], [only] if only.contains("zfar")),
        "{losses:?}"
    );
}

#[test]
fn a_light_that_is_copied_for_an_edit_is_animated_too() {
    let file = with_pointer("/extensions/KHR_lights_punctual/lights/0/intensity");
    let (mut world, _) =
        world_of(&with_extension(file, "/nodes/5", "KHR_lights_punctual", json!({ "light": 0 })));
    world.get_mut::<Light>(named(&world, "eye")).unwrap().range = Some(3.0);
    let (out, _) = saved(&world, "copied light");
    assert_eq!(
        pointers(&out),
        [0, 1].map(|it| format!("/extensions/KHR_lights_punctual/lights/{it}/intensity"))
    );
}
