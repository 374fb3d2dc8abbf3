//! Clips, skins and morph weights come in with a model.

use bevy_orrery_animation::{Alias, Clip, ClipPlayer, MorphWeights, PlayedBy, Repeat, animate};
use bevy_orrery_scene::ReadScene;
use bevy_orrery_scene::deform::Skin;
use bevy_orrery_transform::prelude::*;

use crate::*;

/// Shows one moment of a clip.
pub fn seek(world: &mut World, player: Entity, clip: usize, time: f32) {
    let mut player = world.get_mut::<ClipPlayer>(player).unwrap();
    player.play(clip).unwrap().set_repeat(Repeat::Once).seek(time).unwrap();
    animate(world, 0.0);
}

fn translation(world: &World, node: Option<Entity>) -> Vec3 {
    world.get::<Transform>(node.unwrap()).unwrap().translation
}

/// A file of these nodes, with a clip that moves each of `moved` from 0 to (its index, 0, 0) in 1 s.
pub fn moving(nodes: Value, moved: &[usize]) -> Value {
    let mut data = Data::default();
    let times = data.floats(1, &[0.0, 1.0]);
    let (channels, samplers): (Vec<_>, Vec<_>) = (moved.iter().enumerate())
        .map(|(sampler, &node)| {
            let output = data.floats(3, &[0.0, 0.0, 0.0, node as f32, 0.0, 0.0]);
            let target = json!({ "node": node, "path": "translation" });
            (
                json!({ "sampler": sampler, "target": target }),
                json!({ "input": times, "output": output }),
            )
        })
        .unzip();
    data.complete(
        json!({ "nodes": nodes, "animations": [{ "channels": channels, "samplers": samplers }] }),
    )
}

#[test]
fn a_model_is_deformed_at_rest_and_its_idle_player_has_every_animation() {
    let (mut world, imported) = world_of(&stage());
    let (body, player) = (named(&world, "body"), imported.player.unwrap());
    assert_eq!((player, &imported.omissions[..]), (named(&world, "rig"), &[][..]));
    let clips = world.get::<ClipPlayer>(player).unwrap().clips().iter();
    assert!(clips.map(|it| (it.name(), it.tracks().len())).eq([("walk", 3), ("polish", 0)]));
    assert_eq!(
        world.get::<Skin>(body).unwrap().joints(),
        ["hip", "knee"].map(|it| named(&world, it))
    );

    // The second corner of the first part is (1, 0, 0). Its target adds (1, 0, 1), and it follows the knee.
    let part = world.get::<Children>(body).unwrap()[0];
    let assert_corner = |world: &World, wanted: Vec3| {
        let corner = world.deformed_vertices(part).unwrap().positions[1] - Vec3::X * 0.12345679;
        assert!(corner.abs_diff_eq(wanted, 1e-6), "{corner}");
    };
    animate(&mut world, 0.5);
    assert_corner(&world, Vec3::new(1.25, 0.5, 0.25));
    // The hip rises to 2, the knee's scale becomes (0, 2, 0), and the weight 0.5.
    seek(&mut world, player, 0, 1.0);
    assert_corner(&world, Vec3::new(0.0, 1.5, 0.0));
    assert_eq!(world.get(body), Some(&MorphWeights(vec![0.5])));
}

#[test]
fn a_clone_has_its_own_joints_and_player() {
    let mut world = World::new();
    let holder = world.spawn(Transform::IDENTITY).id();
    let file = Gltf::from_slice(stage().to_string().as_bytes()).unwrap();
    file.spawn(&mut world, &Import::default().under(holder)).unwrap();
    let clone =
        world.entity_mut(holder).clone_and_spawn_with_opt_out(|it| _ = it.linked_cloning(true));
    let find = |world: &World, top, path: &str| world.find_by_names(top, path.split('/')).unwrap();
    let player = find(&world, clone, "rig");
    seek(&mut world, player, 0, 1.0);
    for (top, weight) in [(holder, 0.25), (clone, 0.5)] {
        let [body, hip, knee] = ["body", "rig/hip", "rig/hip/knee"].map(|it| find(&world, top, it));
        assert_eq!(world.get::<Skin>(body).unwrap().joints(), [hip, knee]);
        assert_eq!(world.get(body), Some(&MorphWeights(vec![weight])));
    }
}

