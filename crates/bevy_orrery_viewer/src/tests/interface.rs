use eframe::egui::{self, Event, Key, Modifiers, PointerButton, vec2};
use egui_kittest::kittest::Queryable;

use super::user::User;
use super::*;

#[test]
#[ignore = "needs a graphics adapter"]
fn a_node_is_picked_dragged_reparented_saved_and_reopened() {
    let (mut user, folder) = (User::of(yard()), tempfile::tempdir().unwrap());
    let start = snapshot(user.document());
    assert!(user.reads("4 nodes, 3 drawn"));
    user.click(user.spot_of("crate"));
    assert!(user.reads("cart / crate"));

    let (from, by) = (user.spot_of("crate"), vec2(-40.0, -60.0));
    user.drag(from, from + by);
    assert!(user.spot_of("crate").distance(from + by) < 6.0);
    let moved = pose(user.document(), "crate");
    user.drag(user.row("crate"), user.row("ball"));
    assert!(user.reads("ball / crate"));
    assert!(pose(user.document(), "crate").abs_diff_eq(moved, 1e-5));

    user.key(Modifiers::COMMAND, Key::Z);
    assert!(user.reads("cart / crate"));
    user.press("Undo");
    assert_eq!(snapshot(user.document()), start);
    user.press("Redo");
    user.key(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);

    let path = folder.path().join("yard.glb");
    user.press("Save…");
    user.enter("File", path.to_str().unwrap());
    assert!(user.reads("Saved"));
    user.key(Modifiers::COMMAND, Key::O);
    user.enter("File", path.to_str().unwrap());
    assert_eq!(user.document().source.as_ref().unwrap().path, path);
    user.click(user.spot(moved.translation.into()));
    assert!(user.reads("ball / "));
    let shape = user.document().selection().unwrap();
    let reopened = user.document().world.occurrence_transform(shape).unwrap();
    assert!(reopened.affine().abs_diff_eq(moved, 1e-4));
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_tree_hides_searches_detaches_and_explains_a_refusal() {
    let mut user = User::of(yard());
    user.drag(user.row("cart"), user.row("crate"));
    assert!(user.reads(r#""cart" cannot go under "crate""#));
    user.drag(user.row("flag"), user.0.get_by_label("Scene").rect().center());
    assert!(user.document().world.get::<Parent>(find(user.document(), "flag").node()).is_none());
    user.press("Show cart");
    assert!(user.reads("1 drawn"));
    user.press("Close cart");
    assert!(!user.reads("crate"));
    user.enter("Search", "RAT");
    assert!(user.reads("crate") && !user.reads("ball"));
    assert!(
        User::of(Document::new(crate::solar::system().unwrap()).unwrap()).reads("cluster 1 (use)")
    );
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_large_tree_makes_widgets_of_the_rows_on_screen_alone() {
    let mut world = World::new();
    let top = world.spawn(named("top", 0.0, 0.0, 0.0)).id();
    world.spawn_batch(
        (0..100_000).map(|n| (Name::new(format!("n{n}")), Transform::IDENTITY, Parent(top))),
    );
    world.spawn((named("last", 0.0, 0.0, 0.0), Shape::Sphere { radius: 1.0 }, Parent(top)));
    let mut user = User::of(Document::new(world).unwrap());
    assert!(user.0.query_all_by_label_contains("Show ").count() < 40 && !user.reads("n99999"));
    user.click(user.spot_of("last"));
    assert!(user.reads("n99999"));
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_inspector_and_the_trackball_edit_the_pose() {
    let mut user = User::of(yard());
    user.click(user.row("crate"));
    user.enter("World position x", "5");
    let local = |user: &User| {
        *user.document().world.get::<Transform>(find(user.document(), "crate").node()).unwrap()
    };
    assert_eq!(local(&user).translation.x, 1.5);
    user.enter("Local rotation z", "0");
    user.enter("World scale y", "3");
    assert!(local(&user).scale.abs_diff_eq(Vec3::new(1.0, 3.0, 1.0), 1e-5));
    user.enter("World rotation z", "90");
    assert!(pose(user.document(), "crate").x_axis.abs_diff_eq(Vec3::Y.to_vec3a() * 2.0, 1e-5));

    user.click(user.row("ball"));
    let (rest, at) = (pose(user.document(), "ball"), user.spot_of("ball"));
    user.drag_with(PointerButton::Primary, Modifiers::SHIFT, at, at + vec2(60.0, 0.0));
    let (turned, eye) = (pose(user.document(), "ball"), user.view().transform());
    assert!(turned.transform_vector3(eye.back()).dot(eye.right()) > 0.3);
    assert_eq!(turned.translation, rest.translation);
    user.press("Reset to the rest pose");
    assert_eq!(pose(user.document(), "ball"), rest);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_camera_orbits_pans_dollies_flies_frames_and_switches() {
    let mut document = yard();
    let door = document.world.spawn((named("door", 0.0, 0.0, 9.0), Camera::orthographic(8.0))).id();
    let mut user = User::of(Document::new(document.world).unwrap());
    let (pivot, stage) =
        (user.document().index().bounds().unwrap().center(), user.0.state().stage.rect);
    let (empty, by) = (stage.min + vec2(20.0, 20.0), vec2(50.0, 30.0));
    let distance = |user: &User| user.view().transform().translation.distance(pivot);
    let (before, far) = (user.view().transform(), distance(&user));

    user.drag(empty, empty + by);
    assert!(user.view().transform().rotation.angle_between(before.rotation) > 0.2);
    assert!((distance(&user) - far).abs() < 1e-3);
    let (unit, phase) = (egui::MouseWheelUnit::Point, egui::TouchPhase::Move);
    user.0.event(Event::MouseWheel {
        unit,
        phase,
        source: egui::MouseWheelSource::Wheel,
        delta: vec2(0.0, 90.0),
        modifiers: Modifiers::NONE,
    });
    user.0.run_steps(12);
    assert!(distance(&user) < far * 0.8);
    user.drag_with(PointerButton::Middle, Modifiers::NONE, empty, empty + by);
    assert!(user.spot(pivot).distance(stage.center() + by) < 1.0);

    let before = user.view().transform();
    user.drag_with(PointerButton::Secondary, Modifiers::NONE, empty, empty + by);
    assert!(user.view().transform().forward().dot(before.right()) > 0.05);
    user.0.key_down(Key::W);
    user.settle();
    user.0.key_up(Key::W);
    let after = user.view().transform();
    assert!(
        (after.translation - before.translation).normalize().abs_diff_eq(after.forward(), 1e-3)
    );

    user.click(user.row("ball"));
    user.key(Modifiers::NONE, Key::F);
    assert!(user.spot_of("ball").distance(stage.center()) < 1.0);
    user.key(Modifiers::NONE, Key::C);
    assert_eq!(user.view().lens(), user.document().world.get::<Camera>(door).unwrap().lens);
    user.key(Modifiers::NONE, Key::C);
    assert!(user.0.state().eye.through().is_none() && !user.document().history.can_undo());
}

#[test]
#[ignore = "needs a graphics adapter"]
fn edits_and_the_opened_file_are_never_lost_unasked() {
    let folder = tempfile::tempdir().unwrap();
    let [path, bad] = ["two scenes.gltf", "bad.glb"].map(|name| folder.path().join(name));
    let text = r#"{"asset": {"version": "2.0"}, "nodes": [{"name": "pole"}], "scenes": [{"nodes": [0]}, {}], "images": [{"uri": "gone.png"}]}"#;
    std::fs::write(&path, text).unwrap();
    std::fs::write(&bad, "glTF").unwrap();
    let mut user = User::of(yard());
    user.drop_file(&path);
    user.press("Show pole");

    user.press("Save…");
    assert!(user.reads("A save does not keep") && user.reads("images[0]"));
    user.enter("File", path.to_str().unwrap());
    assert!(user.reads("Replace the file that you opened?"));
    user.key(Modifiers::NONE, Key::Escape);
    assert_eq!(std::fs::read_to_string(&path).unwrap(), text);

    user.drop_file(&bad);
    user.press("Discard them");
    assert!(user.reads("bad.glb\": "));
    user.press("Cancel");
    assert!(user.document().history.has_unsaved_edits());

    let window = user.0.input_mut().viewports.entry(egui::ViewportId::ROOT).or_default();
    window.events.push(egui::ViewportEvent::Close);
    user.0.step();
    let commands =
        |user: &User| user.0.output().viewport_output[&egui::ViewportId::ROOT].commands.clone();
    assert!(commands(&user).contains(&egui::ViewportCommand::CancelClose));
    user.settle();
    user.press("Save them…");
    user.press("Save");
    assert!(folder.path().join("two scenes-edited.glb").exists());
    assert!(commands(&user).contains(&egui::ViewportCommand::Close));
}
