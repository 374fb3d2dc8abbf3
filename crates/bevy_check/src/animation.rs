//! Plays sample models, as Bevy's loader makes them, under Bevy's animation and under ours.

use std::time::Duration;

use bevy::animation::AnimationTargetId;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_orrery_dropin::animation::{AnimationReport, OrreryAnimationPlugin};
use bevy_orrery_dropin::prelude::*;

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared");
const FOX: &str = "gltf/Fox/Fox.glb";
const FRAMES: usize = 300;
const FADE_EVERY: usize = 35;

#[derive(Clone, Copy)]
enum Plugins {
    Stock,
    OurAnimation,
    Both,
}

/// A target's world transform and morph weights.
type Pose = (AnimationTargetId, GlobalTransform, Vec<f32>);

struct Game {
    app: App,
    /// The node of each of the file's clips.
    nodes: Vec<AnimationNodeIndex>,
}

impl Game {
    fn new(plugins: Plugins, model: &'static str) -> Self {
        let assets = AssetPlugin { file_path: SAMPLES.into(), ..default() };
        let bevys = DefaultPlugins.build().disable::<bevy::log::LogPlugin>().set(assets);
        let mut app = App::new();
        match plugins {
            Plugins::Stock => app.add_plugins(bevys),
            Plugins::OurAnimation => app.add_plugins((bevys, OrreryAnimationPlugin::default())),
            Plugins::Both => app.add_plugins((
                bevys.disable::<TransformPlugin>().add(OrreryTransformPlugin::default()),
                OrreryAnimationPlugin::default(),
            )),
        };
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(17)));
        app.finish();
        app.cleanup();

        let server = app.world().resource::<AssetServer>().clone();
        let file = server.load::<Gltf>(model);
        while !server.is_loaded_with_dependencies(&file) {
            let state = server.recursive_dependency_load_state(&file);
            assert!(!state.is_failed(), "{model}: {state:?}");
            app.update();
        }
        let file = app.world().resource::<Assets<Gltf>>().get(&file).unwrap();
        let (graph, nodes) = AnimationGraph::from_clips(file.animations.clone());
        let scene = WorldAssetRoot(file.scenes[0].clone());
        let graph = AnimationGraphHandle(app.world_mut().add_asset(graph));
        app.world_mut().spawn(scene);
        app.update();

        let world = app.world_mut();
        let players: Vec<_> =
            world.query_filtered::<Entity, With<AnimationPlayer>>().iter(world).collect();
        for player in players {
            world.entity_mut(player).insert((graph.clone(), AnimationTransitions::new()));
        }
        Self { app, nodes }
    }

    /// Goes from clip to clip. Every other fade is cut short by the next, and every third goes backwards.
    fn frame(&mut self, frame: usize) -> Vec<Pose> {
        let world = self.app.world_mut();
        if frame.is_multiple_of(FADE_EVERY) {
            let turn = frame / FADE_EVERY;
            let fade = Duration::from_millis([300, 900][turn % 2]);
            let mut players = world.query::<(&mut AnimationTransitions, &mut AnimationPlayer)>();
            for (mut transitions, mut player) in players.iter_mut(world) {
                let next = transitions.play(&mut player, self.nodes[turn % self.nodes.len()], fade);
                next.repeat().set_speed([1.0, 1.4, -0.8][turn / 2 % 3]);
            }
        }
        self.app.update();
        let world = self.app.world_mut();
        let mut targets =
            world.query::<(&AnimationTargetId, &GlobalTransform, Option<&MorphWeights>)>();
        let pose = |(&id, &global, morphs): (_, _, Option<&MorphWeights>)| {
            (id, global, morphs.map_or_else(Vec::new, |morphs| morphs.weights().to_vec()))
        };
        let mut poses: Vec<Pose> = targets.iter(world).map(pose).collect();
        poses.sort_by_key(|pose| pose.0);
        poses
    }
}

/// Returns the most targets that were on the fast path at once. None may be slow.
fn assert_plays_as_stock(plugins: Plugins, model: &'static str) -> usize {
    let (mut stock, mut ours) = (Game::new(Plugins::Stock, model), Game::new(plugins, model));
    let (mut before, mut moves, mut fast) = (Vec::new(), 0, 0);
    for frame in 0..FRAMES {
        let expected = stock.frame(frame);
        assert_eq!(expected, ours.frame(frame), "{model}, frame {frame}");
        moves += usize::from(expected != before);
        before = expected;
        let report = AnimationReport::of(ours.app.world()).unwrap();
        assert!(report.slow.is_empty(), "{model}, frame {frame}: {report}");
        fast = report.fast.max(fast);
    }
    assert!(moves > FRAMES / 2, "{model} moved in {moves} frames");
    fast
}

#[test]
fn the_fox_fades_from_clip_to_clip_as_in_bevy() {
    for plugins in [Plugins::OurAnimation, Plugins::Both] {
        assert_eq!(assert_plays_as_stock(plugins, FOX), 20);
    }
}

#[test]
fn splines_morphs_and_many_players_play_as_in_bevy() {
    for model in [
        "gltf-rich/03_all_animations/03_all_animations.gltf",
        "gltf-rich/MorphStressTest/MorphStressTest.glb",
        "gltf/06_parent-inverse-anim/06_parent-inverse-anim.gltf",
        "gltf/RecursiveSkeletons/RecursiveSkeletons.glb",
    ] {
        assert!(assert_plays_as_stock(Plugins::Both, model) > 0, "{model}");
    }
}
