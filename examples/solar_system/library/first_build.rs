//! The first example is built on what users get by default, and on nothing heavier.

use std::process::Command;

/// What `cargo tree` prints at the workspace's root: a package a line, with its features.
fn tree(arguments: &str) -> String {
    let output = Command::new(env!("CARGO"))
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
        .args(["tree", "--locked", "--prefix=none", "--format={p} [{f}]"])
        .args(arguments.split(' '))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_twin_has_the_default_features_and_dependencies_of_the_real_crate() {
    let [real, twin] = ["bevy_orrery", "orrery_default"]
        .map(|package| tree(&format!("--edges=normal --package={package}")));
    let [real, twin] = [&real, &twin].map(|tree| tree.split_once('\n').unwrap());
    // The source tests for neither of these, so the twin needs no features of its own.
    assert!(real.0.ends_with("[default,multi_threaded]"), "{}", real.0);
    assert_eq!(real.1, twin.1);
}

#[test]
fn no_feature_of_another_member_pulls_a_heavy_crate_in() {
    for heavy in ["bevy_orrery_animation", "bevy_reflect"] {
        let users = tree(&format!("--invert={heavy}"));
        assert!(!users.contains("orrery_solar_system"), "the example now needs {heavy}");
    }
}
