//! Random edits of a world with all kinds of node, riders and attachments, against plain recursion.

use bevy_ecs::entity_disabling::Disabled;
use bevy_orrery_propagate::Kernel;
use bevy_orrery_propagate::testing::{check, tune};
use bevy_orrery_transform::internals::tree::OwnSpace;
use fastrand::Rng;
use glam::DAffine3;
use orrery_testkit::{any_pose, for_all, tunings};
use proptest::prelude::any;

use crate::*;

const NODES: usize = 14;

/// `entity` and all that it follows. `None` on or below a cycle.
fn line(world: &World, entity: Entity) -> Option<Vec<EntityRef<'_>>> {
    let leader = |it: &EntityRef| {
        let up = it.get().map(AttachedTo::target).or(it.get().map(Parent::parent))?;
        world.get_entity(up).ok()
    };
    let line: Vec<_> =
        std::iter::successors(Some(world.entity(entity)), leader).take(NODES + 1).collect();
    (line.len() <= NODES).then_some(line)
}

fn shear(entity: &EntityRef) -> glam::DMat3 {
    entity.get::<Shear>().copied().unwrap_or_default().matrix()
}

fn matrix(entity: &EntityRef, local: Transform64) -> DAffine3 {
    let axes = glam::DMat3::from_quat(local.rotation) * shear(entity);
    DAffine3::from_mat3_translation(axes.mul_diagonal_scale(local.scale), local.translation)
}

fn is_node(entity: &EntityRef) -> bool {
    entity.contains::<Transform>() || entity.contains::<Transform64>()
}

/// The absolute pose that the first of `line` hands to an f64 node.
fn double(line: &[EntityRef]) -> DAffine3 {
    let Some((own, above)) = line.split_first() else { return DAffine3::IDENTITY };
    match own.get::<Transform64>() {
        Some(&local) => double(above) * matrix(own, local),
        None if own.contains::<Transform>() => single(line, DVec3::ZERO).0,
        None => double(above),
    }
}

/// The f32 pose of the first of `line`, and whether it stays when the origin shifts.
fn single(line: &[EntityRef], origin: DVec3) -> (DAffine3, bool) {
    let Some((own, above)) = line.split_first() else { return (DAffine3::IDENTITY, false) };
    let is_shared = line.iter().any(|it| it.contains::<OwnSpace>());
    let back = DAffine3::from_translation(if is_shared { DVec3::ZERO } else { -origin });
    let rider = own.get::<Rider>().filter(|_| !is_shared);
    let offset = DAffine3::from_translation(rider.map_or(DVec3::ZERO, |it| it.offset));
    let nearest = above.iter().find(|it| is_node(it));
    let [has_single, has_double] = [
        nearest.is_some_and(EntityRef::contains::<Transform>),
        nearest.is_some_and(EntityRef::contains::<Transform64>),
    ];
    match (own.get::<Transform>(), own.contains::<Transform64>()) {
        (None, false) => single(above, origin),
        (None, true) => (back * double(line), !is_shared),
        // Its shear is in the f64 pose already.
        (Some(local), true) => {
            (back * double(line) * offset * local.compute_affine().as_daffine3(), !is_shared)
        }
        (Some(&local), false) => {
            let (frame, stays) =
                match !has_single && has_double || rider.is_some() && (has_double || !has_single) {
                    true => (back * double(above), !is_shared),
                    false => single(above, origin),
                };
            (frame * offset * matrix(own, local.into()), stays)
        }
    }
}

fn origin(world: &World) -> DVec3 {
    world.get_resource().map_or(DVec3::ZERO, Origin::position)
}

#[track_caller]
fn assert_alike(found: DAffine3, expected: DAffine3, size: f64) {
    let size = expected.to_cols_array().into_iter().fold(size, |size, x| x.abs().max(size));
    assert!(found.abs_diff_eq(expected, 1e-4 * size), "{found} for {expected}");
}

fn any_local(rng: &mut Rng) -> Transform {
    let (translation, rotation, scale) = any_pose(rng.u64(..));
    Transform { translation, rotation, scale: scale.signum() * scale.abs().powf(0.3) }
}

fn spawn(world: &mut World, rng: &mut Rng) -> Entity {
    let (local, far) = (any_local(rng), Transform64::from(any_local(rng)));
    match rng.u8(..8) {
        0 => world.spawn_empty(),
        1..3 => world.spawn(local),
        3..5 => world.spawn(far),
        5 => world.spawn((local, Rider::default())),
        6 => world.spawn((local, far)),
        _ => world.spawn((local, far, Rider::default())),
    }
    .id()
}

/// Runs an edit that must keep `node` where it is, or fail.
fn in_place(world: &mut World, node: Entity, edit: impl FnOnce(&mut World)) {
    let pose = |world: &World| {
        let line = is_node(&world.get_entity(node).ok()?).then(|| line(world, node))??;
        Some(if line[0].contains::<Transform64>() {
            double(&line)
        } else {
            single(&line, origin(world)).0
        })
    };
    let before = pose(world);
    edit(world);
    if let Some((after, before)) = pose(world).zip(before) {
        assert_alike(after, before, 100.0);
    }
}

