//! 100,000 boxes in 1,000 groups, and the jobs that are timed on them.

use bevy_ecs::prelude::*;
use bevy_orrery::prelude::*;
use fastrand::Rng;

use crate::plain::{self, Shapes};
use orrery_bench::duel::{Times, timed};

const GROUPS: usize = 1000;
const SHAPES_A_GROUP: usize = 100;
/// The side of the square that the shapes stand on.
pub const SIDE: f32 = 1000.0;
pub const GROUND: Vec3 = Vec3::new(SIDE, 0.0, SIDE);
/// The longest side of a box.
pub const BOX: f32 = 2.0;

pub fn anywhere(rng: &mut Rng, size: Vec3) -> Vec3 {
    (Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 0.5) * size
}

/// Spawns `count` turned boxes around `parent`.
pub fn spawn_boxes(world: &mut World, rng: &mut Rng, parent: Entity, count: usize) -> Vec<Entity> {
    let one = |number| {
        let pose = Transform::from_translation(anywhere(rng, Vec3::new(60.0, 10.0, 60.0)))
            .with_rotation(Quat::from_scaled_axis(anywhere(rng, Vec3::splat(4.0))));
        let material = Material::rgb((number % 8) as f32 / 8.0, 0.5, 0.5);
        world.spawn((pose, Shape::cuboid(1.0, BOX, 1.5), material, Parent(parent))).id()
    };
    (0..count).map(one).collect()
}

pub struct Field {
    pub world: World,
    pub rng: Rng,
    pub shapes: Shapes,
    pub groups: Vec<Entity>,
    /// In no order.
    pub boxes: Vec<Entity>,
}

impl Field {
    pub fn new() -> Self {
        let (mut world, mut rng) = (World::new(), Rng::with_seed(2026));
        let (mut groups, mut boxes) = (Vec::new(), Vec::new());
        for _ in 0..GROUPS {
            let group = world.spawn(Transform::from_translation(anywhere(&mut rng, GROUND))).id();
            boxes.extend(spawn_boxes(&mut world, &mut rng, group, SHAPES_A_GROUP));
            groups.push(group);
        }
        rng.shuffle(&mut boxes);
        update_scene(&mut world);
        Self { shapes: world.query(), world, rng, groups, boxes }
    }

    fn any_ray(&mut self) -> Ray {
        let from = anywhere(&mut self.rng, GROUND) + Vec3::Y * 100.0;
        Ray::new(from, anywhere(&mut self.rng, GROUND) - from)
    }

    /// Times an update with the first pick after it, so that no work can be put off.
    fn update(&mut self, times: &mut Vec<std::time::Duration>) -> (Ray, Option<Hit>) {
        let ray = self.any_ray();
        (ray, timed(times, || update_scene(&mut self.world).pick(ray)).expect("nothing is shared"))
    }

    fn check_pick(&mut self, (ray, hit): (Ray, Option<Hit>), times: &mut Vec<std::time::Duration>) {
        let expected = timed(times, || plain::pick(&self.world, &mut self.shapes, ray));
        assert_eq!(hit.map(|hit| hit.path.node()), expected);
    }

    /// Times the pass and the update after some edits.
    fn frame(&mut self, [ours, pass]: &mut Times) {
        timed(pass, || propagate_world::<Transform>(&mut self.world));
        let picked = self.update(ours);
        self.check_pick(picked, &mut Vec::new());
    }

    /// Each of `nodes` goes its own way, this far in each frame, and turns back `reach` from its
    /// parent. The reference is the pass.
    pub fn travel(&mut self, nodes: Vec<Entity>, step: f32, reach: f32) -> impl FnMut(&mut Times) {
        let heading = |node| (node, anywhere(&mut self.rng, GROUND).normalize() * step);
        let mut movers: Vec<_> = nodes.into_iter().map(heading).collect();
        move |times| {
            for (node, step) in &mut movers {
                let place = &mut self
                    .world
                    .get_mut::<Transform>(*node)
                    .expect("a node")
                    .into_inner()
                    .translation;
                *step =
                    Vec3::select((*place + *step).abs().cmpgt(Vec3::splat(reach)), -*step, *step);
                *place += *step;
            }
            self.frame(times);
        }
    }

    /// 1% of the boxes are despawned, and as many are spawned. The reference is the pass.
    pub fn churn(&mut self, times: &mut Times) {
        for _ in 0..self.boxes.len() / 100 {
            let (at, group) =
                (self.rng.usize(..self.boxes.len()), self.groups[self.rng.usize(..GROUPS)]);
            self.world.despawn(self.boxes[at]);
            self.boxes[at] = spawn_boxes(&mut self.world, &mut self.rng, group, 1)[0];
        }
        self.frame(times);
    }

    pub fn jitter(&mut self, [ours, theirs]: &mut Times) {
        for &node in &self.boxes[..self.boxes.len() / 100] {
            let mut local = self.world.get_mut::<Transform>(node).expect("a node");
            local.translation += anywhere(&mut self.rng, Vec3::splat(0.5));
        }
        // The plain loop needs the poses too, so neither is charged for the pass.
        propagate_world::<Transform>(&mut self.world);
        self.update(ours);
        let cached = self.world.resource::<SceneIndex>().bounds();
        let least = timed(theirs, || plain::bounds(&self.world, &mut self.shapes));
        assert!(cached.zip(least).is_some_and(|(cached, least)| cached.contains(&least)));
    }

    pub fn pick(&mut self, [ours, theirs]: &mut Times) {
        let (ray, index) = (self.any_ray(), self.world.resource::<SceneIndex>());
        let hit = timed(ours, || index.pick(ray)).expect("nothing is shared");
        self.check_pick((ray, hit), theirs);
    }

    /// A view straight down, which sees a square as wide as it is high.
    pub fn any_view(&mut self, height: f32) -> View {
        let camera = Camera::perspective(2.0 * 0.5_f32.atan());
        let above =
            Transform::from_translation(anywhere(&mut self.rng, GROUND * 0.8) + Vec3::Y * height);
        let pose = above.looking_to(Vec3::NEG_Y, Vec3::Z).into();
        View::new(&camera, &pose, Vec2::splat(800.0)).expect("a sound camera")
    }

    /// Returns the share of the boxes that it saw.
    pub fn draw(&mut self, [ours, theirs]: &mut Times) -> f64 {
        let view = self.any_view(SIDE / 10.0);
        let index = self.world.resource::<SceneIndex>();
        let list = timed(ours, || index.draw_list(&view)).expect("nothing is shared");
        let expected = timed(theirs, || plain::draw_list(&self.world, &mut self.shapes, &view));
        let count: usize = list.batches.iter().map(|batch| batch.instances.len()).sum();
        // A box that touches a plane may fall either way.
        assert!(count.abs_diff(expected.iter().map(Vec::len).sum()) <= 2);
        count as f64 / self.boxes.len() as f64
    }
}
