//! The plugin's place among a game's systems, and its events.

use bevy_animation::prelude::*;
use bevy_animation::{advance_animations, animate_targets};
use bevy_app::AnimationSystems;
use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleCleanupPolicy;
use bevy_orrery_dropin::animation::{AnimationReport, OrreryAnimationPlugin};
use bevy_transform::prelude::*;

use crate::curves::plain_clip;
use crate::game::{BONES, Game, Number, Twins, id, node, record};

/// Each order is against the order of adding, and so would not come about by chance.
fn add_ordered_systems(game: &mut Game) {
    let turn = |angle: f32| {
        move |bones: Query<(&Number, &mut Transform)>| {
            let head = bones.into_iter().filter(|(number, _)| **number == Number::Bone(1));
            head.for_each(|(_, mut head)| head.rotate_y(angle));
        }
    };
    let weigh = |players: Query<&mut AnimationPlayer>, mut weight: Local<f32>| {
        *weight += 0.1;
        players.into_iter().for_each(|mut player| _ = player.play(node(2)).set_weight(*weight));
    };
    let systems = (
        turn(0.5).after(animate_targets).in_set(AnimationSystems),
        turn(0.25).after(AnimationSystems).before(TransformSystems::Propagate),
        weigh.after(advance_animations).before(animate_targets),
        turn(1.0).before(animate_targets),
    );
    game.app.add_systems(PostUpdate, systems);
}

fn spawn_crowd(game: &mut Game, rigs: usize, bones: usize) {
    let clips = [(); 2].map(|()| plain_clip(&mut game.rng, bones));
    let clips = clips.map(|clip| game.add_clip(clip));
    let graph = game.add_graph(AnimationGraph::from_clips(clips).0);
    for rig in 0..rigs {
        game.spawn_rig(graph, bones);
        game.player(rig).play(node(1)).repeat().set_speed(1.0 + rig as f32 * 0.01);
    }
}

#[test]
fn systems_that_were_there_before_keep_their_order() {
    let mut twins = Twins::new(0);
    twins.edit(add_ordered_systems).edit(|game| spawn_crowd(game, 2, BONES)).play(6);
    assert_eq!(twins.report().fast, 2 * BONES);
}

#[test]
fn systems_that_come_later_get_their_order() {
    assert_eq!(Twins::in_mid_play().edit(add_ordered_systems).play(6).report().fast, 2 * BONES);
}

#[test]
fn a_crowd_is_propagated_in_its_frame_by_either_transform_plugin() {
    for seed in 0..2 {
        let mut twins = Twins::new(seed);
        twins.edit(|game| spawn_crowd(game, 500, 8)).play(5);
        assert_eq!(twins.report().fast, 4000);
        let globals = |game: &Game| {
            let global = |&bone| game.app.world().get::<GlobalTransform>(bone).unwrap().affine();
            game.bones.iter().map(global).collect::<Vec<_>>()
        };
        let (expected, found) = (globals(&twins.bevys), globals(&twins.ours));
        assert!(expected.iter().zip(found).all(|(a, b)| a.abs_diff_eq(b, 1e-5)));
    }
}

/// As Bevy's loader spawns a file with many animated roots.
#[test]
fn many_players_each_take_their_own_part_of_one_clip() {
    let mut twins = Twins::new(1);
    twins.edit(|game| {
        let clip = plain_clip(&mut game.rng, 300);
        let graph = AnimationGraph::from_clip(game.add_clip(clip)).0;
        let graph = game.add_graph(graph);
        for target in 0..300 {
            game.spawn_rig(graph, 0);
            game.spawn_bone(target, target);
            game.player(target).play(node(1)).repeat().seek_to(target as f32 * 0.001);
        }
    });
    assert_eq!(twins.play(5).report().fast, 300);
}

#[test]
fn a_game_that_arranges_bevys_systems_itself_keeps_them() {
    fn throttle(game: &mut Game) {
        let policy = ScheduleCleanupPolicy::RemoveSystemsOnly;
        game.app.remove_systems_in_set(PostUpdate, animate_targets, policy).unwrap();
        let in_turns = |mut is_on: Local<bool>| {
            *is_on = !*is_on;
            *is_on
        };
        game.app
            .add_systems(PostUpdate, animate_targets.run_if(in_turns).after(advance_animations));
    }
    fn hurry(game: &mut Game) {
        game.app.add_systems(PostUpdate, advance_animations.before(AnimationSystems));
    }

    for arrange in [throttle, hurry] {
        let mut twins = Twins::new(1);
        twins.edit(arrange).edit(|game| spawn_crowd(game, 1, BONES)).play(6);
        assert_eq!(AnimationReport::of(twins.ours.app.world()), None);
    }
}

#[test]
fn footsteps_fire_and_leave_their_bone_on_the_fast_path() {
    let mut twins = Twins::in_mid_play();
    twins.edit(|game| {
        game.clip(0).add_event_fn_to_target(id(3), 0.25, record);
        game.clip(1).add_event_fn_to_target(id(3), 0.0, record);
        game.clip(1).add_event_fn(0.0, record);
    });
    for _ in 0..80 {
        assert_eq!(twins.play(1).report().fast, 2 * BONES);
    }
    assert!(twins.events >= 10);
}

#[test]
fn a_system_may_need_what_start_up_makes() {
    #[derive(Resource)]
    struct Level;
    struct Needy;
    impl FromWorld for Needy {
        fn from_world(world: &mut World) -> Self {
            world.resource::<Level>();
            Self
        }
    }

    let mut app = Twins::new(0).ours.app;
    app.add_systems(Startup, |mut commands: Commands| commands.insert_resource(Level));
    app.add_systems(PostUpdate, |_: Local<Needy>| {}).finish();
    app.update();
    assert!(AnimationReport::of(app.world()).is_some());
}

#[test]
fn without_bevys_plugin_there_is_a_warning() {
    let mut app = App::new();
    app.add_plugins(OrreryAnimationPlugin::default());
    let warnings = orrery_testkit::warnings_of(|| (0..2).for_each(|_| app.update()));
    assert!(matches!(&warnings[..], [only] if only.contains("needs Bevy's AnimationPlugin")));
    assert_eq!(AnimationReport::of(app.world()), None);
}
