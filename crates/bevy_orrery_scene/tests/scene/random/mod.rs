//! After any sequence of edits, the index agrees with a plain recursion over every occurrence.
//!
//! A new feature joins in: its edits in `edits.rs` or `extras.rs`, its meaning in `plain.rs` or
//! `bent.rs`, its queries in `checks.rs` or `queries.rs`.

mod bent;
mod checks;
mod edits;
mod extras;
mod plain;
mod queries;

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_orrery_scene::prelude::*;
use bevy_orrery_transform::prelude::*;
use fastrand::Rng;
use orrery_testkit::{Hidden, any_pose, count, for_all, tally};
use proptest::prelude::any;

use crate::*;
use bent::Bent;
use checks::check;
use edits::Editor;

fn any_transform(rng: &mut Rng) -> Transform {
    let (translation, rotation, scale) = any_pose(rng.u64(..));
    Transform { translation, rotation, scale }
}

struct Game {
    app: App,
    editor: Editor,
}

impl Game {
    fn new(seed: u64) -> Self {
        let (mut app, mut rng) = (App::new(), Rng::with_seed(seed));
        if rng.bool() {
            app.world_mut().register_disabling_component::<Hidden>();
        }
        app.add_plugins(OrreryScenePlugin::default());
        Self { app, editor: Editor { nodes: Vec::new(), shared: Vec::new(), rng } }
    }

    /// Some edits, with frames between them in which the scene is not updated.
    fn edit(&mut self) {
        let Self { app, editor } = self;
        for _ in 0..editor.rng.u8(..16) {
            let world = app.world_mut();
            match editor.rng.u8(..40) {
                0..4 => world.resource_scope::<SceneIndex, _>(|world, _| editor.edit(world)),
                4..8 => editor.read(world),
                8..10 => world.clear_trackers(),
                10 => bevy_orrery_propagate::propagate_world::<Transform>(world),
                11 if editor.rng.u8(..8) == 0 => {
                    let aside = world.remove_resource::<SceneIndex>().unwrap();
                    editor.edit(world);
                    update_scene(world);
                    world.insert_resource(aside);
                }
                _ => editor.edit(world),
            }
        }
    }

    fn update_and_check(&mut self, subtrees: usize) {
        // An update ends by despawning what was released, which is an edit for the next one.
        loop {
            self.editor.break_cycles(self.app.world_mut());
            match self.editor.rng.bool() {
                true => self.app.update(),
                false => _ = update_scene(self.app.world_mut()),
            }
            if !self.editor.forget_despawned(self.app.world()) {
                break;
            }
        }
        check(self.app.world(), &mut self.editor, subtrees);
    }

    /// Cached boxes depend on the scene alone, not on how it came about.
    fn check_against_a_new_index(&mut self) {
        let Self { app, editor } = self;
        let boxes = |world: &mut World| {
            let all = update_scene(world).bounds();
            let of = |&node| world.resource::<SceneIndex>().bounds_of(world, node, None);
            (all, editor.nodes.iter().map(of).collect::<Vec<_>>())
        };
        let kept = boxes(app.world_mut());
        app.world_mut().remove_resource::<SceneIndex>();
        assert_eq!(kept, boxes(app.world_mut()));
    }
}

#[test]
fn the_index_follows_any_edits() {
    let counts = tally(|| {
        for_all(60, any::<u64>(), |seed| {
            let mut game = Game::new(seed);
            for _ in 0..30 {
                game.edit();
                game.update_and_check(12);
            }
            game.check_against_a_new_index();
        });
    });
    counts.assert_each(
        100,
        &[
            "scene",
            "subtree",
            "vertices",
            "unfit skin",
            "ball hit",
            "triangle hit",
            "strokes drawn",
        ],
    );
    assert!(counts.of("too deep") * 50 < counts.of("scene"), "{counts:?}");
}

/// A few moves among many items are followed one by one, and many in bulk.
#[test]
fn a_large_index_follows_nodes_that_jitter_stray_come_and_go() {
    for_all(3, any::<u64>(), |seed| {
        let mut game = Game::new(seed);
        game.editor.crowd(game.app.world_mut(), 600);
        let mut regulars = Vec::new();
        for round in 0..25 {
            game.edit();
            let size = game.editor.nodes.len() + game.editor.rng.usize(..12);
            game.editor.crowd(game.app.world_mut(), size);
            let Editor { nodes, rng, .. } = &mut game.editor;
            if round % 5 == 0 {
                regulars = rng.choose_multiple(
                    nodes
                        .iter()
                        .copied()
                        .filter(|&it| game.app.world().get::<Children>(it).is_none()),
                    20,
                );
            }
            let others = if rng.u8(..8) == 0 { 300 } else { 3 };
            for &node in rng.choose_multiple(&*nodes, others).into_iter().chain(&regulars) {
                let step = any_transform(rng).translation * rng.f32().powi(4);
                if let Some(mut local) = game.app.world_mut().get_mut::<Transform>(node) {
                    local.translation += step;
                }
            }
            game.update_and_check(2);
        }
        game.check_against_a_new_index();
    });
}

#[test]
fn an_index_follows_moves_on_several_threads() {
    orrery_testkit::start_threads();
    let mut game = Game::new(7);
    game.editor.crowd(game.app.world_mut(), 9000);
    for _ in 0..2 {
        let Editor { nodes, rng, .. } = &mut game.editor;
        for &node in nodes.iter().step_by(2) {
            let step = any_transform(rng).translation * 0.01;
            game.app.world_mut().get_mut::<Transform>(node).unwrap().translation += step;
        }
        game.update_and_check(2);
    }
}
