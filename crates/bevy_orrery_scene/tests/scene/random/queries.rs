//! Holds the spatial queries against the plain recursion. How exact they are is tested elsewhere.

use std::collections::BTreeSet;

use bevy_orrery_scene::query::Coverage;

use super::checks::is_in_front;
use super::plain::Shown;
use super::*;

fn set(paths: Vec<NodePath>) -> BTreeSet<NodePath> {
    let (count, set) = (paths.len(), BTreeSet::from_iter(paths));
    assert_eq!(set.len(), count);
    set
}

pub fn check_distances(index: &SceneIndex, all: &[Shown], rng: &mut Rng) {
    let point = any_transform(rng).translation;
    let found = index.nearest(point, usize::MAX, |_| true).unwrap();
    let shapes = all.iter().filter_map(|it| Some((it, it.inner_point()?)));
    let paths = set(found.iter().map(|it| it.path.clone()).collect());
    assert_eq!(paths, shapes.clone().map(|it| it.0.path.clone()).collect());
    for (shown, inner) in shapes.take(40) {
        let distance = found.iter().find(|it| it.path == shown.path).unwrap().distance;
        // No point of it is nearer than a plane that it lies behind.
        let towards = (point - inner).normalize();
        let ball = shown.ball.map(|it| {
            towards.dot(it.translation.into()) + (it.matrix3.transpose() * towards).length()
        });
        let corners = shown.triangle.into_iter().flatten().map(|corner| towards.dot(corner));
        let least = towards.dot(point) - corners.chain(ball).fold(f32::MIN, f32::max);
        let slack = 1e-3 * (10.0 + inner.length());
        assert!((least - slack..point.distance(inner) + slack).contains(&distance));
    }
    let some = index.nearest(point, 3, |_| true).unwrap();
    assert!(some.iter().map(|it| it.distance).eq(found.iter().take(3).map(|it| it.distance)));

    let radius = rng.f32() * 6.0;
    let within = |reach: f32| {
        set(found.iter().filter(|it| it.distance <= reach).map(|it| it.path.clone()).collect())
    };
    let (ball, pose) = (Shape::Sphere { radius }, GlobalTransform::from_translation(point));
    let around = Aabb { min: point - radius, max: point + radius };
    for (paths, farthest) in [
        (index.overlapping_sphere(point, radius, |_| true), radius),
        (index.overlapping_shape(&ball, &pose, |_| true), radius),
        (index.overlapping_box(around, |_| true), radius * 3_f32.sqrt()),
    ] {
        let paths = set(paths.unwrap());
        assert!(
            paths.is_superset(&within(radius - 1e-3)) && paths.is_subset(&within(farthest + 1e-3))
        );
    }
}

/// `all` are of the levels that the front view chooses.
pub fn check_pixels(index: &SceneIndex, all: &[Shown], rng: &mut Rng) {
    let corners = [(); 2].map(|()| Vec2::new(rng.f32(), rng.f32()) * WINDOW);
    let [touching, enclosed] = [Coverage::Touching, Coverage::Enclosed]
        .map(|coverage| set(index.in_rectangle(&front(), corners, coverage, |_| true).unwrap()));
    assert!(enclosed.is_subset(&touching));
    assert!(touching.is_subset(&all.iter().map(|it| it.path.clone()).collect()));
    let points = all.iter().flat_map(|it| {
        let start = it.strokes.as_ref().map(|_| it.pose.translation.into());
        it.inner_point().into_iter().chain(start).map(move |point| (&it.path, point))
    });
    let seen = points.filter(|&(_, point)| is_in_front(point));
    let seen: Vec<_> =
        seen.map(|(path, it)| (path, front().world_to_window(it).unwrap())).collect();
    for &(path, pixel) in &seen {
        let [a, b] = corners;
        let depth = (pixel - a.min(b)).min(a.max(b) - pixel).min_element();
        assert!(
            (depth < 0.5 || touching.contains(path)) && (depth > -0.5 || !enclosed.contains(path))
        );
    }
    if let Some(&(path, pixel)) = rng.choice(&seen) {
        let hit = index.pick_near_pixel(&front(), pixel, 2.0, |it| it == path).unwrap();
        assert_eq!(hit.map(|hit| hit.path).as_ref(), Some(path));
    }
}
