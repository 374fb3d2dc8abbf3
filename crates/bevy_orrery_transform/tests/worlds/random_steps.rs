//! Random frames, steps and writes, against a model that keeps both ends of every step.

use bevy_ecs::entity_disabling::Disabled;
use fastrand::Rng;
use orrery_testkit::{any_pose, for_all};
use proptest::prelude::any;

use crate::*;

/// A disabling component that rules out reading whole tables.
#[derive(Component)]
#[component(storage = "SparseSet")]
struct Asleep;

/// The authored pose of a node, and the one before it.
#[derive(Clone, Copy)]
struct Model {
    node: Entity,
    previous: Transform,
    current: Transform,
    is_marked: bool,
}

impl Model {
    fn shown(&self, fraction: f32) -> Transform {
        let Self { previous, current, .. } = self;
        let fraction = if self.is_marked { fraction } else { 1.0 };
        Transform {
            translation: previous.translation.lerp(current.translation, fraction),
            rotation: previous.rotation.slerp(current.rotation, fraction),
            scale: previous.scale.copysign(current.scale).lerp(current.scale, fraction),
        }
    }

    /// Writes one field or all, to the node and to the model.
    fn write(&mut self, world: &mut World, rng: &mut Rng, within_a_step: bool) {
        let ((translation, rotation, scale), choice) = (any_pose(rng.u64(..)), rng.u8(..5));
        // Outside a step, a scale that crossed zero would leave the model to guess at rounding.
        let shown = *world.get::<Transform>(self.node).unwrap();
        let scale = if within_a_step { scale } else { shown.scale + 0.1 * shown.scale.signum() };
        let edit = |local: &mut Transform| match choice {
            0 => local.translation = translation,
            1 => local.rotation = rotation,
            2 => local.scale = scale,
            _ => *local = Transform { translation, rotation, scale },
        };
        let mut written = shown;
        edit(&mut written);
        let shift = |end: Transform| Transform {
            translation: end.translation + written.translation - shown.translation,
            rotation: (written.rotation * shown.rotation.inverse() * end.rotation).normalize(),
            scale: end.scale + written.scale - shown.scale,
        };
        let previous = self.previous.with_scale(self.previous.scale.copysign(self.current.scale));
        (self.previous, self.current) = match choice {
            4 => (written, written),
            _ if within_a_step => (self.previous, written),
            _ => (shift(previous), shift(self.current)),
        };
        match choice {
            4 => world.entity_mut(self.node).teleport(self.current).unwrap(),
            _ => edit(&mut world.get_mut::<Transform>(self.node).unwrap()),
        }
    }
}

#[derive(Resource)]
struct Models(Vec<Model>, Rng);

fn step(world: &mut World) {
    world.resource_scope(|world, mut models: Mut<Models>| {
        let Models(models, rng) = &mut *models;
        for model in models {
            let local = *world.get::<Transform>(model.node).unwrap();
            assert!(local.compute_affine().abs_diff_eq(model.current.compute_affine(), 1e-3));
            model.current = local;
            model.previous = model.current;
            if rng.bool() {
                model.write(world, rng, true);
            }
        }
    });
}

fn edit_between_frames(world: &mut World, model: &mut Model, rng: &mut Rng) {
    let mut node = world.entity_mut(model.node);
    match rng.u8(..16) {
        0..3 => model.write(world, rng, false),
        3 => node.get_mut::<Transform>().unwrap().set_changed(),
        4 => _ = node.insert(Disabled),
        5 => _ = node.remove::<Disabled>(),
        6 if model.is_marked => model.is_marked = node.take::<Interpolated>().is_none(),
        6 => {
            node.insert(Interpolated);
            (model.is_marked, model.previous) = (true, model.current);
        }
        _ => {}
    }
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs a clock")]
fn each_frame_shows_what_the_model_does() {
    for_all(60, any::<u64>(), |seed| {
        let (mut game, mut rng) = (Game::new(), Rng::with_seed(seed));
        if rng.bool() {
            let asleep = game.register_component::<Asleep>();
            game.resource_mut::<bevy_ecs::entity_disabling::DefaultQueryFilters>()
                .register_disabling_component(asleep);
        }
        let spawn = |_| {
            let (node, local) = (game.spawn((at(0.0), Interpolated)).id(), at(0.0));
            Model { node, previous: local, current: local, is_marked: true }
        };
        let models = Models((0..6).map(spawn).collect(), rng.fork());
        game.0.insert_resource(models).add_systems(FixedPostUpdate, step);
        let mut time = 0;
        for _ in 0..60 {
            let frame = [0, 10, 35, 60, 100, 240][rng.usize(..6)];
            game.play(frame);
            time += frame;
            game.resource_scope(|world, mut models: Mut<Models>| {
                for model in &mut models.0 {
                    let expected = model.shown((time % STEP) as f32 / STEP as f32).compute_affine();
                    let found = world.get::<GlobalTransform>(model.node).unwrap().affine();
                    assert!(found.abs_diff_eq(expected, 1e-3), "{found} for {expected}");
                    edit_between_frames(world, model, &mut rng);
                    let authored =
                        world.poses().authored_transform(model.node).unwrap().compute_affine();
                    assert!(authored.abs_diff_eq(model.current.compute_affine(), 1e-3));
                }
            });
        }
    });
}
