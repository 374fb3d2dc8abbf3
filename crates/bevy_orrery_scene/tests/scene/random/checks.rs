//! Holds each query against the plain recursion.

use std::collections::{BTreeMap, BTreeSet};

use bevy_orrery_scene::SharedRoot;

use super::plain::{self, Shown};
use super::*;

/// Checks the whole scene, and about `subtrees` of its subtrees.
pub fn check(world: &World, editor: &mut Editor, subtrees: usize) {
    let Editor { nodes, shared, rng } = editor;
    let (index, roots, mut all) =
        (world.resource::<SceneIndex>(), plain::roots(world, nodes), Vec::new());
    if roots.iter().try_for_each(|&root| plain::walk(world, &root.into(), &mut all)).is_none() {
        return count("too deep");
    }
    count("scene");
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
    for Shown { path, triangle, .. } in &all {
        let Some(expected) = triangle else { continue };
        match world.deformed_vertices(path) {
            Ok(found) => {
                assert_same_corners(&found.positions, expected);
                count("vertices");
            }
            Err(SceneError::JointOutOfRange { joints: 2, .. }) => count("unfit skin"),
            Err(error) => panic!("{error}"),
        }
    }
    all.retain(|it| it.is_indexed);
    let chosen = |view| Vec::from_iter(all.iter().filter(|it| it.is_chosen(view)).cloned());
    let (front, everything) = (front(), everything());
    let [finest, in_front, in_all] = [None, Some(&front), Some(&everything)].map(chosen);
    (0..3).for_each(|_| check_picks(index, &finest, rng));
    queries::check_distances(index, &finest, rng);
    queries::check_pixels(index, &in_front, rng);
    let list = check_list_of_everything(index, &in_all);
    check_culled_list(index, &in_front, list);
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

#[track_caller]
fn assert_same_corners(found: &[Vec3], expected: &[Vec3; 3]) {
    let size = expected.iter().fold(10.0, |most, it| it.abs().max_element().max(most));
    let is_same = found.iter().zip(expected).all(|(a, &b)| a.abs_diff_eq(b, size * 1e-3));
    assert!(is_same && found.len() == 3, "{found:?} for {expected:?}");
}

fn check_visit(world: &World, all: &[Shown]) {
    let met = world.visit().map(Result::unwrap).filter(|it| it.visible);
    let mut met: BTreeMap<_, _> = met.map(|it| (it.path.clone(), it)).collect();
    for shown in all {
        match met.remove(&shown.path) {
            Some(met) => {
                assert_same_pose(met.transform.affine(), shown.pose);
                assert_eq!(
                    world.get(met.material_node).cloned().unwrap_or(Material::default()),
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
    plain::walk(world, top, &mut below).unwrap();
    count("subtree");
    assert_same_box(world.exact_bounds_of(top, None).unwrap(), plain::least_box(&below));
    let own = plain::cached_box(world, top.node());
    let expected = match top.uses().split_last() {
        None => own,
        Some((&last, outer)) => {
            let mut user = Vec::new();
            plain::walk(world, &NodePath::new(outer, last), &mut user).unwrap();
            plain::box_after(own.filter(|_| user[0].is_indexed), user[0].pose)
        }
    };
    assert_same_box(index.bounds_of(world, top, None).unwrap(), expected);
}

fn check_picks(index: &SceneIndex, all: &[Shown], rng: &mut Rng) {
    let balls: Vec<_> = all.iter().filter_map(|it| Some((&it.path, it.ball?))).collect();
    let origin = any_transform(rng).translation * 4.0;
    let aim =
        rng.choice(Vec::from_iter(all.iter().filter_map(Shown::inner_point))).unwrap_or_default();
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
        found.inspect(|_| count("ball hit"));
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
    for (path, [a, b, c]) in all.iter().filter_map(|it| Some((&it.path, it.triangle?))) {
        let [a, b, c, origin, step] = [a, b, c, origin, ray.direction].map(Vec3::as_dvec3);
        let solved = glam::DMat3::from_cols(b - a, c - a, -step).inverse() * (origin - a);
        let limits =
            [solved.z - f64::from(near), f64::from(far) - solved.z].map(|it| it / solved.z.abs());
        let margins = [solved.x, solved.y, 1.0 - solved.x - solved.y].into_iter().chain(limits);
        let margin = margins.fold(1.0, f64::min);
        match found.remove(path) {
            Some(found) => {
                count("triangle hit");
                assert!(margin > -0.05 && (found - solved.z).abs() < 0.01 * (1.0 + found))
            }
            None => assert!(margin < 0.05 || !back_faces || !solved.is_finite()),
        }
    }
    assert_eq!(found.first_key_value(), None);
    assert_eq!(index.cast(cast).unwrap().as_ref(), hits.first());
    let second = index.cast(cast.with_filter(&|path| *path != hits[0].path));
    assert_eq!(second.unwrap().as_ref(), hits.get(1));
}

fn everything() -> View {
    let lens = Lens::Orthographic { height: 1e9, near: -1e9, far: 1e9 };
    View::new(&Camera::new(lens), &GlobalTransform::IDENTITY, WINDOW).unwrap()
}

fn check_list_of_everything(index: &SceneIndex, all: &[Shown]) -> DrawList {
    let list = index.draw_list(&everything()).unwrap();
    let all: BTreeMap<_, _> = all.iter().map(|it| (&it.path, it)).collect();
    let unmasked = || all.values().filter(|it| !it.is_masked_out());
    let shapes = unmasked().filter(|it| it.inner_point().is_some());
    let strokes = unmasked().filter(|it| it.strokes.is_some()).map(|it| &it.path);
    assert_eq!(drawn_strokes(&list, &all), strokes.collect());
    assert_eq!(drawn(&list, &all), shapes.map(|it| it.path.clone()).collect());
    list
}

/// It fills the memory of an earlier `list`.
fn check_culled_list(index: &SceneIndex, all: &[Shown], mut list: DrawList) {
    let all: BTreeMap<_, _> = all.iter().map(|it| (&it.path, it)).collect();
    let unmasked = || all.values().filter(|it| !it.is_masked_out());
    index.draw_list_into(&front(), &mut list).unwrap();
    assert_eq!(list, index.draw_list(&front()).unwrap());
    let strokes = drawn_strokes(&list, &all);
    for Shown { path, pose, .. } in unmasked().filter(|it| it.strokes.is_some()) {
        assert!(strokes.contains(path) || !is_in_front(pose.translation.into()));
    }
    let drawn = drawn(&list, &all);
    assert!(
        unmasked().all(|it| drawn.contains(&it.path) || !it.inner_point().is_some_and(is_in_front))
    );
    for (path, ball) in unmasked().filter_map(|it| Some((&it.path, it.ball?))) {
        let is_behind = ball.translation.z - ball.matrix3.row(2).abs().element_sum() > 10.0;
        // The box of a use, or of a node with strokes, holds more than its own shape.
        let has_own_box =
            path.uses().is_empty() && !all[path].is_use && all[path].strokes.is_none();
        assert!(!(is_behind && has_own_box && drawn.contains(path)));
    }
}

pub fn is_in_front(point: Vec3) -> bool {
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
            count("strokes drawn");
            assert_eq!(Some(&batch.strokes), shown.strokes.as_ref());
            assert_eq!(batch.material, shown.material);
            assert!(!shown.is_masked_out() && drawn.insert(&instance.path));
        }
    }
    drawn
}

/// Checks all else that is in a list, and returns the paths of its shapes.
fn drawn(list: &DrawList, all: &BTreeMap<&NodePath, &Shown>) -> BTreeSet<NodePath> {
    let mut drawn = BTreeSet::new();
    assert!(list.batches.iter().filter(|it| it.mesh.triangles().len() > 1).count() <= 12);
    for batch in &list.batches {
        assert!(!batch.instances.is_empty());
        for instance in &batch.instances {
            let shown = all[&instance.path];
            if let Some(ball) = shown.ball {
                assert_same_pose(instance.world_from_mesh, ball);
                assert_eq!(batch.flipped, ball.matrix3.as_dmat3().determinant() < 0.0);
            } else {
                let shaded = crate::skins::shade_instance(list, &batch.mesh, instance);
                assert_same_corners(&shaded, &shown.triangle.unwrap());
            }
            assert_eq!(batch.material, shown.material);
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
