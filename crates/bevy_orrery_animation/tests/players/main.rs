//! Animation, against plain formulas and results worked out by hand.

#[cfg(target_family = "wasm")]
#[macro_use]
extern crate orrery_testkit as wasm_bindgen_test;

mod binding;
mod clips;
mod events;
mod frames;
mod ik;
mod large;
mod layers;
mod plain;
mod playing;
mod random;
mod root_motion;
#[cfg(feature = "serde")]
mod stored;

use bevy_ecs::prelude::*;
use bevy_orrery_animation::prelude::*;
use bevy_orrery_transform::Transform;
use glam::Vec3;

/// A track that moves a node along x, through these times and places.
fn slide(path: &str, keys: &[(f32, f32)]) -> Track {
    let (times, places): (Vec<_>, _) = keys.iter().map(|&(time, x)| (time, Vec3::X * x)).unzip();
    Track::new(path, times, Values::Translation(places))
}

fn clip(name: &str, tracks: impl IntoIterator<Item = Track>) -> Clip {
    Clip::new(name, tracks).unwrap()
}

/// A clip of 1 s that holds these nodes at these places along x.
fn hold(name: &str, places: &[(&str, f32)]) -> Clip {
    clip(name, places.iter().map(|&(path, x)| slide(path, &[(0.0, x), (1.0, x)])))
}

/// A player with the chain `hips/spine/head` below it. Each bone rests at x = 1.
struct Stage {
    world: World,
    root: Entity,
    hips: Entity,
    spine: Entity,
    head: Entity,
}

impl Stage {
    fn new(clips: impl IntoIterator<Item = Clip>) -> Self {
        let mut world = World::new();
        let root = world.spawn((Transform::IDENTITY, ClipPlayer::new(clips))).id();
        let mut parent = root;
        let [hips, spine, head] = ["hips", "spine", "head"].map(|name| {
            parent = bone(&mut world, name, parent);
            parent
        });
        Self { world, root, hips, spine, head }
    }

    fn player(&mut self) -> &mut ClipPlayer {
        self.world.get_mut::<ClipPlayer>(self.root).unwrap().into_inner()
    }

    fn step(&mut self, seconds: f32) -> &mut Self {
        animate(&mut self.world, seconds);
        bevy_orrery_propagate::propagate_world::<Transform>(&mut self.world);
        self
    }

    fn local(&self, node: Entity) -> Transform {
        *self.world.get(node).unwrap()
    }

    fn x(&self, node: Entity) -> f32 {
        self.local(node).translation.x
    }

    /// Checks x of the hips, the spine and the head.
    #[track_caller]
    fn shows(&self, wanted: [f32; 3]) {
        let found = Vec3::from_array([self.hips, self.spine, self.head].map(|it| self.x(it)));
        assert_near(found, wanted.into());
    }
}

fn bone(world: &mut World, name: &str, parent: Entity) -> Entity {
    let parts = (Name::new(name.to_owned()), Transform::from_xyz(1.0, 0.0, 0.0), ChildOf(parent));
    world.spawn(parts).id()
}

#[track_caller]
fn assert_near(found: Vec3, wanted: Vec3) {
    assert!(found.abs_diff_eq(wanted, 1e-4), "{found} is not {wanted}");
}
