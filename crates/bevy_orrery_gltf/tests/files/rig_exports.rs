//! An export moves and deforms as the world does.

use bevy_orrery_animation::{
    Alias, Clip, ClipPlayer, Interpolation, PlayedBy, Repeat, Track, Values, animate,
};
use bevy_orrery_gltf::GltfSource;
use bevy_orrery_scene::deform::{DeformedBy, MorphWeights, Skin};
use bevy_orrery_scene::prelude::*;
use bevy_orrery_scene::switch::{Lod, Switch};
use bevy_orrery_scene::{Attribute, VertexData};
use bevy_orrery_transform::prelude::*;
use fastrand::Rng;

use crate::edits::{names, targets};
use crate::rigs::{moving, seek};
use crate::*;

/// Has each player show this moment of all its clips with this name.
fn show(world: &mut World, name: &str, time: f32) {
    for mut player in world.query::<&mut ClipPlayer>().iter_mut(world) {
        player.stop();
        let clips = player.clips().to_vec();
        for (layer, clip) in (0..).zip(clips.iter().filter(|clip| clip.name() == name)) {
            player.layer(layer).play(clip).unwrap().set_repeat(Repeat::Once).seek(time).unwrap();
        }
    }
    animate(world, 0.0);
}

/// The deformed vertices of each mesh.
fn meshes(world: &World) -> Vec<Vec<Vec3>> {
    let paths = world.visit().map(|at| at.unwrap().path);
    let paths = paths.filter(|path| world.get::<Shape>(path.node()).is_some());
    paths.map(|path| world.deformed_vertices(path).unwrap().positions).collect()
}

#[track_caller]
fn assert_alike(world: &World, other: &World, case: &str) {
    let mut found = meshes(other);
    for mesh in meshes(world) {
        let is_it = |it: &Vec<Vec3>| it.iter().zip(&mesh).all(|(a, b)| a.abs_diff_eq(*b, 1e-3));
        let at = found.iter().position(is_it);
        found.swap_remove(at.unwrap_or_else(|| panic!("{case}: no {mesh:?} in {found:?}")));
    }
    assert_eq!(found.len(), 0, "{case}");
}

/// Exports `world`, and holds the result against it at rest and while `clip` plays.
#[track_caller]
fn round_trip(world: &mut World, name: &str, clip: &str) -> (Value, Vec<String>) {
    let export = Export::of_scene(world).unwrap();
    let out = kept(&export, name);
    let (mut again, imported) = world_of(&out);
    assert_eq!(imported.omissions, [], "{name}");
    for (clip, time) in [("none", 0.0), (clip, 0.0), (clip, 0.3), (clip, 0.7), (clip, 5.0)] {
        show(world, clip, time);
        show(&mut again, clip, time);
        assert_alike(world, &again, &format!("{name}, {clip} at {time} s"));
    }
    (out, texts(export.losses()))
}

/// A chain of six bones, and a mesh with two morph targets whose weights are not as glTF wants them.
fn spawn_arm(world: &mut World, clips: &[Clip]) -> Entity {
    let top =
        world.spawn((Name::new("arm"), Transform::IDENTITY, ClipPlayer::new(clips.to_vec()))).id();
    let mut joints = Vec::new();
    for bone in 0..6 {
        let parent = Parent(*joints.last().unwrap_or(&top));
        let own = (Name::new(format!("bone {bone}")), Transform::from_xyz(0.0, 1.0, 0.0), parent);
        joints.push(world.spawn(own).id());
    }
    let binds = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0].map(|y| Affine3A::from_translation(Vec3::NEG_Y * y));
    let mut data = VertexData::default().with_influences(&[
        [0, 1, 2, 3, 4, 5].map(|joint| (joint, 2.0)),
        [(1, 0.25), (1, 0.25), (4, 0.48), (2, 0.0), (0, 0.0), (0, 0.0)],
        [(5, 1.0); 6],
    ]);
    data.morph_targets = ([[0.0, 0.0, 1.0], [2.0, 0.0, 0.0]].into_iter())
        .map(|offset| [("POSITION".into(), Attribute::new(&[offset; 3]))].into())
        .collect();
    let mesh = Mesh::new(Vec3::AXES.into(), vec![[0, 1, 2]]).unwrap().with_vertex_data(data);
    let deformers = (Skin::new(joints, binds).unwrap(), MorphWeights(vec![0.5]));
    world.spawn((Name::new("sleeve"), Shape::Mesh(mesh.unwrap()), deformers, Parent(top)));
    top
}