#[test]
fn a_model_that_nothing_moves_gets_no_player_and_no_alias() {
    let (mut world, imported) = world_of(&sample());
    assert_eq!((imported.player, world.query::<&Alias>().iter(&world).count()), (None, 0));
    assert_eq!(load(&stage(), &Import::default().nodes_only()).unwrap().1.player, None);
}

#[test]
fn each_channel_finds_its_node_whatever_the_names_and_however_many_roots() {
    let nodes = json!([
        { "name": "arm", "children": [1] },
        {},
        { "children": [3, 4, 5, 6, 7, 8] },
        { "children": [9] },
        { "name": "arm" },
        { "name": "arm" },
        { "name": "arm#2" },
        { "name": "" },
        { "name": "a/b" },
        { "name": "a/b" },
        {},
    ]);
    for moved in [&[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10][..], &[5, 8], &[1, 9], &[10]] {
        let file = Gltf::from_slice(moving(nodes.clone(), moved).to_string().as_bytes()).unwrap();
        let mut world = World::new();
        let holder = world.spawn(Transform::IDENTITY).id();
        let [idle, playing] =
            [(); 2].map(|()| file.spawn(&mut world, &Import::default().under(holder)).unwrap());
        assert!(playing.roots.iter().all(|&root| world.get(root) == Some(&Parent(holder))));
        seek(&mut world, playing.player.unwrap(), 0, 0.5);
        for node in 0..11 {
            let x = if moved.contains(&node) { node as f32 / 2.0 } else { 0.0 };
            assert_eq!(translation(&world, playing.nodes[node]).x, x, "{node} of {moved:?}");
            assert_eq!(translation(&world, idle.nodes[node]), Vec3::ZERO);
        }
    }
}

#[test]
fn the_clips_of_one_file_play_on_the_skeleton_of_another() {
    let nodes = json!([{ "name": "knee" }, { "name": "hip", "children": [0] }, { "name": "other rig", "children": [1] }]);
    let clips = Gltf::from_slice(moving(nodes, &[1]).to_string().as_bytes())
        .unwrap()
        .clips(&Import::default())
        .unwrap();
    let (mut world, imported) = world_of(&with(stage(), "/animations", json!([])));
    assert_eq!((imported.player, world.query::<&ClipPlayer>().iter(&world).count()), (None, 0));
    world.entity_mut(imported.roots[1]).insert(ClipPlayer::new(clips));
    seek(&mut world, imported.roots[1], 0, 0.25);
    assert_eq!(translation(&world, imported.nodes[2]), Vec3::X * 0.25);
}

fn clips_of(file: &Value, import: &Import) -> Result<Vec<Clip>, GltfError> {
    Gltf::from_slice(file.to_string().as_bytes()).unwrap().clips(import)
}

#[test]
fn the_tracks_of_a_root_bone_find_that_bone_in_another_rig_and_in_their_own_once_renamed() {
    let file = moving(json!([{}, { "name": "hip", "children": [2] }, { "name": "knee" }]), &[1, 2]);
    let (mut world, imported) = world_of(&stage());
    let rig = imported.player.unwrap();
    let before = translation(&world, Some(rig));
    world.entity_mut(rig).insert(ClipPlayer::new(clips_of(&file, &Import::default()).unwrap()));
    seek(&mut world, rig, 0, 0.5);
    let found = [1, 2, 3].map(|node| translation(&world, imported.nodes[node]));
    assert_eq!(found, [before, Vec3::X * 0.5, Vec3::X]);

    let (mut world, imported) = world_of(&file);
    world.entity_mut(imported.player.unwrap()).insert(Name::new("third from the left"));
    seek(&mut world, imported.player.unwrap(), 0, 0.5);
    assert_eq!(translation(&world, imported.nodes[1]), Vec3::X * 0.5);
    assert_eq!(Export::of_scene(&world).unwrap().losses(), []);
}

