//! A clone, a stored copy and an undo each give the same scene.

use bevy_orrery::scene::SharedRoot;

use super::checks::{authored, checked_frame, local};
use super::game::Snapshot;
use super::*;

pub const COUNTED: [&str; 4] = ["clone", "driven clone", "twin", "undone"];

/// Whether all that drives the nodes of this subtree is within it, or else a goal that it does not move.
fn is_closed(game: &Game, top: Entity) -> bool {
    let world = game.world();
    let own: Vec<_> = world.depth_first(top).unwrap().collect();
    let is_attached_across = |it: Entity| {
        world
            .get(it)
            .map(AttachedTo::target)
            .is_some_and(|target| own.contains(&it) != own.contains(&target))
    };
    let reaches_out = |it: Entity| {
        world.get::<Reach>(it).is_some()
            && own.contains(&it)
            && plain::leaders(world, it).take(3).any(|it| !own.contains(&it))
    };
    let is_played = world.ancestors(top).unwrap().any(|it| world.get::<ClipPlayer>(it).is_some());
    let is_aimed_at = |it: Entity| {
        let goals =
            [world.get::<Aim>(it).map(|it| it.goal), world.get::<Reach>(it).map(|it| it.goal)];
        !own.contains(&it) && own.iter().any(|&node| goals.contains(&Some(node.into())))
    };
    !(is_played
        || world.get::<SharedRoot>(top).is_some()
        || game
            .living()
            .into_iter()
            .any(|it| is_attached_across(it) || reaches_out(it) || is_aimed_at(it)))
}

pub fn clone_and_play(game: &mut Game, rng: &mut Rng) {
    let top =
        rng.choice(game.living().into_iter().filter(|&it| is_closed(game, it)).collect::<Vec<_>>());
    let Some(top) = top else { return checked_frame(game, rng) };
    let copy = game.world_mut().duplicate_subtree(top).unwrap();
    game.number(copy);
    let [originals, copies] =
        [top, copy].map(|it| Vec::from_iter(game.world().depth_first(it).unwrap()));
    for _ in 0..3 {
        checked_frame(game, rng);
        let world = game.world();
        for (&original, &copy) in originals.iter().zip(&copies) {
            assert_eq!(local(world, copy), local(world, original), "{copy} of {original}");
            assert_eq!(authored(world, copy), authored(world, original));
            count(if local(world, copy) == authored(world, copy) {
                "clone"
            } else {
                "driven clone"
            });
        }
    }
    let _ = game.world_mut().despawn_subtree(copy);
    checked_frame(game, rng);
}

/// What is authored of each entity, with numbers for the entities that it names.
fn description(game: &Game) -> Vec<String> {
    let (world, living) = (game.world(), game.living());
    let number = |node: Entity| living.iter().position(|&it| it == node);
    let describe = |&node: &Entity| {
        let entity = world.entity(node);
        let links = [
            entity.get().map(Parent::parent),
            entity.get().map(AttachedTo::target),
            entity.get().map(Use::root),
        ];
        let children =
            Vec::from_iter(entity.get::<Children>().into_iter().flatten().map(|&it| number(it)));
        let time = entity.get::<ClipPlayer>().map(|it| it.playback(0).map(|it| it.time()));
        let has = [
            entity.contains::<Aim>(),
            entity.contains::<Reach>(),
            entity.contains::<FloatingOrigin>(),
            entity.contains::<Interpolated>(),
        ];
        let others = (
            entity.get().map(Name::as_str),
            entity.get::<Rider>(),
            entity.get::<Shear>(),
            entity.get::<Switch>(),
        );
        format!(
            "{:?}",
            (
                number(node),
                links.map(|it| it.and_then(number)),
                children,
                time,
                has,
                others,
                authored(world, node)
            )
        )
    };
    living.iter().map(describe).collect()
}

#[track_caller]
fn assert_same(found: Vec<String>, wanted: Vec<String>) {
    assert_eq!(found.len(), wanted.len());
    found.iter().zip(&wanted).for_each(|(found, wanted)| assert_eq!(found, wanted));
}

pub fn edit_and_undo(game: &mut Game, rng: &mut Rng) {
    checked_frame(game, rng);
    let (snapshot, before) =
        (Snapshot::of_scene_with_extra(game.world()).unwrap(), description(game));
    for _ in 0..6 {
        edits::edit(game, rng);
        if rng.u8(..4) == 0 {
            checked_frame(game, rng);
        }
    }
    let restored = snapshot.restore(game.world_mut()).unwrap();
    game.renumber(&restored);
    drop(restored);
    assert_same(description(game), before);
    count("undone");
    checked_frame(game, rng);
}

pub fn assert_twins(game: &Game, twin: &Game) {
    assert_same(description(twin), description(game));
    for (node, other) in game.living().into_iter().zip(twin.living()) {
        let shown = |game: &Game, node| {
            let world = game.world();
            let is_visible =
                world.get::<Shape>(node).and(world.get::<InheritedVisibility>(node).copied());
            (
                local(world, node),
                world.get::<GlobalTransform>(node).copied(),
                is_visible.map(|it| it.get()),
            )
        };
        assert_eq!(shown(twin, other), shown(game, node), "{node}");
        count("twin");
    }
}