fn wave() -> Clip {
    let (turn, cubic) = (Quat::from_rotation_z(1.0), Interpolation::CubicSpline);
    let tangent = Quat::from_xyzw(0.5, 0.0, 0.25, 0.0);
    let turns =
        Values::Rotation(vec![tangent, Quat::IDENTITY, tangent, tangent, turn * 2.0, tangent]);
    let jump = Values::Translation(vec![Vec3::Y, Vec3::X, Vec3::Z, Vec3::ONE]);
    let tracks = [
        Track::new("bone 0", [0.0, 1.0], Values::Rotation(vec![turn * 3.0, Quat::IDENTITY])),
        Track::new("bone 0/bone 1", [0.25, 1.0], turns).with_interpolation(cubic),
        Track::new("bone 0/bone 1", [0.0, 0.5, 0.5, 1.0], jump),
        Track::new("", [0.5], Values::Scale(vec![Vec3::X, Vec3::splat(2.0), Vec3::Y]))
            .with_interpolation(cubic),
        Track::new("sleeve", [-2.0, -1.0, 0.5], Values::Weights(vec![9.0, 1.0, -1.0]))
            .with_interpolation(Interpolation::Step),
    ];
    Clip::new("wave", tracks).unwrap()
}

#[test]
fn a_rig_that_was_built_in_code_goes_out_whole_and_its_keys_are_stored_once() {
    let (mut world, clips) = (World::new(), [wave()]);
    spawn_arm(&mut world, &clips);
    let (one, losses) = round_trip(&mut world, "code rig", "wave");
    assert_eq!((losses, &by_name(&one, "nodes", "sleeve")["weights"]), (vec![], &json!([0.5, 0])));

    let arm = named(&world, "arm");
    let shared = world.share(arm).unwrap();
    world.spawn_batch(
        [1.0, 2.0, 3.0].map(|x| (Use::new(&shared), Transform::from_xyz(x, 0.0, 0.0))),
    );
    let (three, _) = round_trip(&mut world, "code rigs", "wave");
    let counts = |out| ["skins", "animations", "accessors"].map(|it| list(out, it).len());
    assert_eq!(counts(&three), [3, 3, counts(&one)[2]]);
}

#[test]
fn a_joint_that_is_gone_or_listed_twice_gets_a_node_and_the_mesh_stays_as_it_is() {
    let mut world = World::new();
    spawn_arm(&mut world, &[wave()]);
    let (sleeve, last) = (named(&world, "sleeve"), named(&world, "bone 5"));
    let skin = world.get::<Skin>(sleeve).unwrap();
    let joints = [0, 0, 2, 3, 4, 5].map(|slot| skin.joints()[slot]);
    let skin = Skin::new(joints.into(), skin.inverse_binds().clone()).unwrap();
    world.entity_mut(sleeve).insert((skin, Transform::from_xyz(4.0, 0.0, 0.0)));
    world.despawn(last);
    let (_, losses) = round_trip(&mut world, "code joints", "wave");
    assert!(matches!(&losses[..], [only] if only.starts_with("the Skin of arm/sleeve: some of")));

    world.entity_mut(named(&world, "bone 2")).insert(Transform::from_xyz(1.0, 2.0, 3.0));
    show(&mut world, "none", 0.0);
    let alone = kept(&Export::of_subtree(&world, sleeve).unwrap(), "code mesh alone");
    assert_alike(&world, &world_of(&alone).0, "the mesh alone");
}