#[test]
fn a_root_that_gets_a_player_of_its_own_outlives_the_first_and_takes_none_of_its_tracks() {
    for name in ["guard", "door", ""] {
        let file = moving(json!([{}, { "name": name }, { "name": "door" }]), &[1, 2]);
        let (mut world, imported) = world_of(&file);
        let (first, door) = (imported.player.unwrap(), imported.roots[2]);
        let clips = world.get::<ClipPlayer>(first).unwrap().clips().to_vec();
        world.entity_mut(door).remove::<PlayedBy>().insert(ClipPlayer::new(clips));
        world.despawn(first);
        seek(&mut world, door, 0, 0.5);
        assert_eq!(translation(&world, Some(door)), Vec3::X, "{name:?}");
    }
}

#[test]
fn clips_are_those_of_the_scene_that_is_asked_for_and_must_move_something() {
    let scenes = json!([{}, { "nodes": [0] }, { "nodes": [1] }]);
    let file = with(moving(json!([{}, {}]), &[1]), "/scenes", scenes);
    let clips = |scene| clips_of(&file, &Import::default().scene(scene));
    for scene in [0, 1] {
        assert!(matches!(clips(scene), Err(GltfError::NothingAnimated { animations: 1, .. })));
    }
    assert_eq!(clips(2).unwrap()[0].tracks().len(), 1);
    assert_eq!(clips_of(&sample(), &Import::default()).unwrap(), []);
}

#[test]
fn keys_that_take_no_room_in_the_file_and_the_padding_of_weights_count_against_the_limit() {
    let mut file = stage();
    let accessors = file["accessors"].as_array_mut().unwrap();
    let keys = accessors.len();
    accessors.push(json!({ "componentType": 5126, "type": "SCALAR", "count": 1000 }));
    file["animations"] = json!([{
        "channels": [{ "sampler": 0, "target": { "node": 0, "path": "weights" } }],
        "samplers": [{ "input": keys, "output": keys }],
    }]);
    // A time and four weights for each key, 32 times.
    for (limit, fits) in [(1_280_000, false), (1_400_000, true)] {
        let options = within(limit);
        let file = Gltf::from_slice_with(file.to_string().as_bytes(), &options).unwrap();
        assert_eq!(file.clips(&Import::default()).is_ok(), fits, "{limit}");
    }
}

