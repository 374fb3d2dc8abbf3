//! After random edits, the index agrees with a plain recursion over every occurrence.

use std::collections::BTreeSet;

use bevy_ecs::prelude::*;
use bevy_orrery_scene::SharedRoot;
use bevy_orrery_scene::prelude::*;
use bevy_orrery_transform::prelude::*;
use fastrand::Rng;
use orrery_testkit::{Hidden, any_pose, for_all};
use proptest::prelude::any;

use crate::*;

fn any_transform(rng: &mut Rng) -> Transform {
    let (translation, rotation, scale) = any_pose(rng.u64(..));
    Transform { translation, rotation, scale }
}

fn edit(world: &mut World, nodes: &mut Vec<Entity>, shared: &[Shared], rng: &mut Rng) {
    nodes.retain(|&node| world.get_entity(node).is_ok());
    let (one, other) = (nodes[rng.usize(..nodes.len())], nodes[rng.usize(..nodes.len())]);
    let may_move = !world.entity(one).contains::<SharedRoot>();
    let may_link =
        may_move && one != other && !world.ancestors(other).unwrap().any(|above| above == one);
    let (local, used) = (any_transform(rng), Use::new(&shared[rng.usize(..shared.len())]));
    let mut node = world.entity_mut(one);
    match rng.u8(..20) {
        0 | 1 => nodes.push(world.spawn((BALL, local)).id()),
        2..=5 => nodes.push(world.spawn((BALL, local, Parent(one))).id()),
        6 => nodes.push(world.spawn(Parent(one)).id()),
        7 => nodes.push(world.spawn((used, local, Parent(one))).id()),
        8 => _ = node.insert(used),
        9 if may_move => node.despawn(),
        10 if may_link => _ = node.insert(Parent(other)),
        11 => _ = node.remove::<Parent>(),
        12 => _ = node.insert(if rng.bool() { Visibility::Hidden } else { Visibility::Inherited }),
        13 => _ = node.remove::<(Shape, Use)>(),
        14 => _ = node.insert(Material::rgb(rng.f32().round(), 0.0, 0.0)),
        15 => _ = node.remove::<Material>(),
        _ => node.get_mut().into_iter().for_each(|mut transform| *transform = local),
    }
}

/// The balls that are shown at and below `path`, whose parent has the pose `above`.
fn balls(world: &World, path: &NodePath, above: Affine3A, found: &mut Vec<(NodePath, Affine3A)>) {
    let node = world.entity(path.node());
    if node.get() == Some(&Visibility::Hidden) {
        return;
    }
    let pose = above * node.get().map_or(Affine3A::IDENTITY, Transform::compute_affine);
    found.extend(node.contains::<Shape>().then(|| (path.clone(), pose)));
    let used = node.get::<Use>().map(|used| path.join(used.root()));
    let children = node
        .get::<Children>()
        .into_iter()
        .flatten()
        .map(|&child| NodePath::new(path.uses(), child));
    used.into_iter().chain(children).for_each(|path| balls(world, &path, pose, found));
}

fn box_around(balls: &[(NodePath, Affine3A)]) -> Option<Aabb> {
    Aabb::around(balls.iter().flat_map(|(_, pose)| {
        let half = Vec3::from_array([0, 1, 2].map(|axis| pose.matrix3.row(axis).length()));
        [-half, half].map(|corner| corner + Vec3::from(pose.translation))
    }))
}

fn check_bounds(cached: Option<Aabb>, exact: Option<Aabb>, plain: Option<Aabb>) {
    assert_eq!([cached.is_some(), exact.is_some()], [plain.is_some(); 2]);
    if let Some(((cached, exact), plain)) = cached.zip(exact).zip(plain) {
        let slack = plain.min.abs().max(plain.max.abs()).max_element() * 1e-4;
        assert!(exact.min.abs_diff_eq(plain.min, slack) && exact.max.abs_diff_eq(plain.max, slack));
        assert!(Aabb { min: cached.min - slack, max: cached.max + slack }.contains(&plain));
    }
}

