use std::path::{Path, PathBuf};

use eframe::egui::{Key, Modifiers, Role, vec2};
use egui_kittest::kittest::Queryable;
use serde_json::{Value, json};

use super::shot::png;
use super::user::{STEP, User};
use super::*;
use crate::document::turn;
use crate::loading::Progress;

/// A textured flag with one morph target, on a skin of two joints. In "Slide" the tip goes from
/// x = 0 to 4 in four seconds, and in "Hold" it stays at x = -2.
fn write_flag(folder: &Path) -> PathBuf {
    let arrays: [(&str, usize, &[f32]); 8] = [
        ("VEC3", 3, &[-1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 2.0, 0.0]),
        ("VEC2", 3, &[0.0, 1.0, 1.0, 1.0, 0.5, 0.0]),
        // The bytes of the joints' numbers: only the last vertex has joint 1.
        ("VEC4", 3, &[0.0, 0.0, f32::from_bits(1)]),
        ("VEC4", 3, &[1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0]),
        ("VEC3", 3, &[-3.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]),
        ("SCALAR", 2, &[0.0, 4.0]),
        ("VEC3", 2, &[0.0, 1.0, 0.0, 4.0, 1.0, 0.0]),
        ("VEC3", 2, &[-2.0, 1.0, 0.0, -2.0, 1.0, 0.0]),
    ];
    let (mut bytes, mut views, mut accessors) = (Vec::new(), Vec::new(), Vec::new());
    for (index, (kind, count, numbers)) in arrays.into_iter().enumerate() {
        views
            .push(json!({"buffer": 0, "byteOffset": bytes.len(), "byteLength": numbers.len() * 4}));
        let number = if index == 2 { 5121 } else { 5126 };
        accessors.push(
            json!({"bufferView": index, "type": kind, "count": count, "componentType": number}),
        );
        bytes.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
    }
    let clip = |name, output| {
        let channel = json!({"sampler": 0, "target": {"node": 2, "path": "translation"}});
        json!({"name": name, "samplers": [{"input": 5, "output": output}], "channels": [channel]})
    };
    let attributes = json!({"POSITION": 0, "TEXCOORD_0": 1, "JOINTS_0": 2, "WEIGHTS_0": 3});
    let file = json!({
        "asset": {"version": "2.0", "copyright": "ours"},
        "scene": 0,
        "scenes": [{"nodes": [0, 1]}],
        "nodes": [
            {"name": "flag", "mesh": 0, "skin": 0},
            {"name": "foot", "children": [2], "extras": {"mass": 3}},
            {"name": "tip", "translation": [0, 1, 0]},
        ],
        "skins": [{"joints": [1, 2]}],
        "meshes": [{
            "primitives": [{"attributes": attributes, "material": 0, "targets": [{"POSITION": 4}]}],
            "extras": {"targetNames": ["Billow"]},
        }],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}],
        "images": [{"uri": "flag.png"}],
        "animations": [clip("Slide", 6), clip("Hold", 7)],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"uri": "flag.bin", "byteLength": bytes.len()}],
    });
    std::fs::write(folder.join("flag.bin"), bytes).unwrap();
    std::fs::write(folder.join("flag.png"), png(1, &[[200, 0, 0, 255]])).unwrap();
    std::fs::write(folder.join("flag.gltf"), file.to_string()).unwrap();
    folder.join("flag.gltf")
}

fn open(path: &Path) -> Document {
    Document::open(path, &Progress::default()).unwrap()
}

fn tip(user: &User) -> f32 {
    pose(user.document(), "tip").translation.x
}

/// How far the tip goes in a second.
fn pace(user: &mut User) -> f32 {
    let before = tip(user);
    user.0.step();
    ((tip(user) - before) / STEP * 100.0).round() / 100.0
}

