//! A bare world or an app, whose entities go by numbers that a stored copy shares.

use bevy_orrery::store::{ComponentList, Components, Spawned};
use serde::{Deserialize, Serialize};

use super::*;

pub const STEP: f64 = 0.04;

/// What a fixed step adds to the node's translation.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Velocity(pub Vec3);

impl Components for Velocity {
    fn list(list: &mut impl ComponentList) {
        list.add::<Self>("Velocity");
    }
}

pub type Snapshot = StoredScene<Velocity>;

pub struct Game {
    app: App,
    /// How long each frame has taken. `None` if the world is bare, and the app is never updated.
    frames: Option<Vec<f32>>,
    /// Some are despawned.
    pub nodes: Vec<Entity>,
}

fn fly(mut bodies: Query<(&Velocity, AnyOf<(&mut Transform, &mut Transform64)>)>) {
    for (&Velocity(velocity), (single, double)) in &mut bodies {
        single.into_iter().for_each(|mut it| it.translation += velocity);
        double.into_iter().for_each(|mut it| it.translation += velocity.as_dvec3());
    }
}

impl Game {
    pub fn new(has_app: bool) -> Self {
        let mut app = if has_app { app(0.0, STEP) } else { App::empty() };
        if has_app {
            app.add_systems(FixedUpdate, fly);
        }
        Self { app, frames: has_app.then(Vec::new), nodes: Vec::new() }
    }

    pub fn world(&self) -> &World {
        self.app.world()
    }

    pub fn world_mut(&mut self) -> &mut World {
        self.app.world_mut()
    }

    pub fn living(&self) -> Vec<Entity> {
        self.nodes.iter().copied().filter(|&it| self.world().get_entity(it).is_ok()).collect()
    }

    pub fn order_of_roots(&self) -> Vec<usize> {
        let mut roots = Vec::from_iter(self.living().into_iter().enumerate());
        roots.retain(|it| self.world().get::<Parent>(it.1).is_none());
        roots.sort_by_key(|it| it.1.index_u32());
        roots.into_iter().map(|it| it.0).collect()
    }

    /// Any entity with a `C` that fits.
    pub fn any_with<C: Component>(
        &self,
        rng: &mut Rng,
        fits: impl Fn(&C) -> bool,
    ) -> Option<Entity> {
        let mut all = self.living();
        all.retain(|&it| self.world().get(it).is_some_and(&fits));
        rng.choice(all)
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        let node = self.world_mut().spawn(bundle).id();
        self.nodes.push(node);
        node
    }

    /// Gives numbers to `top` and all below it.
    pub fn number(&mut self, top: Entity) {
        self.nodes.extend(Vec::from_iter(self.world().depth_first(top).unwrap()));
    }

    pub fn frame(&mut self, seconds: f32) {
        let Some(frames) = &mut self.frames else { return frame(self.world_mut(), seconds) };
        frames.push(seconds);
        self.app
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(seconds)));
        self.app.update();
    }

    /// A game whose clocks read the same, with this scene as it comes back from text or from bytes.
    pub fn reloaded(&self, as_text: bool) -> Self {
        let stored = Snapshot::of_scene_with_extra(self.world()).unwrap();
        let stored: Snapshot = match as_text {
            true => serde_json::from_str(&serde_json::to_string(&stored).unwrap()).unwrap(),
            false => postcard::from_bytes(&postcard::to_allocvec(&stored).unwrap()).unwrap(),
        };
        let mut twin = Self::new(self.frames.is_some());
        self.frames.iter().flatten().for_each(|&seconds| twin.frame(seconds));
        let spawned = stored.spawn(twin.world_mut());
        twin.nodes = self.nodes.clone();
        twin.renumber(&spawned);
        twin
    }

    pub fn renumber(&mut self, spawned: &Spawned) {
        for node in &mut self.nodes {
            *node = spawned.entities.get(node).copied().unwrap_or(Entity::PLACEHOLDER);
        }
    }
}
