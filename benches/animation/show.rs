//! One scene in one app. Every side gets the same characters and the same cues.

use std::time::Duration;

use orrery_bench::timed;

use bevy_app::{App, MainScheduleOrder, PostUpdate};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleLabel;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use fastrand::Rng;
use glam::{Affine3A, Vec3};

use crate::model::GAITS;
use crate::scenes::{Scene, Twist};

/// A character fades for 18 frames in each 90, so a fifth are fading at any time.
pub const FADE_FRAMES: usize = 18;
const CYCLE_FRAMES: usize = 90;
const FRAMES_PER_SECOND: f64 = 60.0;
pub const FADE_SECONDS: f32 = FADE_FRAMES as f32 / FRAMES_PER_SECOND as f32;

/// How a character starts.
#[derive(Clone, Copy)]
pub struct Entrance {
    pub place: Vec3,
    pub gait: usize,
    pub time: f32,
    pub speed: f32,
}

#[derive(Resource, Default)]
pub struct Footsteps(pub usize);

/// The components and clips of one side.
pub trait Troupe {
    /// Returns the nodes, of which the first has the player.
    fn spawn(&self, world: &mut World, entrance: Entrance) -> Vec<Entity>;
    fn fade(&self, player: EntityWorldMut, gait: usize, speed: f32);
    fn pause(&self, player: EntityWorldMut);
    /// The world matrix and the morph weights.
    fn pose<'w>(&self, node: EntityRef<'w>) -> (Affine3A, &'w [f32]);
}

/// What is timed.
#[derive(Clone, Copy, PartialEq)]
pub enum Span {
    /// `PostUpdate`, with nothing in it but animation and propagation.
    Animation,
    /// All of `App::update`, with skinned meshes and a camera.
    Frame,
}

/// How long the cues of a frame took, and its span.
#[derive(Clone, Copy)]
pub struct Lap {
    pub edits: Duration,
    pub span: Duration,
}

pub struct Show {
    app: App,
    troupe: Box<dyn Troupe>,
    span: Span,
    twist: Twist,
    characters: Vec<(Entrance, Vec<Entity>)>,
    rng: Rng,
    frames: usize,
}

impl Show {
    /// `app` must have all its plugins but time.
    pub fn new(mut app: App, troupe: Box<dyn Troupe>, scene: &Scene, span: Span) -> Self {
        let step = Duration::from_secs_f64(1.0 / FRAMES_PER_SECOND);
        app.add_plugins(TimePlugin).insert_resource(TimeUpdateStrategy::ManualDuration(step));
        app.init_resource::<Footsteps>().finish();
        // Lets the assets be announced, as they would be before a level starts.
        (0..3).for_each(|_| app.update());
        if span == Span::Animation {
            let mut order = app.world_mut().resource_mut::<MainScheduleOrder>();
            order.labels.retain(|&label| label != PostUpdate.intern());
        }
        let (characters, rng) = (Vec::new(), Rng::with_seed(1));
        let mut show = Self { app, troupe, span, twist: scene.twist, characters, rng, frames: 0 };
        show.characters = (0..scene.characters).map(|index| show.spawn(index)).collect();
        show
    }

    fn spawn(&mut self, index: usize) -> (Entrance, Vec<Entity>) {
        let entrance = Entrance {
            place: Vec3::new((index % 32) as f32 - 16.0, 0.0, (index / 32) as f32 - 16.0),
            gait: self.rng.usize(..GAITS),
            time: self.rng.f32() * 0.75,
            speed: 0.8 + self.rng.f32() * 0.4,
        };
        (entrance, self.troupe.spawn(self.app.world_mut(), entrance))
    }

    fn edit(&mut self) {
        self.frames += 1;
        for (index, (entrance, nodes)) in self.characters.iter_mut().enumerate() {
            let world = self.app.world_mut();
            if self.twist == Twist::Paused {
                if self.frames == 2 {
                    self.troupe.pause(world.entity_mut(nodes[0]));
                }
            } else if (self.frames + index * 37).is_multiple_of(CYCLE_FRAMES) {
                entrance.gait = (entrance.gait + 1) % GAITS;
                self.troupe.fade(world.entity_mut(nodes[0]), entrance.gait, entrance.speed);
            }
        }
        let leaving = if self.twist == Twist::Churn { self.characters.len() / 100 } else { 0 };
        for _ in 0..leaving {
            let index = self.rng.usize(..self.characters.len());
            self.app.world_mut().despawn(self.characters[index].1[0]);
            self.characters[index] = self.spawn(index);
        }
    }

    pub fn frame(&mut self) -> Lap {
        let edits = timed(|| self.edit());
        let update = timed(|| self.app.update());
        let span = match self.span {
            Span::Frame => update,
            Span::Animation => timed(|| self.app.world_mut().run_schedule(PostUpdate)),
        };
        Lap { edits, span }
    }

    /// Each node's world matrix and morph weights, as numbers.
    pub fn numbers(&self) -> Vec<f32> {
        let nodes = self.characters.iter().flat_map(|(_, nodes)| nodes);
        let poses = nodes.map(|&node| self.troupe.pose(self.app.world().entity(node)));
        poses.flat_map(|(matrix, weights)| [&matrix.to_cols_array(), weights].concat()).collect()
    }

    pub fn footsteps(&self) -> usize {
        self.app.world().resource::<Footsteps>().0
    }
}
