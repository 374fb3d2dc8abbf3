//! The scenes, and their targets.

use orrery_bench::shapes::{Shape, rig};

/// How clips are keyed.
#[derive(Clone, Copy, PartialEq)]
pub enum Keying {
    /// Translation, rotation and scale of each bone, at 30 Hz.
    Even,
    /// Each track keeps some of those keys.
    Ragged,
    /// All of them, as cubic splines.
    Cubic,
    /// Rotations, and the translation of the hips.
    Rotations,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Twist {
    None,
    /// A masked layer, an additive one, footsteps and morph weights.
    Layered,
    Paused,
    /// One character in a hundred is despawned and spawned anew in each frame.
    Churn,
    /// Bevy's graph has a node below a clip, so that the drop-in leaves every bone to Bevy.
    Irregular,
}

#[derive(Clone, Copy)]
pub struct Scene {
    pub name: &'static str,
    pub characters: usize,
    /// Its first node has the player, and is not animated.
    pub shape: fn() -> Shape,
    pub keying: Keying,
    pub twist: Twist,
    /// How many times as fast as Bevy our player and the drop-in should be, with AVX-512.
    pub targets: [f64; 2],
    /// The same for the whole frame of a game, with both plugins of the drop-in.
    pub frame_target: Option<f64>,
}

const CROWD: Scene = Scene {
    name: "crowd",
    characters: 1000,
    shape: rig,
    keying: Keying::Even,
    twist: Twist::None,
    targets: [15.0, 12.0],
    frame_target: Some(6.0),
};

const fn like_crowd(name: &'static str, targets: [f64; 2], frame_target: Option<f64>) -> Scene {
    Scene { name, targets, frame_target, ..CROWD }
}

const fn like_critters(name: &'static str, targets: [f64; 2], frame_target: Option<f64>) -> Scene {
    Scene { shape: critter, keying: Keying::Rotations, ..like_crowd(name, targets, frame_target) }
}

pub const SCENES: [Scene; 9] = [
    CROWD,
    Scene { keying: Keying::Ragged, ..like_crowd("ragged", [12.0, 10.0], Some(5.0)) },
    Scene { keying: Keying::Cubic, ..like_crowd("cubic", [12.0, 10.0], Some(5.0)) },
    like_critters("critters", [12.0, 10.0], Some(3.5)),
    Scene { twist: Twist::Layered, ..like_critters("layered", [10.0, 8.0], None) },
    Scene { characters: 1, ..like_crowd("one", [5.0, 4.0], None) },
    Scene { twist: Twist::Paused, ..like_crowd("paused", [100.0, 12.0], None) },
    Scene { twist: Twist::Churn, ..like_crowd("coming_and_going", [8.0, 6.0], None) },
    Scene { twist: Twist::Irregular, ..like_critters("all_slow", [0.0; 2], None) },
];

/// Nodes of a [`critter`].
pub const HIPS: usize = 1;
pub const CHEST: usize = 3;
pub const HEAD: usize = 5;
pub const FEET: [usize; 2] = [17, 21];

/// A four-legged skeleton of 24 bones, depth-first.
fn critter() -> Shape {
    let mut shape = vec![None];
    // The spine and head, the forelegs, the hind legs, and the tail.
    for (from, bones) in [(0, 5), (CHEST, 4), (CHEST, 4), (HIPS, 4), (HIPS, 4), (HIPS, 3)] {
        (0..bones).fold(from, |parent, _| {
            shape.push(Some(parent));
            shape.len() - 1
        });
    }
    shape
}
