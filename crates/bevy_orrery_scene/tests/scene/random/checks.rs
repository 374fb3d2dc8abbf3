//! Holds each query against the plain recursion.

use std::collections::{BTreeMap, BTreeSet};

use bevy_orrery_scene::{DrawList, RayCast, SharedRoot};

use super::plain::{self, Shown};
use super::*;

/// Checks the whole scene, and about `subtrees` of its subtrees.
pub fn check(world: &World, editor: &mut Editor, subtrees: usize) {
    let Editor { nodes, shared, rng } = editor;
    let (index, roots, mut all) =
        (world.resource::<SceneIndex>(), plain::roots(world, nodes), Vec::new());
    if roots.iter().try_for_each(|&root| plain::walk(world, &root.into(), &mut all)).is_none() {
        return;
    }
    assert_same_box(
        index.bounds(),
        plain::union(roots.iter().map(|&root| plain::cached_box(world, root))),
    );
    assert_same_box(world.exact_bounds(None).unwrap(), plain::least_box(&all));
    check_visit(world, &all);
    for _ in 0..subtrees {
        rng.choice(&all).into_iter().for_each(|top| check_subtree(world, &top.path));
    }
    for shared in shared.iter() {
        let users =
            nodes.iter().filter(|&&node| world.get(node).map(Use::root) == Some(shared.root()));
        assert_eq!(index.use_count(shared), users.count());
    }
    all.retain(|it| it.is_indexed);
    (0..3).for_each(|_| check_picks(index, &all, rng));
    check_draw_lists(index, &all);
    for &root in nodes.iter().filter(|&&node| world.get::<SharedRoot>(node).is_some()) {
        if plain::walk(world, &root.into(), &mut Vec::new()).is_some() {
            check_subtree(world, &root.into());
        }
    }
}

#[track_caller]
fn assert_same_box(found: Option<Aabb>, expected: Option<Aabb>) {
    let is_same = found.zip(expected).map_or(found == expected, |(a, b)| {
        let slack = 1e-4 * (10.0 + b.min.abs().max(b.max.abs()).max_element());
        a.min.abs_diff_eq(b.min, slack) && a.max.abs_diff_eq(b.max, slack)
    });
    assert!(is_same, "{found:?} for {expected:?}");
}

#[track_caller]
fn assert_same_pose(found: Affine3A, expected: Affine3A) {
    let size = expected.to_cols_array().into_iter().fold(10.0, |most, it| it.abs().max(most));
    assert!(
        !expected.is_finite() || found.abs_diff_eq(expected, size * 1e-3),
        "{found} for {expected}"
    );
}

fn check_visit(world: &World, all: &[Shown]) {
    let met = world.visit().map(Result::unwrap).filter(|it| it.visible);
    let mut met: BTreeMap<_, _> = met.map(|it| (it.path.clone(), it)).collect();
    for shown in all {
        match met.remove(&shown.path) {
            Some(met) => {
                assert_same_pose(met.transform.affine(), shown.pose);
                assert_eq!(
                    world.get(met.material_node).copied().unwrap_or(Material::default()),
                    shown.material
                );
            }
            // A bare entity is no part of the scene.
            None => assert!(
                (shown.ball, shown.light, &shown.strokes) == (None, None, &None)
                    && shown.path.uses().is_empty()
            ),
        }
    }
    assert_eq!(met.first_key_value(), None);
}

fn check_subtree(world: &World, top: &NodePath) {
    let (index, mut below) = (world.resource::<SceneIndex>(), Vec::new());
    plain::walk(world, top, &mut below);
    assert_same_box(world.exact_bounds_of(top, None).unwrap(), plain::least_box(&below));
    let own = plain::cached_box(world, top.node());
    let expected = match top.uses().split_last() {
        None => own,
        Some((&last, outer)) => {
            let mut user = Vec::new();
            plain::walk(world, &NodePath::new(outer, last), &mut user);
            plain::box_after(own.filter(|_| user[0].is_indexed), user[0].pose)
        }
    };
    assert_same_box(index.bounds_of(world, top, None).unwrap(), expected);
}

fn check_picks(index: &SceneIndex, all: &[Shown], rng: &mut Rng) {
    let balls: Vec<_> = all.iter().filter_map(|it| Some((&it.path, it.ball?))).collect();
    let origin = any_transform(rng).translation * 4.0;
    let aim =
        rng.choice(&balls).map_or(Vec3::ZERO, |(_, ball)| ball.transform_point3(Vec3::splat(0.3)));
    let ray = Ray::new(origin, (aim - origin).normalize());
    let (near, far, back_faces) = match rng.bool() {
        true => (0.0, f32::INFINITY, true),
        false => (aim.distance(origin) * rng.f32(), aim.distance(origin) * 1.1, rng.bool()),
    };
    let cast = RayCast::new(ray).with_near(near).with_far(far).with_back_faces(back_faces);
    let hits = index.cast_all(cast).unwrap();
    let mut found: BTreeMap<_, _> =
        hits.iter().map(|hit| (&hit.path, f64::from(hit.distance))).collect();
    assert!(found.len() == hits.len() && hits.is_sorted_by_key(|hit| hit.distance));
    for (path, ball) in balls {
        let (found, (gap, sides)) = (found.remove(path), plain::meet(ray, ball));
        let is_near = |a: f64, b: f64| (a - b).abs() < 1e-3 * (1.0 + a.abs());
        let is_at_limit = |side| is_near(side, near.into()) || is_near(side, far.into());
        let counts = |side: &f64| (f64::from(near)..=far.into()).contains(side);
        let expected = sides.into_iter().take(1 + usize::from(back_faces)).find(counts);
        let agrees = found.zip(expected).map_or(found == expected, |(a, b)| is_near(a, b));
        assert!(
            agrees || (gap - 1.0).abs() < 0.02 || sides.into_iter().any(is_at_limit),
            "{found:?} for {expected:?}"
        );
    }
    assert_eq!(found.first_key_value(), None);
    assert_eq!(index.cast(cast).unwrap().as_ref(), hits.first());
    let second = index.cast(cast.with_filter(&|path| *path != hits[0].path));
    assert_eq!(second.unwrap().as_ref(), hits.get(1));
}

