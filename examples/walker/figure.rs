//! The figure's bones and clips. It faces +Z. The clips move its feet's goals, and IK bends its legs.

use std::f32::consts::{PI, TAU};

use bevy_ecs::prelude::*;
use bevy_orrery::animation::prelude::*;
use bevy_orrery::prelude::*;

use crate::film::Limb;

/// Each side's name, its sign along x, and how far its steps lag.
const SIDES: [(&str, f32, f32); 2] = [("left", 1.0, 0.0), ("right", -1.0, 0.5)];
const KEYS: u8 = 24;

/// Returns the player's node, and the head.
pub fn spawn(world: &mut World) -> Result<(Entity, Entity), AnimationError> {
    let walk = Gait { seconds: 1.0, way: 1.3, stance: 0.6, lift: 0.1, height: 0.88, effort: 0.3 };
    let run = Gait { seconds: 0.68, way: 2.4, stance: 0.32, lift: 0.34, height: 0.85, effort: 1.0 };
    let player = ClipPlayer::new([walk.clip("Walk")?, run.clip("Run")?]);
    let root = world.spawn((Transform::IDENTITY, player, RootMotion::new("hips"))).id();

    let mut bone = |parent, name: &str, [x, y, z]: [f32; 3], limb: Option<Limb>| {
        let name = Name::new(name.to_owned());
        let mut bone = world.spawn((name, Transform::from_xyz(x, y, z), Parent(parent)));
        limb.map(|limb| bone.insert(limb));
        bone.id()
    };
    let limb = |to, radius, color| Some(Limb { to, radius, color });
    let (shirt, skin) = ([70, 170, 235], [245, 205, 170]);
    let hips = bone(root, "hips", [0.0, 0.9, 0.0], None);
    let chest = bone(hips, "chest", [0.0, 0.1, 0.0], limb(Vec3::Y * 0.33, 0.14, shirt));
    let head = bone(chest, "head", [0.0, 0.62, 0.0], Some(Limb::ball(0.13, skin)));
    bone(head, "nose", [0.0, -0.01, 0.12], limb(Vec3::Z * 0.06, 0.022, [235, 140, 120]));
    let legs = SIDES.map(|(side, x, _)| {
        let shade = |color: [u8; 3]| color.map(|it| if x > 0.0 { it } else { it / 4 * 3 });
        let (sleeve, trousers) = (shade([120, 200, 250]), shade([90, 110, 200]));
        bone(head, "eye", [0.05 * x, 0.04, 0.115], Some(Limb::ball(0.018, [20, 20, 40])));
        let upper_arm = limb(Vec3::Y * -0.28, 0.05, sleeve);
        let arm = bone(chest, &format!("{side} arm"), [0.19 * x, 0.39, 0.0], upper_arm);
        bone(arm, "forearm", [0.0, -0.28, 0.0], limb(Vec3::Y * -0.27, 0.04, shade(skin)));
        let down = Vec3::Y * -0.44;
        let thigh = bone(hips, "thigh", [0.09 * x, 0.0, 0.0], limb(down, 0.072, trousers));
        let shin = bone(thigh, "shin", down.into(), limb(down, 0.055, trousers));
        let foot = bone(shin, "foot", down.into(), limb(Vec3::Z * 0.14, 0.048, shade([240; 3])));
        let goal = bone(hips, &format!("{side} step"), [0.0; 3], None);
        (foot, Reach::new(goal).with_pole(bone(hips, "pole", [0.09 * x, 0.0, 2.0], None)))
    });
    world.insert_batch(legs);
    Ok((root, head))
}

/// Two steps.
struct Gait {
    seconds: f32,
    /// How far they go.
    way: f32,
    /// The share of the time for which a foot is down.
    stance: f32,
    /// How high a foot rises.
    lift: f32,
    /// That of the hips.
    height: f32,
    /// From 0 to 1: how far the body leans, and the arms swing.
    effort: f32,
}

impl Gait {
    fn clip(&self, name: &str) -> Result<Clip, AnimationError> {
        let phases = || (0..=KEYS).map(|key| f32::from(key) / f32::from(KEYS));
        let times = Vec::from_iter(phases().map(|phase| phase * self.seconds));
        let moves = |path: &str, place: &dyn Fn(f32) -> Vec3| {
            Track::new(path, &*times, Values::Translation(phases().map(place).collect()))
        };
        let turns = |path: &str, turn: &dyn Fn(f32) -> Quat| {
            Track::new(path, &*times, Values::Rotation(phases().map(turn).collect()))
        };
        let swing = |phase: f32| (phase * TAU).cos() * (0.2 + 0.6 * self.effort);
        let lean = Quat::from_rotation_x(0.25 * self.effort);
        let mut tracks = vec![
            moves("hips", &|phase| Vec3::new(0.0, self.hips_height(phase), phase * self.way)),
            turns("hips/chest", &|phase| lean * Quat::from_rotation_y(0.3 * swing(phase))),
        ];
        for (side, x, lag) in SIDES {
            let (arm, bend) = (format!("hips/chest/{side} arm"), -1.6 * self.effort);
            tracks.extend([
                moves(&format!("hips/{side} step"), &|phase| self.foot(phase + lag, x)),
                turns(&arm, &|phase| Quat::from_rotation_x(swing(phase + lag))),
                turns(&format!("{arm}/forearm"), &|_| Quat::from_rotation_x(bend)),
            ]);
        }
        let footsteps = SIDES.map(|(.., lag)| (lag * self.seconds, "footstep"));
        Clip::new(name, tracks)?.with_events(footsteps)
    }

    /// A walk is highest over a foot, and a run between two.
    fn hips_height(&self, phase: f32) -> f32 {
        let over_foot = ((phase - self.stance / 2.0) * 2.0 * TAU).cos();
        self.height + over_foot * 0.1 * (0.6 - self.effort)
    }

    /// Where an ankle is from the hips. It comes down at phase 0, and stands still on the ground.
    fn foot(&self, phase: f32, x: f32) -> Vec3 {
        let (phase, reach) = (phase.fract(), self.way * self.stance / 2.0);
        let swung = ((phase - self.stance) / (1.0 - self.stance)).max(0.0);
        let ahead = reach + self.way * ((1.0 - (swung * PI).cos()) / 2.0 - phase);
        Vec3::new(0.09 * x, 0.05 + self.lift * (swung * PI).sin() - self.hips_height(phase), ahead)
    }
}
