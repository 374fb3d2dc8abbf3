//! The distance between two convex sets, by the method of Gilbert, Johnson and Keerthi.
//!
//! It seeks the shortest of all differences between their points. Each step gives a difference
//! that is an upper bound, and a direction in which the sets are apart by a lower one.

use glam::DVec3;

use super::Convex;
use super::simplex::{Corners, nearest};

/// How near the bounds must come, as a share of the sets' size.
const TOLERANCE: f64 = 1e-10;
/// The same, once rounding has stopped the steps. It is below the precision of a pose.
const STALLED_TOLERANCE: f64 = 5e-8;
/// Flat faces take a few steps, and curved ones a few dozen.
const MOST_STEPS: usize = 128;

#[derive(Clone, Copy)]
pub(crate) struct Gap {
    pub distance: f64,
    /// The first set's nearest point to the second.
    pub point: DVec3,
}

/// The gap between two sets, if it is within `max_distance`. It is 0 if they touch.
pub(crate) fn gap(
    a: &(impl Convex + ?Sized),
    b: &(impl Convex + ?Sized),
    max_distance: f64,
) -> Option<Gap> {
    let (mut point, mut difference) = (a.inner(), a.inner() - b.inner());
    // Differences, and the points of `a` that they came from.
    let (mut corners, mut sources): (Corners, Corners) = ([difference; 4], [point; 4]);
    let (mut len, mut distance) = (1, difference.length());
    let mut size = distance;
    for _ in 0..MOST_STEPS {
        if distance <= size * TOLERANCE {
            return Some(Gap { distance: 0.0, point });
        }
        sources[len] = a.support(-difference);
        corners[len] = sources[len] - b.support(difference);
        size = size.max(corners[len].abs().max_element());
        let least = corners[len].dot(difference) / distance;
        if least > max_distance + size * TOLERANCE {
            return None;
        }
        let mean = nearest(&corners, len + 1);
        if distance - least <= size * TOLERANCE || mean.point.length() >= distance {
            break;
        }
        (difference, distance, point) = (mean.point, mean.point.length(), DVec3::ZERO);
        len = 0;
        for corner in (0..4).filter(|&corner| mean.weights[corner] > 0.0) {
            point += sources[corner] * mean.weights[corner];
            (corners[len], sources[len]) = (corners[corner], sources[corner]);
            len += 1;
        }
        if len == 4 {
            return Some(Gap { distance: 0.0, point });
        }
    }
    (distance <= max_distance + size * STALLED_TOLERANCE).then_some(Gap { distance, point })
}