fn check_draw_lists(index: &SceneIndex, all: &[Shown]) {
    let lens = Lens::Orthographic { height: 1e9, near: -1e9, far: 1e9 };
    let everything = View::new(&Camera::new(lens), &GlobalTransform::IDENTITY, WINDOW).unwrap();
    let mut list = index.draw_list(&everything).unwrap();
    let all: BTreeMap<_, _> = all.iter().map(|it| (&it.path, it)).collect();
    let unmasked = || all.values().filter(|it| !it.is_masked_out());
    let balls = || unmasked().filter_map(|it| Some((&it.path, it.ball?)));
    let strokes = unmasked().filter(|it| it.strokes.is_some()).map(|it| &it.path);
    assert_eq!(drawn_strokes(&list, &all), strokes.collect());
    assert_eq!(drawn(&list, &all), balls().map(|(path, _)| path.clone()).collect());

    index.draw_list_into(&front(), &mut list).unwrap();
    assert_eq!(list, index.draw_list(&front()).unwrap());
    let strokes = drawn_strokes(&list, &all);
    for Shown { path, pose, .. } in unmasked().filter(|it| it.strokes.is_some()) {
        assert!(strokes.contains(path) || !is_in_front(pose.translation.into()));
    }
    let drawn = drawn(&list, &all);
    // A use's box holds more than its own shape.
    let users: BTreeSet<_> = all.keys().flat_map(|path| path.uses()).collect();
    for (path, ball) in balls() {
        assert!(drawn.contains(path) || !is_in_front(ball.translation.into()));
        let is_behind = ball.translation.z - ball.matrix3.row(2).abs().element_sum() > 10.0;
        let has_own_box = path.uses().is_empty() && !users.contains(&path.node());
        assert!(!(is_behind && has_own_box && drawn.contains(path)));
    }
}

fn is_in_front(point: Vec3) -> bool {
    let pixel = front().world_to_window(point).filter(|_| point.z < 9.0);
    pixel.is_some_and(|pixel| front().viewport().contains(pixel))
}

/// Checks the points and lines of a list, and returns their paths.
fn drawn_strokes<'a>(
    list: &'a DrawList,
    all: &BTreeMap<&NodePath, &Shown>,
) -> BTreeSet<&'a NodePath> {
    let mut drawn = BTreeSet::new();
    for batch in &list.strokes {
        for instance in &batch.instances {
            let shown = all[&instance.path];
            assert_same_pose(instance.world_from_mesh, shown.pose);
            assert_eq!(Some(&batch.strokes), shown.strokes.as_ref());
            assert_eq!((batch.material, &*batch.surface), (shown.material, &*shown.surface));
            assert!(!shown.is_masked_out() && drawn.insert(&instance.path));
        }
    }
    drawn
}

/// Checks all else that is in a list, and returns the paths of its shapes.
fn drawn(list: &DrawList, all: &BTreeMap<&NodePath, &Shown>) -> BTreeSet<NodePath> {
    let mut drawn = BTreeSet::new();
    assert!(list.batches.len() <= 12);
    for batch in &list.batches {
        assert!(!batch.instances.is_empty());
        for instance in &batch.instances {
            let (shown, ball) = (all[&instance.path], all[&instance.path].ball.unwrap());
            assert_same_pose(instance.world_from_mesh, ball);
            assert_eq!(
                (batch.material, batch.flipped),
                (shown.material, ball.matrix3.as_dmat3().determinant() < 0.0)
            );
            assert_eq!(*batch.surface, *shown.surface);
            assert!(!shown.is_masked_out() && drawn.insert(instance.path.clone()));
        }
    }
    let mut lights: Vec<_> = list.lights.iter().collect();
    lights.sort_by_key(|placed| &placed.path);
    let expected = all.values().filter(|it| it.light.is_some());
    assert!(
        lights
            .iter()
            .map(|it| (&it.path, Some(it.light)))
            .eq(expected.map(|it| (&it.path, it.light)))
    );
    for placed in lights {
        let pose = all[&placed.path].pose;
        assert_same_pose(Affine3A { translation: placed.position.into(), ..pose }, pose);
    }
    drawn
}
