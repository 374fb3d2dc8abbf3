//! Random graphs, clips and edits, frame by frame.

use std::cell::Cell;
use std::time::Duration;

use bevy_animation::prelude::*;
use bevy_animation::{AnimatedBy, AnimationTargetId, RepeatAnimation, animate_targets};
use bevy_app::PostUpdate;
use bevy_asset::{AssetEventSystems, AssetId, Assets};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use fastrand::Rng;
use proptest::prelude::{Strategy, any};

use crate::curves::{TYPES, eased, glowing, keyed};
use crate::game::{Game, Twins, id, node, record};

const TARGETS: usize = 6;
const CLIPS: usize = 4;
const GRAPHS: usize = 2;

#[derive(Component)]
struct Tag;

#[derive(Resource)]
struct Shelved(AssetId<AnimationGraph>, AnimationGraph);

fn any_weight(rng: &mut Rng) -> f32 {
    if rng.u8(..12) == 0 { 0.0 } else { [1.0, rng.f32(), rng.f32() * 2.0][rng.usize(..3)] }
}

fn any_mask(rng: &mut Rng) -> u64 {
    if rng.u8(..4) == 0 { rng.u64(..8) } else { 0 }
}

fn any_curves(rng: &mut Rng) -> Vec<VariableCurve> {
    let mut curves = Vec::new();
    for property in 0..4 {
        let curve_type = rng.usize(..TYPES);
        curves.extend((rng.u8(..4) > 0).then(|| keyed(rng, property, curve_type)));
    }
    // These are Bevy's to play. The last two may be second curves for their property.
    match rng.u8(..40) {
        0 => curves.push(glowing(rng)),
        1 => curves.push(eased(rng)),
        2 => curves.push(keyed(rng, 1, 0)),
        _ => {}
    }
    curves
}

fn any_clip(rng: &mut Rng) -> AnimationClip {
    let mut clip = AnimationClip::default();
    for target in 0..TARGETS {
        if rng.u8(..5) > 0 {
            clip.curves_mut().insert(id(target), any_curves(rng));
        }
        if rng.u8(..4) == 0 {
            clip.add_event_fn_to_target(id(target), rng.u8(..8) as f32 * 0.04, record);
        }
    }
    clip.add_event_fn(rng.f32() * 0.3, record);
    clip.set_duration(0.3 + rng.f32() * 0.6);
    clip
}

fn any_node_type(game: &mut Game) -> AnimationNodeType {
    match game.rng.u8(..6) {
        0 => AnimationNodeType::Blend,
        1 => AnimationNodeType::Add,
        _ => AnimationNodeType::Clip(game.clips[game.rng.usize(..CLIPS)].clone()),
    }
}

/// Edges lead to later nodes, so there is no cycle. Few start at a clip.
fn add_any_edge(graph: &mut AnimationGraph, to: usize, rng: &mut Rng) {
    let mut from = rng.usize(..to);
    let is_wild = rng.u8(..60) == 0;
    while !is_wild && from > 0 && matches!(graph[node(from)].node_type, AnimationNodeType::Clip(_))
    {
        from -= 1;
    }
    graph.add_edge(node(from), node(to));
}

fn add_any_node(graph: &mut AnimationGraph, node_type: AnimationNodeType, rng: &mut Rng) {
    let (mask, weight) = (any_mask(rng), any_weight(rng));
    let new = graph.graph.add_node(AnimationGraphNode { node_type, mask, weight }).index();
    for _ in 0..[1, 1, 1, 2][rng.usize(..4)] {
        add_any_edge(graph, new, rng);
    }
}

fn any_graph(game: &mut Game) -> AnimationGraph {
    let mut graph = AnimationGraph::new();
    for _ in 0..game.rng.usize(2..10) {
        add_any_node(&mut graph, any_node_type(game), &mut game.rng);
    }
    for _ in 0..TARGETS {
        graph.add_target_to_mask_group(id(game.rng.usize(..TARGETS)), game.rng.u32(..3));
    }
    graph
}

fn play_any(player: &mut AnimationPlayer, rng: &mut Rng) {
    let repeats = [RepeatAnimation::Never, RepeatAnimation::Count(2), RepeatAnimation::Forever];
    (player.start(node(rng.usize(..10))))
        .set_repeat(repeats[rng.usize(..5).min(2)])
        .set_speed([1.0, 1.0, -1.0, 2.3, -0.4][rng.usize(..5)])
        .set_weight(any_weight(rng));
}

fn spawn_any_rig(game: &mut Game) {
    let (graph, rng) = (game.rng.usize(..GRAPHS), &mut game.rng.fork());
    let player = game.spawn_rig(graph, TARGETS);
    (0..8).for_each(|_| play_any(&mut game.player(player), rng));
}

fn edit_a_player(game: &mut Game, rng: &mut Rng) {
    let graph = AnimationGraphHandle(game.graphs[rng.usize(..GRAPHS)].clone());
    let mut entity = game.app.world_mut().entity_mut(game.players[rng.usize(..game.players.len())]);
    let mut player = entity.get_mut::<AnimationPlayer>().unwrap();
    let any_node = node(rng.usize(..10));
    match rng.u8(..14) {
        0..3 => play_any(&mut player, rng),
        3 => _ = player.stop(any_node),
        4 => _ = player.animation_mut(any_node).map(|it| it.pause()),
        5 => _ = player.resume_all(),
        6 => _ = player.animation_mut(any_node).map(|it| it.seek_to(rng.f32() * 0.3)),
        7..10 => {
            let mut transitions = entity.take::<AnimationTransitions>().unwrap();
            let fade = Duration::from_millis(rng.u64(..300));
            transitions.play(&mut entity.get_mut().unwrap(), any_node, fade).repeat();
            entity.insert(transitions);
        }
        10 => _ = entity.remove::<AnimationGraphHandle>(),
        11 => _ = entity.insert(Disabled),
        _ => _ = entity.insert(graph).remove::<Disabled>(),
    }
}

