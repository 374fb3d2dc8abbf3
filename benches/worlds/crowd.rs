//! The scene `humanoids_active` in one app, with or without one of the features.

use std::time::{Duration, Instant};

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_orrery::PropagatePlugin;
use bevy_orrery::prelude::*;
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy};
use fastrand::Rng;

use orrery_bench::shapes::{RIG, copies, rig};

const RIGS: usize = 4000;
const STEP: Duration = Duration::from_millis(16);
/// Where the riders are.
const FAR: DVec3 = DVec3::new(1e9, 0.0, 0.0);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Feature {
    None,
    /// No feature, but the f64 pass is on, as it is for riders.
    Doubles,
    /// Each rig rides on an f64 node of its own.
    Riders,
    /// Each node is interpolated. There is one step in each frame, which is drawn halfway.
    Interpolation,
    /// One node in a hundred is attached to the like of its parent in an earlier rig.
    Attachments,
}

/// What moves in each frame.
#[derive(Resource, Clone, Copy, PartialEq, Eq)]
pub enum Motion {
    None,
    Bones,
    TurningBones,
    /// The f64 nodes, or else the roots.
    Rigs,
    /// The origin; where there is none, all roots the other way.
    Origin,
}

#[derive(Component)]
struct Bone;

/// A root, or an f64 node.
#[derive(Component)]
struct Top;

/// How many times things have moved, and how long that took the last time.
#[derive(Resource, Default)]
struct Moves(u32, Duration);

pub struct Crowd {
    app: App,
    feature: Feature,
    has_steps: bool,
    nodes: Vec<Entity>,
}

impl Crowd {
    /// With `has_steps`, things move in `FixedUpdate`.
    pub fn new(feature: Feature, motion: Motion, has_steps: bool) -> Self {
        let mut app = App::new();
        app.add_plugins((TimePlugin, OrreryPlugin::default()))
            .insert_resource(Time::<Fixed>::from_duration(STEP))
            .insert_resource(motion)
            .init_resource::<Moves>();
        match has_steps {
            true => app.add_systems(FixedUpdate, move_things),
            false => app.add_systems(Update, move_things),
        };
        match feature {
            Feature::Riders => _ = app.add_plugins(OrreryOriginPlugin::default()),
            Feature::Interpolation => _ = app.add_plugins(OrreryInterpolationPlugin::default()),
            Feature::Doubles => _ = app.add_plugins(PropagatePlugin::<Transform64>::default()),
            Feature::None | Feature::Attachments => {}
        }
        let nodes = spawn(app.world_mut(), feature);
        for time in [Duration::ZERO, STEP / 2, STEP, STEP, STEP] {
            app.insert_resource(TimeUpdateStrategy::ManualDuration(time)).update();
        }
        Self { app, feature, has_steps, nodes }
    }

    /// Plays a frame. Returns the time of `PostUpdate`, and of the fixed steps if it has
    /// them, without those of the moves themselves.
    pub fn frame(&mut self) -> Duration {
        let world = self.app.world_mut();
        world.run_schedule(First);
        if !self.has_steps {
            world.run_schedule(Update);
        }
        let start = Instant::now();
        if self.has_steps {
            world.run_schedule(RunFixedMainLoop);
        }
        world.run_schedule(PostUpdate);
        let moves = if self.has_steps { world.resource::<Moves>().1 } else { Duration::ZERO };
        let time = start.elapsed() - moves;
        world.clear_trackers();
        time
    }

