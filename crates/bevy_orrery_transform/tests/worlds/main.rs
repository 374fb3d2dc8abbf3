//! The floating origin, interpolation and attachments, against plain models and results worked out
//! by hand.

#[cfg(target_family = "wasm")]
#[macro_use]
extern crate orrery_testkit as wasm_bindgen_test;

mod attachments;
mod origin;
mod random_links;
mod random_steps;
mod steps;

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_orrery_propagate::propagate_world;
use bevy_orrery_transform::PropagatePlugin;
use bevy_orrery_transform::prelude::*;
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy};

const NEPTUNE: f64 = 4.5e12;
/// The length of a fixed step, in milliseconds.
const STEP: u64 = 100;

fn at(x: f32) -> Transform {
    Transform::from_xyz(x, 0.0, 0.0)
}

fn far(x: f64) -> Transform64 {
    Transform64::from_xyz(x, 0.0, 0.0)
}

fn about_z(degrees: f32) -> Quat {
    Quat::from_rotation_z(degrees.to_radians())
}

/// Where the last pass put `node`.
fn drawn(world: &World, node: Entity) -> Vec3 {
    world.get::<GlobalTransform>(node).unwrap().translation()
}

/// Where `node` is after a pass, which must be what is read.
#[track_caller]
fn passed(world: &mut World, node: Entity) -> Vec3 {
    propagate_world::<Transform>(world);
    assert_eq!(world.get(node), Some(&world.poses().current_global_transform(node).unwrap()));
    drawn(world, node)
}

#[track_caller]
fn assert_near(found: Vec3, expected: impl Into<Vec3>) {
    let expected = expected.into();
    assert!(found.abs_diff_eq(expected, 1e-4), "{found} for {expected}");
}

type Task = Box<dyn FnOnce(&mut World) + Send + Sync>;

/// What the next fixed steps do, one each.
#[derive(Resource, Default)]
struct Tasks(std::collections::VecDeque<Task>);

/// An app with all passes and plugins, whose time is played by hand.
struct Game(App);

impl Game {
    fn new() -> Self {
        let mut app = App::new();
        app.add_plugins((TimePlugin, PropagatePlugin::<Transform2d>::default()))
            .add_plugins((OrreryOriginPlugin::default(), OrreryInterpolationPlugin::default()))
            .insert_resource(Time::<Fixed>::from_duration(Duration::from_millis(STEP)))
            .init_resource::<Tasks>()
            .add_systems(FixedUpdate, |world: &mut World| {
                world
                    .resource_mut::<Tasks>()
                    .0
                    .pop_front()
                    .into_iter()
                    .for_each(|task| task(world));
            });
        let mut game = Self(app);
        game.play(0);
        game
    }

    /// Plays one frame.
    fn play(&mut self, milliseconds: u64) {
        self.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(
            milliseconds,
        )));
        self.0.update();
    }

    fn in_next_step(&mut self, task: impl FnOnce(&mut World) + Send + Sync + 'static) {
        self.resource_mut::<Tasks>().0.push_back(Box::new(task));
    }

    fn step_to<L: Component>(&mut self, node: Entity, local: L) {
        self.in_next_step(move |world| _ = world.entity_mut(node).insert(local));
    }

    /// Plays a frame, and says where `node` is drawn along X.
    fn x_after(&mut self, milliseconds: u64, node: Entity) -> f32 {
        self.play(milliseconds);
        drawn(self, node).x
    }
}

impl std::ops::Deref for Game {
    type Target = World;

    fn deref(&self) -> &World {
        self.0.world()
    }
}

impl std::ops::DerefMut for Game {
    fn deref_mut(&mut self) -> &mut World {
        self.0.world_mut()
    }
}

/// Whether `work` flags the `C` of `node`.
fn flags<C: Component, W: std::ops::DerefMut<Target = World>>(
    world: &mut W,
    node: Entity,
    work: impl FnOnce(&mut W),
) -> bool {
    let tick = |world: &World| world.entity(node).get_change_ticks::<C>().unwrap().changed;
    let before = tick(world);
    world.increment_change_tick();
    work(world);
    tick(world) != before
}
