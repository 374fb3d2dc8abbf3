//! One scene in one app. The same seed makes every app build and edit it alike.

use std::marker::PhantomData;
use std::time::Duration;

use bevy_app::{App, PostUpdate};
use bevy_ecs::prelude::*;
use bevy_orrery::{Inherit, ReadPoses, Shear, WorldPoses};
use bevy_orrery_propagate::testing::{Stats, stats};
use fastrand::Rng;
use glam::{Affine3A, Quat, Vec3};
pub use orrery_bench::timed;

use super::cast::Flavor;
use super::scenes::{Scene, Twist};
use orrery_bench::shapes::{RIG, Shape};

pub const SEED: u64 = 2026;

/// How long the two parts of a frame took.
#[derive(Clone, Copy, Default)]
pub struct Frame {
    pub edits: Duration,
    pub pass: Duration,
}

pub trait Show {
    /// Edits the scene, then runs `PostUpdate`.
    fn frame(&mut self) -> Frame;
    /// The frame in which the scene was spawned.
    fn opening(&self) -> Frame {
        Frame::default()
    }
    /// A frame in which the scene is despawned.
    fn closing(&mut self) -> Frame {
        Frame::default()
    }
    /// The world matrices, in the order of the shape.
    fn matrices(&self) -> Vec<Affine3A>;
    /// The same, each worked out from its ancestors with no pass.
    fn current_matrices(&self) -> Vec<Affine3A> {
        self.matrices()
    }
    /// What our engine says of itself.
    fn stats(&self) -> Stats {
        Stats::default()
    }
}

#[derive(Component)]
struct Mover;

#[derive(Component)]
struct Tag<const BIT: u8>;

pub struct Staged<F: Flavor> {
    app: App,
    shape: Shape,
    moves: Vec<bool>,
    twist: Twist,
    entities: Vec<Entity>,
    movers: QueryState<&'static mut F::Local, With<Mover>>,
    rng: Rng,
    frames: u32,
    opening: Frame,
    flavor: PhantomData<F>,
}

/// Where the movers go in a frame.
pub fn destination(frame: u32) -> Vec3 {
    let angle = frame as f32 * 0.1;
    Vec3::new(angle.cos(), angle.sin(), 0.5)
}

pub fn any_local<F: Flavor>(rng: &mut Rng) -> F::Local {
    let mut vector = || Vec3::from_array([(); 3].map(|()| rng.f32() * 2.0 - 1.0));
    F::local(vector(), Quat::from_scaled_axis(vector()), 1.0 + vector() * 0.01)
}

impl<F: Flavor> Staged<F> {
    pub fn new(mut app: App, scene: &Scene) -> Self {
        let (shape, mut rng) = ((scene.shape)(), Rng::with_seed(SEED));
        // Lets the systems initialise, as they would have before a level is loaded.
        app.finish();
        app.update();
        let mut staged = Self {
            movers: app.world_mut().query_filtered(),
            moves: scene.choose_movers(&shape, &mut rng),
            entities: vec![Entity::PLACEHOLDER; shape.len()],
            twist: scene.twist,
            frames: 0,
            opening: Frame::default(),
            flavor: PhantomData,
            app,
            shape,
            rng,
        };
        staged.opening.edits = timed(|| staged.spawn_all());
        staged.opening.pass = staged.pass();
        staged
    }

    fn spawn_all(&mut self) {
        if self.twist != Twist::Shuffled {
            return (0..self.shape.len()).for_each(|node| self.spawn(node, self.shape[node]));
        }
        let mut order: Vec<_> = (0..self.shape.len()).collect();
        self.rng.shuffle(&mut order);
        order.iter().for_each(|&node| self.spawn(node, None));
        self.rng.shuffle(&mut order);
        for node in order {
            if let Some(parent) = self.shape[node] {
                self.link(node, parent);
            }
        }
    }