    /// Panics unless all poses are what they should be. `plain` has played the same frames.
    pub fn compare(&self, plain: &Self) {
        let (world, reference) = (self.app.world(), plain.app.world());
        let is_moving = *world.resource::<Motion>() != Motion::None;
        let count = world.resource::<Moves>().0;
        for (index, (&node, &twin)) in self.nodes.iter().zip(&plain.nodes).enumerate() {
            let pose = *world.get::<GlobalTransform>(node).expect("it is a node");
            assert_eq!(world.poses().current_global_transform(node), Ok(pose));
            match self.feature {
                Feature::Interpolation if is_moving && index % RIG > 0 => {
                    let shown = world.get::<Transform>(node).expect("it is a node").translation;
                    let halfway = destination(count - 1).midpoint(destination(count));
                    assert!(shown.abs_diff_eq(halfway, 1e-5), "{shown} for {halfway}");
                }
                Feature::Attachments => {}
                _ => {
                    let expected = reference.get::<GlobalTransform>(twin).expect("it is a node");
                    assert!(pose.affine().abs_diff_eq(expected.affine(), 1e-3));
                }
            }
        }
    }
}

fn spawn(world: &mut World, feature: Feature) -> Vec<Entity> {
    let (shape, mut rng) = (copies(RIGS, &rig()), Rng::with_seed(2026));
    let mut nodes = Vec::<Entity>::new();
    for parent in &shape {
        let mut vector = || Vec3::from_array([(); 3].map(|()| rng.f32() * 2.0 - 1.0));
        let (translation, rotation) = (vector(), Quat::from_scaled_axis(vector()));
        let bone = Transform { translation, rotation, scale: 1.0 + vector() * 0.01 };
        let root = bone.with_translation(Vec3::ZERO);
        let mut node = match (parent, feature) {
            (Some(parent), _) => world.spawn((bone, Bone, Parent(nodes[*parent]))),
            (None, Feature::Riders) => {
                let ship = world.spawn((Transform64::from_translation(FAR), Top)).id();
                world.spawn((root, Rider::default(), Parent(ship)))
            }
            (None, _) => world.spawn((root, Top)),
        };
        if feature == Feature::Interpolation {
            node.insert(Interpolated);
        }
        nodes.push(node.id());
    }
    if feature == Feature::Riders {
        let focus = FloatingOrigin::from_radius(0.01).expect("it is positive");
        world.spawn((Transform64::from_translation(FAR), focus));
    }
    if feature == Feature::Attachments {
        let mut bones: Vec<_> = (RIG..shape.len()).filter(|&node| node % RIG > 0).collect();
        rng.shuffle(&mut bones);
        for &bone in &bones[..shape.len() / 100] {
            let target = rng.usize(..bone / RIG) * RIG + shape[bone].expect("it is a bone") % RIG;
            world.entity_mut(nodes[bone]).attach(nodes[target]).expect("there is no cycle");
        }
    }
    nodes
}

fn destination(count: u32) -> Vec3 {
    let angle = count as f32 * 0.1;
    Vec3::new(angle.cos(), angle.sin(), 0.5)
}

fn move_things(
    (motion, mut moves): (Res<Motion>, ResMut<Moves>),
    mut bones: Query<&mut Transform, With<Bone>>,
    mut roots: Query<&mut Transform, (With<Top>, Without<Bone>)>,
    mut ships: Query<&mut Transform64, With<Top>>,
    mut foci: Query<&mut Transform64, (With<FloatingOrigin>, Without<Top>)>,
) {
    let start = Instant::now();
    moves.0 += 1;
    let to = destination(moves.0);
    match *motion {
        Motion::None => {}
        Motion::Bones => bones.iter_mut().for_each(|mut bone| bone.translation = to),
        Motion::TurningBones => {
            let rotation = Quat::from_rotation_z(moves.0 as f32 * 0.1);
            bones.iter_mut().for_each(|mut it| (it.translation, it.rotation) = (to, rotation));
        }
        Motion::Rigs => {
            roots.iter_mut().for_each(|mut root| root.translation = to);
            ships.iter_mut().for_each(|mut ship| ship.translation = FAR + to.as_dvec3());
        }
        Motion::Origin => {
            roots.iter_mut().for_each(|mut root| root.translation = -to);
            foci.iter_mut().for_each(|mut focus| focus.translation = FAR + to.as_dvec3());
        }
    }
    moves.1 = start.elapsed();
}