#[test]
fn what_gltf_cannot_hold_of_a_rig_is_listed_or_refused() {
    let moves = || Values::Translation(vec![Vec3::X, Vec3::Y]);
    let tracks =
        [Track::new("bone 0", [-1.0, 1.0], moves()), Track::new("tail", [0.0, 1.0], moves())];
    let clip = Clip::new("wag", tracks).unwrap().with_events([(0.5, "thump")]).unwrap();
    let mut world = World::new();
    let arm = spawn_arm(&mut world, &[clip, Clip::new("wait", []).unwrap()]);
    let sleeve = named(&world, "sleeve");
    world.entity_mut(sleeve).insert(Skin::new(vec![arm], [Affine3A::IDENTITY]).unwrap());
    let export = Export::of_scene(&world).unwrap();
    assert_eq!(list(&kept(&export, "code losses"), "skins").len(), 0);
    assert_eq!(
        texts(export.losses()),
        [
            "the Skin of arm/sleeve: a vertex follows a joint that it lacks, so the mesh is rigid",
            r#"the clip "wag": 1 of its 2 tracks have no target"#,
            r#"the clip "wag": glTF has no events"#,
            r#"the clip "wag": glTF has no keys before 0 s, so the last of them is put there"#,
            r#"the clip "wait": it has no tracks, and is left out"#,
        ]
    );
    world.entity_mut(sleeve).insert(MorphWeights(vec![f32::NAN]));
    let error = Export::of_scene(&world).unwrap_err().to_string();
    assert_eq!(error, "arm/sleeve cannot be exported: one of its morph weights is not finite");
}

#[test]
fn playing_leaves_no_trace_in_an_export_unless_the_pose_is_baked() {
    let (mut world, imported) = world_of(&stage());
    let (player, knee) = (imported.player.unwrap(), named(&world, "knee"));
    let exports = |world: &World| {
        let (whole, part) = (Export::of_scene(world).unwrap(), Export::of_subtree(world, player));
        (whole.to_gltf(), part.unwrap().to_gltf(), whole.losses().len())
    };
    world.get_mut::<Transform>(knee).unwrap().translation.x = 3.0;
    let before = exports(&world);
    seek(&mut world, player, 0, 0.75);
    assert_eq!((exports(&world), before.2), (before, 0));

    for &root in &imported.roots {
        world.entity_mut(root).bake_pose().unwrap();
    }
    let out = kept(&Export::of_scene(&world).unwrap(), "still");
    assert_alike(&world, &world_of(&out).0, "a still");
    assert_eq!(out["animations"], stage()["animations"]);
}

#[test]
fn a_clone_that_is_made_in_mid_play_goes_out_at_rest_too() {
    let outs = [false, true].map(|plays| {
        let mut world = World::new();
        let arm = spawn_arm(&mut world, &[wave()]);
        plays.then(|| seek(&mut world, arm, 0, 0.75));
        let clone =
            world.entity_mut(arm).clone_and_spawn_with_opt_out(|it| _ = it.linked_cloning(true));
        Export::of_subtree(&world, clone).unwrap().to_gltf()
    });
    assert_eq!(outs[0], outs[1]);
}

#[test]
fn the_children_that_a_switch_or_a_level_of_detail_leaves_out_are_hidden() {
    let (mut world, _) = world_of(&stage());
    let [set, body] = ["set", "body"].map(|name| named(&world, name));
    world.entity_mut(set).insert(Switch::Child(1));
    world.entity_mut(body).insert(Lod::by_distance([5.0]).unwrap());
    let (out, losses) = round_trip(&mut world, "switched", "walk");
    assert!(
        matches!(&losses[..], [lod, switch] if lod.starts_with("Lod") && switch.starts_with("Switch"))
    );
    let is_hidden = |node: &&Value| node["extensions"]["KHR_node_visibility"]["visible"] == false;
    let hidden = list(&out, "nodes").iter().filter(is_hidden).map(|node| node["name"].as_str());
    assert!(hidden.eq([Some("crate"), Some("eye"), None]));
}

