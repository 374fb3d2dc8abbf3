//! All features at once: named cases in which two of them meet, and the property test of the whole product.

#[cfg(target_family = "wasm")]
#[macro_use]
extern crate orrery_testkit as wasm_bindgen_test;

mod clips;
mod constraints;
mod copies;
mod far;
mod frames;
mod random;
mod saves;
mod undo;

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_orrery::prelude::*;
use bevy_time::{Fixed, Time, TimeUpdateStrategy};

/// An app with all plugins, whose frames and fixed steps take so many seconds. It has started.
fn app(frame: f64, step: f64) -> App {
    let mut app = App::new();
    app.add_plugins(OrreryPlugins)
        .insert_resource(Time::<Fixed>::from_seconds(step))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(frame)));
    app.update();
    app
}

fn run(app: &mut App, frames: usize) {
    (0..frames).for_each(|_| app.update());
}

/// One frame of a bare world.
fn frame(world: &mut World, seconds: f32) {
    animate(world, seconds);
    propagate_world::<Transform64>(world);
    update_scene(world);
}

fn bone(world: &mut World, name: &'static str, parent: Entity, at: Vec3) -> Entity {
    world.spawn((Name::new(name), Transform::from_translation(at), Parent(parent))).id()
}

/// A hip at `top`, a knee one below it and `bend` off the line, and a foot two below it.
fn leg(world: &mut World, parent: Entity, top: Vec3, bend: Vec3) -> [Entity; 3] {
    let hip = bone(world, "hip", parent, top);
    let knee = bone(world, "knee", hip, Vec3::NEG_Y + bend);
    [hip, knee, bone(world, "foot", knee, Vec3::NEG_Y - bend)]
}

/// A track of one second.
fn slide(path: &str, from: Vec3, to: Vec3) -> Track {
    Track::new(path, [0.0, 1.0], Values::Translation(vec![from, to]))
}

fn playing(name: &str, tracks: impl IntoIterator<Item = Track>) -> ClipPlayer {
    let mut player = ClipPlayer::new([Clip::new(name, Vec::from_iter(tracks)).unwrap()]);
    player.play(name).unwrap();
    player
}

fn player(world: &mut World, rig: Entity) -> &mut ClipPlayer {
    world.get_mut::<ClipPlayer>(rig).unwrap().into_inner()
}

fn shown(world: &World, node: Entity) -> GlobalTransform {
    *world.get(node).unwrap()
}

fn place(world: &World, node: Entity) -> Vec3 {
    shown(world, node).translation()
}

fn named(world: &World, top: Entity, name: &str) -> Entity {
    world.depth_first(top).unwrap().named(name).next().unwrap()
}

#[track_caller]
fn assert_near(found: Vec3, wanted: Vec3) {
    assert!(found.abs_diff_eq(wanted, 1e-3), "{found} is not {wanted}");
}

/// A subtree as a GLB file.
fn model(world: &World, top: Entity) -> Gltf {
    Gltf::from_slice(&Export::of_subtree(world, top).unwrap().to_glb().unwrap()).unwrap()
}
