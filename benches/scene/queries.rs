//! The spatial queries, beside a plain loop. Each finds the caches as that loop has left them.

use std::cell::LazyCell;

use bevy_orrery::prelude::*;
use bevy_orrery::scene::query::Coverage;

use crate::field::{Field, GROUND, SIDE, anywhere};
use crate::plain;
use orrery_bench::duel::Ratio::Faster;
use orrery_bench::duel::{ROUNDS, Times, row, timed};

/// Plays a row whose query should find about `expected` boxes, and which returns how many it did.
fn finding(job: &str, expected: usize, mut round: impl FnMut(&mut Times) -> usize) {
    let mut counts = Vec::new();
    row(job, ROUNDS, Faster(100.0), |times| counts.push(round(times)));
    counts.sort_unstable();
    let median = counts.get(counts.len() / 2).copied().unwrap_or(expected);
    assert!((expected * 9 / 10..=expected * 6 / 5).contains(&median), "it finds {median}");
}

pub fn rows() {
    let mut field = LazyCell::new(Field::new);
    finding("Query: a sphere that overlaps 10", 10, |[ours, theirs]| {
        let Field { world, rng, shapes, .. } = &mut *field;
        let (index, center, radius) = (world.resource::<SceneIndex>(), anywhere(rng, GROUND), 5.6);
        let found = timed(ours, || index.overlapping_sphere(center, radius, |_| true));
        let expected = timed(theirs, || plain::in_sphere(world, shapes, center, radius));
        assert_eq!(found.map(|found| found.len()), Ok(expected.len()));
        expected.len()
    });
    finding("Query: the nearest 10", 10, |[ours, theirs]| {
        let Field { world, rng, shapes, .. } = &mut *field;
        let (index, point) = (world.resource::<SceneIndex>(), anywhere(rng, GROUND));
        let found = timed(ours, || index.nearest(point, 10, |_| true)).expect("nothing is shared");
        let expected = timed(theirs, || plain::nearest(world, shapes, point, 10));
        assert!(found.iter().zip(expected).all(|(it, plain)| (it.distance - plain).abs() < 1e-3));
        found.len()
    });
    finding("Query: a rectangle that holds 100", 100, |[ours, theirs]| {
        let view = field.any_view(SIDE / 10.0);
        let Field { world, shapes, .. } = &mut *field;
        let (index, corners) = (world.resource::<SceneIndex>(), [200.0, 485.0].map(Vec2::splat));
        let found =
            timed(ours, || index.in_rectangle(&view, corners, Coverage::Enclosed, |_| true));
        let expected = timed(theirs, || plain::in_rectangle(world, shapes, &view, corners));
        // A box that touches a side may fall either way.
        assert!(found.is_ok_and(|found| found.len().abs_diff(expected.len()) <= 1));
        expected.len()
    });
}
