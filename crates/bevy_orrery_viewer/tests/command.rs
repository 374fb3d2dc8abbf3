//! The program, as it is run from a shell.

use std::path::Path;
use std::process::Command;

use bevy_ecs::prelude::*;
use bevy_orrery::animation::{Clip, ClipPlayer, Track, Values};
use bevy_orrery::prelude::*;

const VIEWER: &str = env!("CARGO_BIN_EXE_bevy_orrery_viewer");

fn viewer(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(VIEWER);
    command.current_dir(folder).args(arguments).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    command
}

fn assert_refused(command: &mut Command, words: &str) {
    let output = command.output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(matches!(output.status.code(), Some(1 | 2)), "{message}");
    assert!(message.contains(words) && !message.contains("panicked"), "{message}");
}

#[test]
fn bad_input_gets_a_message_and_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let cycle = r#"{"asset": {"version": "2.0"}, "nodes": [{"children": [0]}]}"#;
    std::fs::write(folder.path().join("cycle.gltf"), cycle).unwrap();
    for (arguments, words) in [
        (&["missing.glb"][..], "missing.glb"),
        (&["cycle.gltf"], "nodes[0]"),
        (&["--size", "0x10"], "from 1 to 8192"),
        (&["--camera", "2"], "telescope"),
        (&["--clip", "Walk"], "there is no clip \"Walk\""),
        (&["--time", "1"], "no clips"),
    ] {
        assert_refused(viewer(folder.path(), arguments).args(["--screenshot", "out.png"]), words);
    }
    assert_refused(&mut viewer(folder.path(), &["--screenshot", "cycle.gltf"]), "must end in .png");
    let mut screenshot = viewer(folder.path(), &["--screenshot", "out.png"]);
    assert_refused(screenshot.env("WGPU_BACKEND", "noop"), "no graphics adapter");
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
#[cfg(target_os = "linux")]
fn without_a_display_it_says_so() {
    assert_refused(&mut viewer(Path::new("."), &[]), "no display");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_screenshot_has_the_size_and_the_camera_that_were_asked_for() {
    let folder = tempfile::tempdir().unwrap();
    let [free, by_name, by_number] =
        [&[][..], &["--camera", "telescope"], &["--camera", "1"]].map(|camera| {
            let mut command =
                viewer(folder.path(), &["--screenshot", "out.png", "--size", "150x100"]);
            assert!(command.args(camera).output().unwrap().status.success());
            image::open(folder.path().join("out.png")).unwrap().into_rgb8()
        });
    assert_eq!(free.dimensions(), (150, 100));
    let [red, _, blue] = free.get_pixel(75, 50).0;
    assert!(red > 100 && red / 2 > blue, "the sun is in the middle");
    assert!(by_name == by_number && by_name != free);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_screenshot_shows_the_clip_and_the_time_that_were_asked_for() {
    let (folder, mut world) = (tempfile::tempdir().unwrap(), World::new());
    let slide = |name, to| {
        let track = Track::new("ball", vec![0.0, 2.0], Values::Translation(vec![Vec3::ZERO, to]));
        Clip::new(name, [track]).unwrap()
    };
    let player = ClipPlayer::new([slide("Right", Vec3::X * 4.0), slide("Up", Vec3::Y * 4.0)]);
    let ball = (Name::new("ball"), Shape::Sphere { radius: 0.5 });
    world.spawn((Transform::IDENTITY, player, children![ball]));
    world.spawn((Transform::from_xyz(0.0, 0.0, 9.0), Camera::orthographic(10.0)));
    Export::of_scene(&world).unwrap().save(folder.path().join("ball.glb")).unwrap();

    for (arguments, [x, y]) in [
        (&["--time", "1"][..], [70, 50]),
        (&["--clip", "Up", "--time", "0.5"], [50, 40]),
        (&["--clip", "1", "--time", "99"], [50, 10]),
    ] {
        let common = ["ball.glb", "--screenshot", "out.png", "--size", "100x100", "--camera", "1"];
        assert!(viewer(folder.path(), &common).args(arguments).output().unwrap().status.success());
        let image = image::open(folder.path().join("out.png")).unwrap().into_luma8();
        assert!(image[(x, y)][0] > 180 && image[(50, 52)][0] < 100, "{arguments:?}");
    }
    let mut screenshot = viewer(folder.path(), &["ball.glb", "--screenshot", "out.png"]);
    assert_refused(screenshot.args(["--clip", "2"]), r#"only ["Right", "Up"]"#);
}

#[test]
#[ignore = "needs a graphics adapter, xvfb-run and xdotool"]
fn the_real_window_opens_and_takes_a_click_and_a_key() {
    // Hiding the sun is an unsaved edit, which the title shows.
    let script = r#"
        "$0" & trap "kill $!" EXIT
        window=$(timeout 60 xdotool search --sync --name '^solar system') || exit
        for _ in $(seq 60); do
            xdotool windowfocus $window mousemove --window $window 610 400 click 1 sleep 1 key h
            xdotool search --name '^[*]solar system' && exit
        done"#;
    let output = Command::new("xvfb-run")
        .args(["-a", "-s", "-screen 0 1280x800x24", "sh", "-c", script, VIEWER])
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