#[test]
fn a_bad_track_is_named_and_the_rest_plays() {
    let keys = |times: &[f32], values: &[f32]| {
        let mut data = Data::default();
        let [input, output, sound] =
            [(1, times), (3, values), (1, &[0.0])].map(|(width, it)| data.floats(width, it));
        let other = data.floats(3, &[7.0; 3]);
        let channel =
            |sampler, path| json!({ "sampler": sampler, "target": { "node": 0, "path": path } });
        data.complete(json!({
            "nodes": [{ "name": "door" }],
            "animations": [{
                "channels": [channel(0, "translation"), channel(1, "scale")],
                "samplers": [{ "input": sound, "output": other }, { "input": input, "output": output }],
            }],
        }))
    };
    let edited = |pointer: &str, value| {
        with(keys(&[0.0, 1.0], &[1.0; 6]), &format!("/animations/0/{pointer}"), value)
    };
    for (file, problem) in [
        (
            keys(&[1.0, 0.0], &[1.0; 6]),
            r#"the scale of nodes[0] ("door"): it goes back in time at key 1"#,
        ),
        (keys(&[0.0, f32::NAN], &[1.0; 6]), "a time that is not finite at key 1"),
        (keys(&[0.0], &[1.0, f32::INFINITY, 1.0]), "a value that is not finite at key 0"),
        (keys(&[0.0, 1.0], &[1.0; 9]), "its 2 keys need 2 values, and it has 3"),
        (edited("samplers/1/interpolation", json!("CUBICSPLINE")), "need 6 values"),
        (edited("samplers/1/interpolation", json!("SMOOTH")), r#""SMOOTH" is unknown"#),
        (edited("samplers/1/input", json!(9)), "there is no accessors[9]"),
        (edited("samplers/1/output", json!("x")), "samplers[1].output"),
        (edited("channels/1/sampler", json!(2)), "there is no samplers[2]"),
        (edited("channels/1/target/node", json!(4)), "there is no nodes[4]"),
        (edited("channels/1/target/path", json!("rotation")), "must have 4 components"),
        (edited("channels/1/target/path", json!("color")), r#""color" is unknown"#),
        (edited("channels/1/target/path", json!("translation")), "an earlier one is for"),
    ] {
        let error = Gltf::from_slice(file.to_string().as_bytes())
            .unwrap()
            .clips(&Import::default())
            .unwrap_err();
        let GltfError::Invalid { place, problem: found, .. } = error else { panic!("{error}") };
        assert!(
            place == "animations[0].channels[1]" && found.contains(problem),
            "{place}: {found}"
        );
        let (mut world, imported) = world_of(&file);
        assert_eq!(texts(&imported.omissions), [format!("{place} is left out: {found}")]);
        seek(&mut world, imported.player.unwrap(), 0, 0.0);
        assert_eq!(translation(&world, imported.nodes[0]), Vec3::splat(7.0));
    }
}

#[test]
fn a_bad_skin_is_listed_and_its_mesh_is_rigid() {
    for (pointer, value, problem) in [
        (
            "/skins/0/joints",
            json!([2]),
            "primitives[0]: a vertex follows joint 1, but the skin has 1",
        ),
        ("/skins/0/joints", json!([2, 70]), "there is no nodes[70]"),
        ("/skins/0/joints", json!([2, 9]), r#"nodes[9] ("spare") is not in the scene"#),
        ("/skins/0/joints", json!([2, 3, 4]), "2 inverse bind matrices, but 3"),
        ("/skins/0/inverseBindMatrices", json!(0), "must have 16 components"),
        ("/nodes/0/skin", json!(1), "there is no skins[1]"),
    ] {
        let (world, imported) = world_of(&with(stage(), pointer, value));
        let omissions = texts(&imported.omissions);
        assert!(matches!(&omissions[..], [only] if only.contains(problem)), "{omissions:?}");
        assert_eq!(world.get::<Skin>(named(&world, "body")), None);
    }
}

#[test]
fn weights_are_the_node_s_or_else_the_mesh_s_and_one_for_each_target() {
    for (of_node, of_mesh, weight, omissions) in [
        (json!([2]), json!([3]), 2.0, 0),
        (json!(null), json!([3]), 3.0, 1),
        (json!([2, 4]), json!([3]), 2.0, 1),
        (json!([]), json!([3]), 0.0, 1),
        (json!(["2"]), json!([3]), 0.0, 1),
    ] {
        let file = with(with(stage(), "/nodes/0/weights", of_node), "/meshes/0/weights", of_mesh);
        let (world, imported) = world_of(&file);
        assert_eq!(world.get(named(&world, "body")), Some(&MorphWeights(vec![weight])));
        assert_eq!(imported.omissions.len(), omissions, "{:?}", imported.omissions);
    }
}

#[test]
fn an_animation_past_the_budget_is_refused_before_it_is_read() {
    let mut endless = moving(json!([{}]), &[0]);
    for (accessor, shape) in ["SCALAR", "VEC3"].into_iter().enumerate() {
        endless["accessors"][accessor] =
            json!({ "componentType": 5126, "type": shape, "count": 1_u64 << 31 });
    }
    // Few keys, but a leaf on each node of a chain: paths of 2,500 names on average.
    let link = |at: usize| [json!({ "children": [2 * at + 2, 2 * at + 1] }), json!({})];
    let comb: Vec<_> = (0..5000).flat_map(link).chain([json!({})]).collect();
    let deep = moving(comb.into(), &Vec::from_iter((1..10_000).step_by(2)));
    for (file, limit, what) in
        [(endless, 1 << 32, "its numbers go over"), (deep, 1 << 25, "its names go over")]
    {
        let options = within(limit);
        let file = Gltf::from_slice_with(file.to_string().as_bytes(), &options).unwrap();
        assert!(matches!(file.clips(&Import::default()), Err(GltfError::TooLarge { .. })));
        let error = load_with(Ok(file), &Import::default()).unwrap_err().to_string();
        assert!(error.contains(what), "{error}");
    }
}
