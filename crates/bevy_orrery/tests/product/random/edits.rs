//! Random edits of each feature. Each depends only on its seed, and on what a stored copy shares.

use bevy_orrery::scene::SharedRoot;

use super::game::Velocity;
use super::*;

pub const COUNTED: [&str; 7] =
    ["kept in place", "attached", "shared", "unshared", "duplicated", "despawned", "player edited"];
const NAMES: [&str; 5] = ["hip", "knee", "foot", "head", "prop"];
/// Copies stop here, since they can double a scene.
const MOST_NODES: usize = 70;

fn vector(rng: &mut Rng) -> Vec3 {
    Vec3::from_array([(); 3].map(|()| rng.f32() * 2.0 - 1.0))
}

fn local(rng: &mut Rng) -> Transform {
    let scale = match rng.u8(..8) {
        0 => Vec3::ONE + vector(rng) * 0.2,
        1 => Vec3::new(-1.0, 1.0, 1.0),
        _ => Vec3::ONE,
    };
    Transform {
        translation: vector(rng) * 2.0,
        rotation: Quat::from_scaled_axis(vector(rng) * 2.0),
        scale,
    }
}

fn clip(name: &str, rng: &mut Rng) -> Clip {
    let mut tracks = Vec::new();
    for path in ["", "hip", "hip/knee", "hip/knee/foot", "hip/head"] {
        let keys = [(); 3].map(|()| local(rng));
        let all = [
            Values::Translation(keys.map(|it| it.translation).into()),
            Values::Rotation(keys.map(|it| it.rotation).into()),
            Values::Scale(keys.map(|it| it.scale.abs()).into()),
            Values::Weights(keys.map(|it| it.translation.x).into()),
            Values::Visibility(keys.map(|it| it.translation.y > -1.5).into()),
        ];
        let odds = if path.is_empty() { 12 } else { 2 };
        let chosen = all.into_iter().filter(|_| rng.u8(..odds) == 0);
        tracks.extend(chosen.map(|values| Track::new(path, [0.0, 0.3, 0.5], values)));
    }
    Clip::new(name, tracks).unwrap()
}

fn spawn_rig(game: &mut Game, rng: &mut Rng) -> Entity {
    let mut player = ClipPlayer::new(["a", "b"].map(|name| clip(name, rng)));
    player.play("a").unwrap();
    let top = game.spawn((local(rng), player));
    let mut bone = |name, parent| {
        game.spawn((
            Name::new(name),
            local(rng),
            Shape::Sphere { radius: 0.3 },
            MorphWeights(vec![0.5]),
            Parent(parent),
        ))
    };
    let hip = bone("hip", top);
    let knee = bone("knee", hip);
    _ = (bone("foot", knee), bone("head", hip));
    top
}

fn spawn_node(game: &mut Game, rng: &mut Rng) -> Entity {
    let (name, local, far) =
        (Name::new(NAMES[rng.usize(..5)]), local(rng), vector(rng).as_dvec3() * 300.0);
    match rng.u8(..6) {
        0 => game.spawn(Transform64::from(local).with_translation(far)),
        1 => game.spawn((local, Rider::from_offset(far))),
        2 => spawn_rig(game, rng),
        3 => game.spawn((name, local)),
        _ => game.spawn((name, local, Shape::Sphere { radius: 0.5 })),
    }
}

pub fn populate(game: &mut Game, rng: &mut Rng) {
    let ship =
        game.spawn((Transform64::from_xyz(500.0, 0.0, 0.0), Interpolated, Velocity(Vec3::X * 9.0)));
    game.world_mut().entity_mut(ship).insert(FloatingOrigin::from_radius(20.0).unwrap());
    let [pilot, _] = [(); 2].map(|()| spawn_rig(game, rng));
    game.world_mut().entity_mut(pilot).insert(Parent(ship));
    (0..5).for_each(|_| _ = spawn_node(game, rng));
}

pub fn edit(game: &mut Game, rng: &mut Rng) {
    let living = game.living();
    let (Some(&node), Some(&other)) = (rng.choice(&living), rng.choice(&living)) else {
        return populate(game, rng);
    };
    match rng.u8(..10) {
        0..2 => edit_player(game, rng),
        2..4 => edit_pose(game.world_mut().entity_mut(node), rng),
        4..6 => edit_components(game.world_mut().entity_mut(node), other, rng),
        6..8 => edit_links(game.world_mut(), node, other, rng),
        _ => edit_scene(game, node, living.len() < MOST_NODES, rng),
    }
}

fn edit_player(game: &mut Game, rng: &mut Rng) {
    let Some(rig) = game.any_with(rng, |_: &ClipPlayer| true) else { return };
    let (mut rig, name) = (game.world_mut().entity_mut(rig), ["a", "b"][rng.usize(..2)]);
    let mut player = rig.get_mut::<ClipPlayer>().unwrap();
    match rng.u8(..14) {
        0 => _ = player.play(name).unwrap().set_repeat(Repeat::Once),
        1 | 2 => _ = player.fade_to(name, 0.2).unwrap(),
        3 => _ = player.blend([("a", rng.f32()), ("b", 0.5)], 0.1).unwrap(),
        4 => player.pause(),
        5 => player.resume(),
        6 => player.stop(),
        7 => _ = player.fade_to(&clip("guest", rng), 0.1).unwrap(),
        8 => _ = player.insert_clip(clip(name, rng)),
        9 => _ = player.layer(1).set_mask(Mask::only("knee")).fade_to(name, 0.1).unwrap(),
        10 => player
            .playback_mut(0)
            .into_iter()
            .for_each(|it| _ = it.set_speed(rng.f32() * 3.0 - 1.0).unwrap()),
        11 => {
            let mut motion = RootMotion::new("hip");
            (motion.turns, motion.moves_node) = (rng.bool(), rng.u8(..4) > 0);
            rig.insert(motion);
        }
        12 => _ = rig.remove::<RootMotion>(),
        _ => _ = rig.remove::<ClipPlayer>(),
    }
    count("player edited");
}