#[test]
fn the_clips_of_an_imported_player_are_what_goes_out() {
    let (mut world, imported) = world_of(&stage());
    let [rig, node] = [imported.player.unwrap(), named(&world, "crate")];
    let walk =
        world.get::<ClipPlayer>(rig).unwrap().clips()[0].with_events([(0.5, "step")]).unwrap();
    let grow = Track::new("crate", [0.0, 1.0], Values::Scale(vec![Vec3::ONE, Vec3::splat(3.0)]));
    let blink = Track::new("body", [0.0, 1.0], Values::Weights(vec![1.0, 0.0]));
    world.entity_mut(node).insert(Parent(rig));
    world
        .entity_mut(rig)
        .insert(ClipPlayer::new([walk, Clip::new("grow", [grow, blink]).unwrap()]));
    let (out, losses) = round_trip(&mut world, "new clip", "grow");
    assert_eq!(out["animations"][0], stage()["animations"][0]);
    assert_eq!(losses, [r#"the clip "walk": glTF has no events"#]);
    assert_eq!(
        (list(&out, "animations").len(), targets(&out, &out["animations"][1])),
        (2, texts(&["crate", "body"]))
    );
    assert_eq!(by_name(&out, "nodes", "crate").get("matrix"), None);
}

#[test]
fn an_animation_that_is_handed_to_another_root_of_its_file_goes_out_once() {
    let mut file = moving(json!([{ "name": "door" }, { "name": "fan" }]), &[0, 1]);
    let both = file["animations"][0].take();
    let only = |at: usize| with(both.clone(), "/channels", json!([both["channels"][at]]));
    file["animations"] = json!([only(0), only(1)]);
    let (mut world, imported) = world_of(&file);
    let clips = world.get::<ClipPlayer>(imported.player.unwrap()).unwrap().clips().to_vec();
    for (&root, clip) in imported.roots.iter().zip(clips) {
        world.entity_mut(root).remove::<PlayedBy>().insert(ClipPlayer::new([clip]));
    }
    assert_eq!(exported(&world)["animations"], file["animations"]);
}

#[test]
fn a_file_s_morph_animation_goes_to_the_meshes_that_its_node_deforms_and_to_no_others() {
    let beard = |targets| {
        let data = (0..targets)
            .fold(VertexData::default(), |data, _| data.with_morph_target(&[Vec3::Y; 3]));
        let mesh = Mesh::new(Vec3::AXES.into(), vec![[0, 1, 2]]).unwrap();
        (Name::new("beard"), Shape::Mesh(mesh.with_vertex_data(data).unwrap()))
    };
    let (mut world, _) = world_of(&stage());
    let body = named(&world, "body");
    world.entity_mut(body).remove::<Skin>();
    let added = world.spawn((beard(1), DeformedBy(body), Parent(body))).id();
    assert_eq!(round_trip(&mut world, "beard", "walk").1, [""; 0]);

    let other = world.spawn((Transform::IDENTITY, MorphWeights(vec![0.75]))).id();
    let part = world.get::<Children>(body).unwrap()[0];
    world.entity_mut(part).insert(DeformedBy(other));
    assert_eq!(round_trip(&mut world, "lent part", "walk").1, [""; 0]);

    world.entity_mut(added).insert(beard(2));
    assert_eq!(
        texts(Export::of_scene(&world).unwrap().losses()),
        ["animations[0]: it leaves out a mesh with another number of morph targets"]
    );
}

#[test]
fn an_inherit_below_an_animated_node_and_an_alias_of_the_user_s_are_listed() {
    let (mut world, _) = world_of(&stage());
    let level = Inherit { rotation: false, ..Inherit::ALL };
    let places = |world: &World| {
        Vec::from_iter(Export::of_scene(world).unwrap().losses().iter().map(|it| it.place.clone()))
    };
    world.entity_mut(named(&world, "crate")).insert(level);
    assert_eq!(places(&world), [""; 0]);
    let (knee, alias) = (named(&world, "knee"), Alias("foot".into()));
    let shin = world.spawn((Transform::IDENTITY, Parent(knee), alias)).id();
    world.spawn((Transform::IDENTITY, Parent(shin), level));
    assert_eq!(places(&world), ["Alias", "Inherit"]);
}

#[test]
fn clips_that_differ_only_by_their_events_share_their_accessors() {
    let wave = wave();
    let [one, two] = [1, 2].map(|count| {
        let mut world = World::new();
        let clips = (0..count).map(|_| wave.with_events([(0.5, "swish")]).unwrap());
        spawn_arm(&mut world, &Vec::from_iter(clips));
        ["animations", "accessors"].map(|it| list(&exported(&world), it).len())
    });
    assert_eq!(two, [2, one[1]]);
}

#[test]
fn an_imported_skin_that_is_bound_anew_keeps_its_name_and_one_that_is_removed_is_gone() {
    let (mut world, _) = world_of(&stage());
    let [body, hip, knee] = ["body", "hip", "knee"].map(|name| named(&world, name));
    let binds = world.get::<Skin>(body).unwrap().inverse_binds().clone();
    world.entity_mut(body).insert(Skin::new(vec![knee, hip], binds).unwrap());
    let (out, _) = round_trip(&mut world, "bound anew", "walk");
    assert_eq!(names(&out, &by_name(&out, "skins", "bones")["joints"]), ["knee", "hip"]);
    world.entity_mut(body).remove::<Skin>();
    assert_eq!(list(&round_trip(&mut world, "unskinned", "walk").0, "skins").len(), 0);
}

#[test]
fn after_any_edits_of_rigs_an_export_plays_as_the_world_does() {
    let effort = std::env::var("ORRERY_EFFORT").map_or(1, |effort| effort.parse().unwrap());
    let file = Gltf::from_slice(stage().to_string().as_bytes()).unwrap();
    for seed in 0..100 * effort {
        let (mut world, mut rng) = (World::new(), Rng::with_seed(seed));
        let mut holders = Vec::new();
        for step in 0..rng.u8(2..12) {
            let number = f32::from(rng.u8(1..9)) / 4.0;
            let pose =
                Transform::from_xyz(number, 1.0, 0.0).with_rotation(Quat::from_rotation_z(number));
            let holder = rng.choice(&holders).copied();
            let below: Vec<_> =
                holder.into_iter().flat_map(|it| world.depth_first(it).unwrap()).collect();
            let is_deformed = |it: &&Entity| {
                world.entity(**it).contains::<MorphWeights>()
                    || world.entity(**it).contains::<DeformedBy>()
            };
            let mesh = rng.choice(Vec::from_iter(below.iter().filter(is_deformed))).copied();
            let [one, other] = [(); 2].map(|()| rng.choice(&below).copied());
            match (rng.u8(..9), holder, mesh, one.zip(other)) {
                (0, Some(holder), ..) => {
                    let mut holder = world.entity_mut(holder);
                    holders.push(
                        holder.clone_and_spawn_with_opt_out(|it| _ = it.linked_cloning(true)),
                    );
                }
                (1, .., Some(mesh), _) => {
                    _ = world.entity_mut(mesh).insert(MorphWeights(vec![number]))
                }
                (2, .., Some(mesh), _) => _ = world.entity_mut(mesh).remove::<Skin>(),
                (3, .., Some(mesh), _) => _ = world.entity_mut(mesh).remove::<DeformedBy>(),
                (4, .., Some(mesh), Some((one, other))) => {
                    let skin = Skin::new(vec![one, other], [pose.compute_affine(); 2]);
                    world.entity_mut(mesh).insert(skin.unwrap());
                }
                (5, .., Some((node, _))) => {
                    show(&mut world, "none", 0.0);
                    world
                        .entity_mut(node)
                        .insert((pose, RestPose { transform: pose, shear: Shear::NONE }));
                }
                (6, ..) if step > 0 => show(&mut world, "walk", number / 2.0),
                _ => {
                    holders.push(world.spawn(pose).id());
                    file.spawn(&mut world, &Import::default().under(holders[holders.len() - 1]))
                        .unwrap();
                }
            }
        }
        round_trip(&mut world, &format!("random rig {seed}"), "walk");
    }
}

/// As it is once a scene has been stored and loaded.
fn without_source(mut world: World) -> World {
    let all: Vec<_> = world.query_filtered::<Entity, With<GltfSource>>().iter(&world).collect();
    all.into_iter().for_each(|entity| _ = world.entity_mut(entity).remove::<GltfSource>());
    world
}

#[test]
fn an_import_that_has_lost_its_source_still_plays_as_it_did() {
    let (out, _) = round_trip(&mut without_source(world_of(&stage()).0), "no source", "walk");
    assert_eq!((list(&out, "skins").len(), list(&out["animations"][0], "channels").len()), (1, 4));
}

#[test]
#[ignore = "needs the sample files in ../shared"]
fn the_animated_samples_are_written_anew_from_their_components() {
    for (model, clip) in [
        ("gltf/Fox/Fox.glb", "Run"),
        ("gltf/RiggedSimple/RiggedSimple.gltf", ""),
        ("gltf-rich/FoxMeshopt/FoxMeshopt.glb", "Walk"),
        ("gltf-rich/MorphStressTest/MorphStressTest.glb", "TheWave"),
        ("gltf-rich/SparseMorph/SparseMorph.gltf", "first only"),
    ] {
        let path = format!("{}/../../../shared/{model}", env!("CARGO_MANIFEST_DIR"));
        let (mut world, _) = load_with(Gltf::open(path), &Import::default()).unwrap();
        assert!(
            world
                .query::<&ClipPlayer>()
                .single(&world)
                .unwrap()
                .clips()
                .iter()
                .any(|it| it.name() == clip)
        );
        round_trip(&mut without_source(world), &model.replace('/', " "), clip);
    }
}