fn choose(user: &mut User, clip: &str) {
    user.press("Clip");
    user.press(clip);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_clip_plays_pauses_and_takes_a_speed() {
    let (mut user, folder) = (User::of(yard()), tempfile::tempdir().unwrap());
    user.drop_file(&write_flag(folder.path()));
    assert_eq!(pace(&mut user), 1.0);
    user.press("Pause");
    assert_eq!(pace(&mut user), 0.0);
    user.enter("Speed", "-0.5");
    user.key(Modifiers::NONE, Key::Space);
    assert_eq!(pace(&mut user), -0.5);

    user.press("Loop");
    user.enter("Speed", "30");
    user.settle();
    assert!(tip(&user) == 4.0 && user.reads("Play"));
    user.enter("Speed", "1");
    user.press("Play");
    assert!(tip(&user) < 1.0 && pace(&mut user) == 1.0);
    assert!(!user.document().history.can_undo());
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_timeline_scrubs_and_fades_and_returns_to_the_file_s_pose() {
    let folder = tempfile::tempdir().unwrap();
    let mut user = User::of(open(&write_flag(folder.path())));
    let rail = user.0.get_by_role_and_label(Role::Slider, "Time").rect();
    user.drag(rail.left_center(), rail.center());
    assert!((tip(&user) - 2.0).abs() < 0.01 && pace(&mut user) == 0.0);
    // The vertex at the tip has gone with it.
    assert!((user.document().index().bounds().unwrap().max.x - 2.0).abs() < 0.05);
    user.drag(rail.center(), rail.right_center() + vec2(30.0, 0.0));
    assert_eq!(tip(&user), 4.0);
    user.enter("Time", "1");
    assert_eq!(tip(&user), 1.0);

    user.enter("Fade", "1");
    choose(&mut user, "Hold");
    assert!((-1.5..1.0).contains(&tip(&user)), "{}", tip(&user));
    user.0.run_steps(20);
    assert_eq!(tip(&user), -2.0);
    choose(&mut user, "No clip");
    assert_eq!(tip(&user), 0.0);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_joint_is_picked_and_posed_and_a_slider_morphs() {
    let folder = tempfile::tempdir().unwrap();
    let mut user = User::of(open(&write_flag(folder.path())));
    user.click(user.spot_of("tip"));
    assert!(user.reads("It has a skin"));
    user.enter("Billow", "0.5");
    let bounds = |user: &User| user.document().world.exact_bounds(None).unwrap().unwrap();
    assert_eq!(bounds(&user).min.x, -2.5);
    user.press("Undo");
    assert_eq!(bounds(&user).min.x, -1.0);

    user.press("Skeleton");
    user.enter("Time", "0.5");
    let at = user.spot_of("tip");
    user.click(at);
    assert!(user.reads("foot / tip"));
    user.drag(at, at - vec2(0.0, 40.0));
    assert!(user.spot_of("tip").distance(at - vec2(0.0, 40.0)) < 1.0 && bounds(&user).max.y > 3.1);
    user.press("Undo");
    assert_eq!(tip(&user), 0.5);
}

fn json_of(document: &mut Document) -> Value {
    serde_json::from_str(&document.export().unwrap().to_gltf()).unwrap()
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_save_in_mid_play_loses_nothing_and_warns_of_nothing() {
    let (mut user, folder) = (User::of(yard()), tempfile::tempdir().unwrap());
    let (path, saved) = (write_flag(folder.path()), folder.path().join("saved.gltf"));
    user.drop_file(&path);
    user.click(user.row("tip"));
    user.enter("Local scale y", "2");
    user.press("Play");
    user.press("Save…");
    assert!(!user.reads("does not keep"));
    user.enter("File", saved.to_str().unwrap());
    assert!(user.reads("Saved") && tip(&user) > 0.5 && pace(&mut user) == 1.0);

    let read = |path| serde_json::from_slice::<Value>(&std::fs::read(path).unwrap()).unwrap();
    let (mut before, after) = (read(&path), read(&saved));
    before["nodes"][2]["scale"] = json!([1, 2, 1]);
    for part in ["scenes", "nodes", "skins", "meshes", "materials", "textures", "animations"] {
        assert_eq!(after[part], before[part], "{part}");
    }
    // The bytes of the vertices, the keys and the image are those of a file that never played.
    let untouched = json_of(&mut open(&path));
    for part in ["asset", "accessors", "bufferViews", "buffers", "images"] {
        assert_eq!(after[part], untouched[part], "{part}");
    }
}

#[test]
fn an_edit_made_while_a_clip_is_shown_is_undone_without_a_trace_of_the_clip() {
    let folder = tempfile::tempdir().unwrap();
    let mut document = open(&write_flag(folder.path()));
    let (start, tip) = (json_of(&mut document), find(&document, "tip"));
    document.seek(0, 3.0).unwrap();
    document.update(0.0);
    document.edit(tip.node(), |world| world.translate_occurrence(&tip, Vec3::Z)).unwrap();
    document.update(1.0);
    assert_eq!(json_of(&mut document)["nodes"][2]["translation"], json!([3, 1, 1]));
    document.stop().unwrap();
    document.undo().unwrap();
    assert_eq!(Vec3::from(pose(&document, "tip").translation), Vec3::Y);
    assert_eq!(json_of(&mut document), start);
}

#[test]
fn a_clip_still_moves_a_joint_that_was_reparented_and_so_does_the_saved_one() {
    let folder = tempfile::tempdir().unwrap();
    let (mut document, saved) = (open(&write_flag(folder.path())), folder.path().join("saved.glb"));
    let tip_at = |document: &mut Document, time| {
        document.seek(0, time).unwrap();
        document.update(0.0);
        pose(document, "tip").translation.x
    };
    let [flag, tip] = ["flag", "tip"].map(|name| find(&document, name));
    for parent in [Some(&flag), None] {
        document.reparent(&tip, parent).unwrap();
        assert_eq!(tip_at(&mut document, 1.0), 1.0);
        document.save(&saved).unwrap();
        assert_eq!(tip_at(&mut open(&saved), 2.0), 2.0);
        document.undo().unwrap();
        assert_eq!(tip_at(&mut document, 3.0), 3.0);
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_skinned_mesh_without_clips_has_no_timeline_and_is_dragged_by_its_joints() {
    let (mut user, folder) = (User::of(yard()), tempfile::tempdir().unwrap());
    let path = write_flag(folder.path());
    let mut file: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    file.as_object_mut().unwrap().remove("animations");
    std::fs::write(&path, file.to_string()).unwrap();
    user.drop_file(&path);
    user.key(Modifiers::NONE, Key::Space);
    assert!(!user.document().is_playing() && !user.reads("Fade"));

    let at = user.spot(Vec3::new(-0.5, 0.5, 0.0));
    user.click(at);
    user.drag(at, at + vec2(40.0, 0.0));
    let offset = Vec3::from(pose(user.document(), "foot").translation);
    assert!(user.spot(Vec3::new(-0.5, 0.5, 0.0) + offset).distance(at + vec2(40.0, 0.0)) < 1.0);
    let bounds = user.document().bounds(false).unwrap();
    assert!(bounds.max.abs_diff_eq(Vec3::new(1.0, 3.0, 0.0) + offset, 1e-5), "{bounds:?}");
    assert_eq!(pose(user.document(), "flag"), Affine3A::IDENTITY);
    user.press("Save…");
    assert!(!user.reads("does not keep"));
}

#[test]
fn a_turn_or_a_reset_in_mid_clip_leaves_nothing_of_the_clip_or_of_old_edits() {
    let folder = tempfile::tempdir().unwrap();
    let mut document = open(&write_flag(folder.path()));
    let [foot, tip] = ["foot", "tip"].map(|name| find(&document, name));
    let askew = Quat::from_scaled_axis(Vec3::new(0.3, 0.7, 1.1));
    document.edit(foot.node(), |world| turn(world, &foot, Vec3::splat(33.3), askew)).unwrap();
    document.seek(0, 2.7).unwrap();
    document.update(0.0);
    let pivot = pose(&document, "tip").translation.into();
    document.edit(tip.node(), |world| turn(world, &tip, pivot, askew)).unwrap();
    let saved = json_of(&mut document)["nodes"][2].take();
    assert!(saved["translation"] == json!([0, 1, 0]) && saved["rotation"].is_array(), "{saved}");

    // At its start, the clip shows the file's translation in place of the edited one.
    document.edit(tip.node(), |world| world.translate_occurrence(&tip, Vec3::Z)).unwrap();
    document.seek(0, 0.0).unwrap();
    document.update(0.0);
    document.reset(tip.node()).unwrap();
    assert_eq!(json_of(&mut document)["nodes"][2]["translation"], json!([0, 1, 0]));
}

#[test]
fn after_random_edits_and_plays_a_save_is_what_no_clip_shows_and_all_can_be_undone() {
    let folder = tempfile::tempdir().unwrap();
    let (path, saved) = (write_flag(folder.path()), folder.path().join("saved.glb"));
    let (names, mut random) = (["flag", "foot", "tip"], fastrand::Rng::with_seed(16));
    for round in 0..40 {
        let mut document = open(&path);
        let start = json_of(&mut document);
        for _ in 0..20 {
            let [one, other] = [(); 2].map(|()| find(&document, names[random.usize(..3)]));
            let vector = Vec3::new(random.f32(), random.f32(), random.f32());
            let rotation = Quat::from_scaled_axis(vector);
            document.click(Some(one.clone()), random.bool());
            match random.u8(..9) {
                0 => document.seek(random.usize(..2), random.f32() * 4.0),
                1 => document.fade_to(random.usize(..2), 0.3),
                2 => document.stop(),
                3 => document.undo(),
                4 => document.move_selection(|world, it| world.translate_occurrence(it, vector)),
                5 => document.move_selection(|world, it| turn(world, it, vector, rotation)),
                6 => document.reset(one.node()),
                // A cycle is refused.
                kind => document.reparent(&one, (kind == 7).then_some(&other)).or(Ok(())),
            }
            .unwrap();
            document.history.close_step();
            document.update(0.2);
        }
        document.save(&saved).unwrap();
        document.stop().unwrap();
        document.update(0.0);
        let reopened = open(&saved);
        assert_eq!(reopened.clips().len(), 2);
        for name in names {
            let is_kept = pose(&reopened, name).abs_diff_eq(pose(&document, name), 1e-4);
            assert!(is_kept, "{name} in round {round}");
        }
        while document.history.can_undo() {
            document.undo().unwrap();
        }
        assert_eq!(json_of(&mut document), start, "round {round}");
    }
}
