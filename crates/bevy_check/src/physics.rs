//! Plays one small game under Bevy's propagation and under ours, and compares every frame.

use std::time::Duration;

use avian3d::physics_transform::{PhysicsTransformConfig, PhysicsTransformSystems};
use avian3d::prelude::*;
use bevy::animation::{AnimatedBy, AnimationTargetId, animated_field};
use bevy::math::Affine3A;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_orrery_dropin::prelude::*;

const FRAMES: usize = 300;

/// The nodes that are compared, in the order of spawning.
struct Game {
    app: App,
    bones: Vec<Entity>,
    bodies: Vec<Entity>,
}

fn stock() -> App {
    let mut app = App::new();
    app.add_plugins((
        DefaultPlugins.build().disable::<bevy::log::LogPlugin>(),
        PhysicsPlugins::default(),
    ));
    app
}

fn swapped() -> App {
    let plugins =
        DefaultPlugins.build().disable::<TransformPlugin>().add(OrreryTransformPlugin::default());
    let mut app = App::new();
    app.add_plugins((plugins.disable::<bevy::log::LogPlugin>(), PhysicsPlugins::default()));
    app
}

/// The recipe of `docs/bevy.md`.
fn swapped_before_physics_too() -> App {
    let mut app = swapped();
    app.insert_resource(PhysicsTransformConfig { propagate_before_physics: false, ..default() });
    app.add_systems(
        FixedPostUpdate,
        propagate::<BevyTransform>.in_set(PhysicsTransformSystems::Propagate),
    );
    app
}

/// A chain of bones that one clip bends, with a collider at its tip.
fn spawn_arm(world: &mut World) -> Vec<Entity> {
    let (mut clip, mut bones) =
        (AnimationClip::default(), vec![world.spawn(Transform::from_xyz(-2.0, 1.0, 0.0)).id()]);
    for number in 0..6 {
        let target = AnimationTargetId::from_name(&Name::new(format!("bone {number}")));
        let bend = |angle| Quat::from_axis_angle(Vec3::AXES[number % 3], angle);
        let keys =
            AnimatableKeyframeCurve::new([(0.0, bend(0.0)), (0.7, bend(0.6)), (2.0, bend(0.0))]);
        clip.add_curve_to_target(
            target,
            AnimatableCurve::new(animated_field!(Transform::rotation), keys.unwrap()),
        );
        let local = Transform::from_xyz(0.5, 0.1, 0.0).with_scale(Vec3::new(1.05, 0.95, 1.0));
        bones.push(world.spawn((local, target, AnimatedBy(bones[0]), ChildOf(bones[number]))).id());
    }
    world.entity_mut(bones[6]).insert((RigidBody::Kinematic, Collider::sphere(0.4)));
    let (graph, node) = AnimationGraph::from_clip(world.add_asset(clip));
    let (graph, mut player) =
        (AnimationGraphHandle(world.add_asset(graph)), AnimationPlayer::default());
    player.play(node).repeat();
    world.entity_mut(bones[0]).insert((graph, player));
    bones
}

/// Dumbbells above a floor: bodies below a turned parent, whose colliders are their children.
fn spawn_bodies(world: &mut World) -> Vec<Entity> {
    world.spawn((
        RigidBody::Static,
        Collider::cuboid(100.0, 1.0, 100.0),
        Transform::from_xyz(0.0, -0.5, 0.0),
    ));
    let hopper = Transform::from_xyz(1.0, 4.0, 0.0).with_rotation(Quat::from_rotation_y(0.4));
    let (hopper, mut nodes) = (world.spawn(hopper).id(), Vec::new());
    for number in (0..8).map(|number| number as f32) {
        let pose = Transform::from_xyz(number * 0.2, number * 1.5, 0.0)
            .with_rotation(Quat::from_rotation_z(number));
        let body = world.spawn((RigidBody::Dynamic, pose, ChildOf(hopper))).id();
        let end =
            |x| (Collider::cuboid(0.5, 0.4, 0.4), Transform::from_xyz(x, 0.0, 0.0), ChildOf(body));
        nodes.extend([body, world.spawn(end(-0.4)).id(), world.spawn(end(0.4)).id()]);
    }
    nodes
}

impl Game {
    fn new(mut app: App) -> Self {
        // Some frames get one step of physics, and some get two.
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(20)));
        app.finish();
        app.cleanup();
        let (bones, bodies) = (spawn_arm(app.world_mut()), spawn_bodies(app.world_mut()));
        Self { app, bones, bodies }
    }

    /// The poses of the bones and of the bodies, frame by frame.
    fn play(mut self) -> Vec<[Vec<Affine3A>; 2]> {
        let frame = |number| {
            // Physics sees this move only if a pass runs before it.
            if number == 100 {
                let world = self.app.world_mut();
                let hopper = world.get::<ChildOf>(self.bodies[0]).unwrap().parent();
                world.get_mut::<Transform>(hopper).unwrap().translation.y += 2.0;
            }
            self.app.update();
            let pose =
                |&node: &Entity| self.app.world().get::<GlobalTransform>(node).unwrap().affine();
            [&self.bones, &self.bodies].map(|nodes| nodes.iter().map(pose).collect())
        };
        (0..FRAMES).map(frame).collect()
    }
}

fn assert_plays_as_stock(app: App) {
    let (expected, found) = (Game::new(stock()).play(), Game::new(app).play());
    let [bones, bodies] = &expected[FRAMES - 1];
    assert_ne!(&expected[FRAMES - 2][0], bones, "the arm moves");
    assert!(
        bodies.iter().all(|pose| (0.0..3.0).contains(&pose.translation.y)),
        "the bodies have landed"
    );
    for (frame, (expected, found)) in expected.iter().zip(&found).enumerate() {
        assert_eq!(expected, found, "frame {frame}");
    }
}

#[test]
fn the_swap_changes_nothing_while_avian_runs_bevys_propagation_too() {
    assert_plays_as_stock(swapped());
}

#[test]
fn the_swap_changes_nothing_with_our_pass_before_physics() {
    assert_plays_as_stock(swapped_before_physics_too());
}

#[test]
fn the_two_preludes_fit_together() {
    let mut game = Game::new(swapped());
    let (world, tip) = (game.app.world_mut(), game.bones[3]);
    world.entity_mut(tip).set_global_translation(Vec3::X).unwrap();
    let pose: GlobalTransform = world.poses().current_global_transform(tip).unwrap();
    assert!(pose.translation().abs_diff_eq(Vec3::X, 1e-5));
}