/// How far a ray passes from a ball's middle, in radii, and its distance to the surface.
fn meet(ray: Ray, pose: Affine3A) -> (f64, Option<f64>) {
    let inverse = pose.as_daffine3().inverse();
    let (origin, step) = (
        inverse.transform_point3(ray.origin.into()),
        inverse.transform_vector3(ray.direction.into()),
    );
    let nearest = -origin.dot(step) / step.length_squared();
    let gap = (origin + step * nearest).length();
    let half_chord = (1.0 - gap * gap).sqrt() / step.length();
    (
        gap,
        [nearest - half_chord, nearest + half_chord].into_iter().find(|&distance| distance >= 0.0),
    )
}

fn check_picks(index: &SceneIndex, all: &[(NodePath, Affine3A)], rng: &mut Rng) {
    let Some((_, aim)) = rng.choice(all) else { return };
    let origin = any_transform(rng).translation * 4.0;
    let ray = Ray::new(origin, (aim.transform_point3(Vec3::splat(0.3)) - origin).normalize());
    if all.iter().any(|&(_, pose)| (meet(ray, pose).0 - 1.0).abs() < 0.02) {
        return;
    }
    let mut expected: Vec<_> =
        all.iter().filter_map(|(path, pose)| Some((meet(ray, *pose).1?, path))).collect();
    expected.sort_by(|a, b| a.0.total_cmp(&b.0));
    let hits = index.pick_all(ray).unwrap();
    assert_eq!(
        hits.iter().map(|hit| &hit.path).collect::<BTreeSet<_>>(),
        expected.iter().map(|hit| hit.1).collect()
    );
    assert!(
        hits.iter()
            .zip(&expected)
            .all(|(hit, plain)| (f64::from(hit.distance) - plain.0).abs() < 1e-3 * (1.0 + plain.0))
    );
    assert_eq!(index.pick(ray).unwrap().as_ref(), hits.first());
    assert_eq!(index.pick_where(ray, |path| *path != hits[0].path).unwrap().as_ref(), hits.get(1));
}

fn check_draw_list(world: &World, all: &[(NodePath, Affine3A)]) {
    let list = world.resource::<SceneIndex>().draw_list(&front()).unwrap();
    let mut drawn = BTreeSet::new();
    for (batch, instance) in
        list.batches.iter().flat_map(|batch| batch.instances.iter().map(move |one| (batch, one)))
    {
        let (_, pose) = all.iter().find(|(path, _)| *path == instance.path).unwrap();
        assert!(instance.world_from_mesh.abs_diff_eq(*pose, 1e-2) && drawn.insert(&instance.path));
        assert_eq!(batch.flipped, pose.matrix3.determinant() < 0.0);
        let bare = instance.path.uses().iter().filter(|&&user| world.get::<Shape>(user).is_none());
        let material = bare.copied().chain([instance.path.node()]).find_map(|it| world.get(it));
        assert_eq!(batch.material, material.copied().unwrap_or_default());
    }
    assert!(list.batches.len() <= 6);
    for (path, pose) in all {
        let pixel =
            front().world_to_window(pose.translation.into()).filter(|_| pose.translation.z < 9.0);
        assert!(
            drawn.contains(path) || !pixel.is_some_and(|pixel| front().viewport().contains(pixel))
        );
        let behind = path.uses().is_empty()
            && pose.translation.z - pose.matrix3.row(2).abs().element_sum() > 10.0;
        assert!(!(behind && drawn.contains(path)) || world.entity(path.node()).contains::<Use>());
    }
}