fn edit(world: &mut World, nodes: &mut [Entity], rng: &mut Rng) {
    let [node, other] = [(); 2].map(|()| nodes[rng.usize(..nodes.len())]);
    // Bevy's despawn does not survive a cycle of parents.
    let may_own = node != other && !world.ancestors(other).unwrap().any(|up| up == node);
    let (local, mut it) = (any_local(rng), world.entity_mut(node));
    match rng.u8(..30) {
        0..3 => it.get_mut::<Transform>().into_iter().for_each(|mut old| *old = local),
        3..6 => it.get_mut::<Transform64>().into_iter().for_each(|mut old| *old = local.into()),
        6 => _ = it.insert(local),
        7 => _ = it.insert(Transform64::from(local)),
        8 => _ = it.remove::<Transform>(),
        9 => _ = it.remove::<Transform64>(),
        10..14 if may_own => _ = it.insert(Parent(other)),
        14 => _ = it.remove::<Parent>(),
        15 if node != other => _ = it.insert(AttachedTo(other)),
        16 => _ = it.remove::<AttachedTo>(),
        17 => _ = it.insert(Rider::from_offset(local.translation.into())),
        18 => _ = it.remove::<(Rider, Disabled, OwnSpace, Shear)>(),
        19 => _ = it.insert(Shear { xy: rng.f64() * 0.3, ..Shear::NONE }),
        20 if rng.u8(..4) == 0 => _ = it.insert(OwnSpace),
        21 => _ = it.insert(Disabled),
        22 => _ = it.insert(FloatingOrigin::from_radius(3.0).unwrap()),
        23..25 => in_place(world, node, |world| _ = world.entity_mut(node).attach_in_place(other)),
        25 => in_place(world, node, |world| _ = world.entity_mut(node).release_in_place()),
        26 => in_place(world, node, |world| _ = world.entity_mut(node).reparent_in_place(other)),
        27 => in_place(world, node, |world| _ = world.entity_mut(node).detach_in_place()),
        28 => {
            let follower = it
                .get::<bevy_orrery_transform::worlds::Attachments>()
                .and_then(|all| all.iter().next());
            // Its owner's pose must be known, and its own.
            let has_footing = |&it: &Entity| world.get::<Parent>(it).is_none() && it != node;
            in_place(world, follower.filter(has_footing).unwrap_or(node), |world| {
                _ = world.despawn(node)
            });
            for slot in nodes.iter_mut() {
                if world.get_entity(*slot).is_err() {
                    *slot = spawn(world, rng);
                }
            }
        }
        _ => {}
    }
}

fn checked_pass(world: &mut World, nodes: &[Entity]) {
    let global = |world: &World, node| world.get::<GlobalTransform>(node).copied();
    let before: Vec<_> = nodes.iter().map(|&node| global(world, node)).collect();
    world.clear_trackers();
    propagate_world::<Transform>(world);
    propagate_world::<Transform64>(world);
    check::<Transform>(world).unwrap();
    for (&node, before) in nodes.iter().zip(before) {
        let Some(line) = line(world, node) else {
            assert_eq!(global(world, node), before);
            continue;
        };
        if line[0].contains::<Transform64>() {
            assert_alike(line[0].get::<GlobalTransform64>().unwrap().affine(), double(&line), 1.0);
        }
        let Some(found) =
            line[0].get_ref::<GlobalTransform>().filter(|_| line[0].contains::<Transform>())
        else {
            continue;
        };
        let (expected, is_carried) = single(&line, origin(world));
        assert_alike(found.affine().as_daffine3(), expected, 100.0);
        assert!(found.is_changed() || Some(*found) == before);
        if is_carried {
            let absolute = DAffine3::from_translation(origin(world)) * expected;
            assert_alike(world.absolute_transform(node).unwrap().affine(), absolute, 1.0);
        }
        assert_eq!(world.poses().current_global_transform(node), Ok(*found));
    }
    let read = |In(node), single: Poses, double: Poses<Transform64>| {
        (single.current_global_transform(node), double.current_global_transform(node))
    };
    for &node in nodes {
        let (single, double) = world.run_system_cached_with(read, node).unwrap();
        assert_eq!(single, world.poses().current_global_transform(node));
        assert_eq!(double, WorldPoses::<Transform64>::new(world).current_global_transform(node));
        if let Some(double) = double.ok().filter(|_| world.get::<Transform64>(node).is_some()) {
            assert_eq!(world.get(node), Some(&double));
        }
    }
}

#[test]
fn each_pass_gives_what_plain_recursion_does() {
    for_all(60, (tunings(Kernel::best()), any::<u64>()), |(tuning, seed)| {
        let (world, rng) = (&mut World::new(), &mut Rng::with_seed(seed));
        tune::<Transform>(world, tuning);
        let mut nodes = [(); NODES].map(|()| spawn(world, rng));
        for _ in 0..40 {
            (0..rng.u8(..8)).for_each(|_| edit(world, &mut nodes, rng));
            checked_pass(world, &nodes);
        }
    });
}