fn edit_pose(mut node: EntityWorldMut, rng: &mut Rng) {
    let local = local(rng);
    if let Some(mut double) = node.get_mut::<Transform64>() {
        double.translation += local.translation.as_dvec3() * 20.0;
        return;
    }
    match rng.u8(..7) {
        0 => *node.get_mut().unwrap() = local,
        1 => node.get_mut::<Transform>().unwrap().translation.y += 0.25,
        2 => node.teleport(local).unwrap(),
        3 => _ = node.translate(local.translation, Space::World),
        4 => _ = node.rotate(local.rotation, Space::World),
        5 => node.set_weights(MorphWeights(vec![rng.f32()])).unwrap(),
        _ => node.bake_pose().unwrap(),
    }
}

fn edit_components(mut node: EntityWorldMut, other: Entity, rng: &mut Rng) {
    let goal =
        if rng.bool() { Aim::new(Vec3::Z, other) } else { Aim::new(Vec3::Z, vector(rng) * 9.0) };
    let is_single = node.contains::<Transform>();
    match rng.u8(..14) {
        0 | 1 if is_single => node.insert(goal),
        2 | 3 if is_single => node.insert(Reach::new(goal.goal).with_pole(vector(rng))),
        4 => node.remove::<(Aim, Reach)>(),
        5 => node.insert(Name::new(NAMES[rng.usize(..5)])),
        6 => node.insert((Interpolated, Velocity(vector(rng) * 0.2))),
        7 => node.remove::<(Interpolated, Velocity)>(),
        8 => node.insert(FloatingOrigin::from_radius(20.0).unwrap()),
        9 => node.insert(
            [Switch::All, Switch::None, Switch::Child(0), Switch::Child(1)][rng.usize(..4)],
        ),
        10 => node.insert(if rng.bool() { Visibility::Hidden } else { Visibility::Inherited }),
        11 => node.insert(Inherit { rotation: false, scale: false, ..Inherit::ALL }),
        12 if is_single => node.insert(Rider::default()),
        _ => node.remove::<(Inherit, Switch)>(),
    };
}

fn edit_links(world: &mut World, node: Entity, other: Entity, rng: &mut Rng) {
    // A shared root stays a root.
    if world.get::<SharedRoot>(node).is_some() {
        return;
    }
    let is_in_one_space = world.shared_root_of(node) == world.shared_root_of(other);
    let closes_cycle =
        plain::leaders(world, other).chain(world.ancestors(other).unwrap()).any(|it| it == node);
    let (before, is_double) = (kept_pose(world, node), world.get::<Transform64>(node).is_some());
    let mut entity = world.entity_mut(node);
    let outcome = match rng.u8(..7) {
        0 if is_in_one_space && !closes_cycle => {
            entity.insert(Parent(other));
            return;
        }
        1 => return entity.attach(other).into_iter().for_each(|()| count("attached")),
        2 if !is_double => entity.attach_in_place(other),
        3 => entity.release_in_place(),
        4 => entity.detach_in_place(),
        _ => entity.reparent_in_place(other),
    };
    // One that is refused changes nothing.
    let after = kept_pose(world, node);
    plain::assert_alike(after.0, (before.0, before.1 + after.1));
    outcome.into_iter().for_each(|()| count("kept in place"));
}

fn kept_pose(world: &World, node: Entity) -> (DAffine3, f64) {
    if world.get::<Transform64>(node).is_some() {
        plain::pose_64(world, node)
    } else {
        plain::pose(world, node)
    }
}

fn edit_scene(game: &mut Game, node: Entity, has_room: bool, rng: &mut Rng) {
    match rng.u8(..7) {
        0 | 1 if has_room => {
            let child = spawn_node(game, rng);
            game.world_mut().entity_mut(child).insert(Parent(node));
        }
        2 if has_room => {
            let Ok(shared) = game.world_mut().share(node) else { return };
            (0..2).for_each(|_| _ = game.spawn((local(rng), Use::new(&shared))));
            count("shared");
        }
        3 if has_room => {
            // A use of a subtree that is gone is not stored.
            let is_live = |it: &Use| game.world().get_entity(it.root()).is_ok();
            let copy = game.any_with(rng, is_live).and_then(|it| game.world_mut().unshare(it).ok());
            if let Some(copy) = copy {
                game.number(copy);
                count("unshared");
            }
        }
        4 if has_room => {
            let copy = game.world_mut().duplicate_subtree(node).unwrap();
            game.number(copy);
            count("duplicated");
        }
        5 if rng.bool() => _ = game.world_mut().despawn(node),
        _ => {
            game.world_mut().despawn_subtree(node).unwrap();
            count("despawned");
        }
    }
}