    fn spawn(&mut self, node: usize, parent: Option<usize>) {
        let local = any_local::<F>(&mut self.rng);
        let world = self.app.world_mut();
        let mut entity = match (parent.map(|up| ChildOf(self.entities[up])), self.moves[node]) {
            (None, false) => world.spawn(local),
            (None, true) => world.spawn((local, Mover)),
            (Some(link), false) => world.spawn((local, link)),
            (Some(link), true) => world.spawn((local, link, Mover)),
        };
        match self.twist {
            Twist::Sheared(every) if self.rng.usize(..every) == 0 => {
                entity.insert(Shear { xy: 0.1, xz: 0.05, yz: -0.1 });
            }
            Twist::Upright(every) if self.rng.usize(..every) == 0 => {
                entity.insert(Inherit { rotation: false, ..Inherit::ALL });
            }
            Twist::InheritAll => _ = entity.insert(Inherit::ALL),
            _ => {}
        }
        if let Twist::Archetypes(count) = self.twist {
            let bits = self.rng.u8(..count);
            macro_rules! tag {
                ($($bit:literal)*) => {$(
                    if bits >> $bit & 1 == 1 {
                        entity.insert(Tag::<$bit>);
                    }
                )*};
            }
            tag!(0 1 2 3 4 5 6 7);
        }
        self.entities[node] = entity.id();
    }

    fn link(&mut self, node: usize, parent: usize) {
        let link = ChildOf(self.entities[parent]);
        self.app.world_mut().entity_mut(self.entities[node]).insert(link);
    }

    fn edit(&mut self) {
        self.frames += 1;
        let to = destination(self.frames);
        let movers = self.movers.iter_mut(self.app.world_mut());
        movers.for_each(|mut local| F::translate(&mut local, to));
        match self.twist {
            Twist::Respawn(count) => (0..count).for_each(|_| self.respawn_a_rig()),
            Twist::Reparent(count) => (0..count).for_each(|_| self.reparent_a_bone()),
            Twist::Retag(count) => (0..count).for_each(|_| self.retag_a_node()),
            _ => {}
        }
    }

    fn any_root(&mut self) -> usize {
        self.rng.usize(..self.shape.len() / RIG) * RIG
    }

    fn respawn_a_rig(&mut self) {
        let root = self.any_root();
        self.app.world_mut().despawn(self.entities[root]);
        (root..root + RIG).for_each(|node| self.spawn(node, self.shape[node]));
    }

    fn reparent_a_bone(&mut self) {
        let (from, to, bone) = (self.any_root(), self.any_root(), self.rng.usize(1..RIG));
        self.link(from + bone, to + self.shape[bone].expect("a bone has a parent"));
    }

    fn retag_a_node(&mut self) {
        let entity = self.entities[self.rng.usize(..self.shape.len())];
        let mut entity = self.app.world_mut().entity_mut(entity);
        if entity.take::<Tag<0>>().is_none() {
            entity.insert(Tag::<0>);
        }
    }

    fn pass(&mut self) -> Duration {
        let time = timed(|| self.app.world_mut().run_schedule(PostUpdate));
        self.app.world_mut().clear_trackers();
        time
    }
}

impl<F: Flavor> Show for Staged<F> {
    fn frame(&mut self) -> Frame {
        Frame { edits: timed(|| self.edit()), pass: self.pass() }
    }

    fn opening(&self) -> Frame {
        self.opening
    }

    fn closing(&mut self) -> Frame {
        let (world, roots) = (
            self.app.world_mut(),
            self.entities.iter().zip(&self.shape).filter(|it| it.1.is_none()),
        );
        Frame {
            edits: timed(|| roots.for_each(|(&root, _)| _ = world.despawn(root))),
            pass: self.pass(),
        }
    }

    fn matrices(&self) -> Vec<Affine3A> {
        let global = |&entity| self.app.world().get(entity).expect("every node has a global");
        self.entities.iter().map(global).map(F::matrix).collect()
    }

    fn current_matrices(&self) -> Vec<Affine3A> {
        let poses = WorldPoses::<F>::new(self.app.world());
        let global = |&entity| poses.current_global_transform(entity).expect("there is no cycle");
        self.entities.iter().map(|entity| F::matrix(&global(entity))).collect()
    }

    fn stats(&self) -> Stats {
        stats::<F>(self.app.world())
    }
}