fn edit_a_bone(game: &mut Game, rng: &mut Rng) {
    let (player, target) = (rng.usize(..game.players.len()), rng.usize(..=TARGETS));
    let by = AnimatedBy(game.players[player]);
    let bone = game.bones[rng.usize(..game.bones.len())];
    let Ok(mut bone) = game.app.world_mut().get_entity_mut(bone) else {
        game.spawn_bone(player, target);
        return;
    };
    match rng.u8(..12) {
        0 => _ = bone.remove::<AnimatedBy>(),
        1 => _ = bone.remove::<AnimationTargetId>(),
        2 | 3 => _ = bone.insert((by, id(target))).remove::<Disabled>(),
        4 => _ = bone.get_mut::<AnimatedBy>().map(|mut it| *it = by),
        5 => _ = bone.get_mut::<AnimationTargetId>().map(|mut it| *it = id(target)),
        6 => _ = bone.insert(Disabled),
        7 => _ = bone.insert(Tag),
        8 => bone.get_mut::<Transform>().unwrap().rotate_x(1.0),
        9 => bone.despawn(),
        _ => _ = game.spawn_bone(player, target),
    }
}

fn edit_a_clip(game: &mut Game, rng: &mut Rng) {
    let (handle, target) = (game.clips[rng.usize(..CLIPS)].id(), id(rng.usize(..TARGETS)));
    let assets = game.assets::<AnimationClip>();
    match rng.u8(..8) {
        0 => return drop(assets.remove(handle)),
        1 | 2 => return assets.insert(handle, any_clip(rng)).unwrap(),
        _ => {}
    }
    let Some(tracked) = assets.get_mut(handle) else { return };
    let clip = if rng.u8(..4) == 0 { tracked.into_inner_untracked() } else { tracked.into_inner() };
    match rng.u8(..4) {
        0 => _ = clip.curves_mut().remove(&target),
        1 => clip.add_event_fn_to_target(target, rng.f32() * 0.3, record),
        _ => {
            // First, so that the new curves can get the addresses of the old.
            clip.curves_mut().entry(target).or_default().clear();
            clip.curves_mut().entry(target).or_default().extend(any_curves(rng));
        }
    }
}

fn edit_a_graph(game: &mut Game, rng: &mut Rng) {
    let (handle, node_type) = (game.graphs[rng.usize(..GRAPHS)].id(), any_node_type(game));
    let world = game.app.world_mut();
    // The same graph comes back: one with fewer nodes can make Bevy panic.
    if let Some(Shelved(id, graph)) = world.remove_resource() {
        game.assets().insert(id, graph).unwrap();
    } else if rng.u8(..20) == 0 {
        let graph = world.resource_mut::<Assets<AnimationGraph>>().remove(handle).unwrap();
        return world.insert_resource(Shelved(handle, graph));
    }
    let assets = game.assets::<AnimationGraph>();
    let tracked = assets.get_mut(handle).unwrap();
    let graph =
        if rng.u8(..4) == 0 { tracked.into_inner_untracked() } else { tracked.into_inner() };
    let index = rng.usize(1..graph.graph.node_count());
    match rng.u8(..8) {
        0 | 1 => graph[node(index)].weight = any_weight(rng),
        2 => graph[node(index)].mask = rng.u64(..8),
        3 => _ = graph.mask_groups.insert(id(rng.usize(..TARGETS)), rng.u64(..8)),
        4 => add_any_edge(graph, index, rng),
        5 => _ = graph.remove_edge(node(rng.usize(..index)), node(index)),
        6 => graph[node(index)].node_type = node_type,
        _ => add_any_node(graph, node_type, rng),
    }
}

fn edit_anything(game: &mut Game) {
    let rng = &mut game.rng.fork();
    for _ in 0..rng.usize(..3) {
        match rng.u8(..21) {
            0..7 => edit_a_player(game, rng),
            7..12 => edit_a_bone(game, rng),
            12..16 => edit_a_clip(game, rng),
            16..20 => edit_a_graph(game, rng),
            _ => spawn_any_rig(game),
        }
    }
}

#[test]
fn random_games_play_as_in_bevy() {
    let (fast, slow, events) = (Cell::new(0), Cell::new(0), Cell::new(0));
    orrery_testkit::for_all(60, any::<u64>().no_shrink(), |seed| {
        let mut twins = Twins::new(seed);
        twins.edit(|game| {
            // A game's other systems decide whether an edit is announced before it is played.
            match game.rng.bool() {
                true => {
                    game.app.configure_sets(PostUpdate, AssetEventSystems.before(animate_targets))
                }
                false => {
                    game.app.configure_sets(PostUpdate, AssetEventSystems.after(animate_targets))
                }
            };
            for _ in 0..CLIPS {
                let clip = any_clip(&mut game.rng);
                game.add_clip(clip);
            }
            for _ in 0..GRAPHS {
                let graph = any_graph(game);
                game.add_graph(graph);
            }
            (0..3).for_each(|_| spawn_any_rig(game));
        });
        for _ in 0..60 {
            let report = twins.play(1).edit(edit_anything).report();
            fast.update(|count| count + report.fast);
            slow.update(|count| count + report.slow.len());
        }
        events.update(|count| count + twins.events);
    });
    let (fast, slow) = (fast.get(), slow.get());
    assert!(fast > slow && slow > 0 && events.get() > 0, "{fast} fast, {slow} slow");
}