/// Checks the whole scene, and about `subtrees` of its subtrees.
fn check(world: &mut World, rng: &mut Rng, subtrees: usize) {
    update_scene(world);
    let mut roots = world.query_filtered::<Entity, (Without<Parent>, Without<SharedRoot>)>();
    let (index, mut all) = (world.resource::<SceneIndex>(), Vec::new());
    for root in roots.iter(world) {
        balls(world, &root.into(), Affine3A::IDENTITY, &mut all);
    }
    check_bounds(index.bounds(), world.exact_bounds(None).unwrap(), box_around(&all));
    check_picks(index, &all, rng);
    check_draw_list(world, &all);

    let met: Vec<_> = world.visit().map(Result::unwrap).collect();
    let shown =
        met.iter().filter(|at| at.visible && world.entity(at.path.node()).contains::<Shape>());
    assert_eq!(
        shown.map(|at| &at.path).collect::<BTreeSet<_>>(),
        all.iter().map(|ball| &ball.0).collect()
    );
    for top in met.iter().filter(|_| rng.usize(..met.len()) < subtrees) {
        let below: BTreeSet<_> =
            world.visit_from(&top.path).unwrap().map(|at| at.unwrap().path).collect();
        let below: Vec<_> = all.iter().filter(|(path, _)| below.contains(path)).cloned().collect();
        let cached = index.bounds_of(world, &top.path, None).unwrap();
        check_bounds(cached, world.exact_bounds_of(&top.path, None).unwrap(), box_around(&below));
        let inverse = top.transform.affine().inverse();
        let own: Vec<_> = below.into_iter().map(|(path, pose)| (path, inverse * pose)).collect();
        let cached = index.bounds_of(world, &top.path, Some(&top.path)).unwrap();
        if let Some((cached, own)) = cached.zip(box_around(&own)) {
            assert!(Aabb { min: cached.min - 0.01, max: cached.max + 0.01 }.contains(&own));
        }
    }
}

/// The scene's box, and those of `nodes`.
fn cached_boxes(world: &mut World, nodes: &[Entity]) -> Vec<Option<Aabb>> {
    let all = update_scene(world).bounds();
    nodes
        .iter()
        .filter_map(|&node| world.resource::<SceneIndex>().bounds_of(world, node, None).ok())
        .chain([all])
        .collect()
}

#[test]
fn the_index_follows_any_edits() {
    for_all(60, any::<u64>(), |seed| {
        let (mut world, mut rng) = (World::new(), Rng::with_seed(seed));
        if rng.bool() {
            world.register_disabling_component::<Hidden>();
        }
        let mut nodes = [(); 3].map(|()| world.spawn(BALL).id()).to_vec();
        let shared: Vec<_> = nodes.iter().map(|&root| world.share(root).unwrap()).collect();
        for _ in 0..30 {
            (0..rng.u8(..12)).for_each(|_| edit(&mut world, &mut nodes, &shared, &mut rng));
            (0..rng.u8(..4)).for_each(|_| world.clear_trackers());
            check(&mut world, &mut rng, 20);
        }
        // Cached boxes depend on the scene alone, not on how it came about.
        let kept = cached_boxes(&mut world, &nodes);
        world.remove_resource::<SceneIndex>();
        assert_eq!(kept, cached_boxes(&mut world, &nodes));
    });
}

#[test]
fn a_large_index_follows_nodes_that_jitter_stray_come_and_go() {
    for_all(8, any::<u64>(), |seed| {
        let (mut world, mut rng) = (World::new(), Rng::with_seed(seed));
        let root = world.spawn(BALL).id();
        let (shared, mut nodes) = ([world.share(root).unwrap()], vec![root]);
        for _ in 0..200 {
            let small = any_transform(&mut rng).with_scale(Vec3::splat(0.05));
            nodes.push(world.spawn((BALL, small)).id());
        }
        for _ in 0..30 {
            (0..rng.u8(..12)).for_each(|_| edit(&mut world, &mut nodes, &shared, &mut rng));
            for &node in rng.choose_multiple(&nodes, 40) {
                let step = any_transform(&mut rng).translation * rng.f32().powi(4);
                world
                    .get_mut::<Transform>(node)
                    .into_iter()
                    .for_each(|mut it| it.translation += step);
            }
            (0..4).for_each(|_| check(&mut world, &mut rng, 1));
        }
        let kept = cached_boxes(&mut world, &nodes);
        world.remove_resource::<SceneIndex>();
        assert_eq!(kept, cached_boxes(&mut world, &nodes));
    });
}
