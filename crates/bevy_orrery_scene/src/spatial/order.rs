//! The order in which boxes become the leaves of a tree.

use glam::{Vec3, Vec3A};

use super::LANES;
use crate::Aabb;

/// Orders ids so that each run of 8, 64, 512 and so on lies close together. Empty boxes come last.
pub(crate) fn neighbours_together(boxes: impl Iterator<Item = (u32, Aabb)>) -> Vec<u32> {
    let (mut centers, mut empty) = (Vec::with_capacity(boxes.size_hint().0), Vec::new());
    for (id, bounds) in boxes {
        match bounds.filled() {
            Some(bounds) => centers.push((bounds.center(), id)),
            None => empty.push(id),
        }
    }
    halve(&mut centers);
    centers.iter().map(|&(_, id)| id).chain(empty).collect()
}

/// Cuts across the longest side, between two runs, again and again.
fn halve(centers: &mut [(Vec3, u32)]) {
    if centers.len() <= LANES {
        return;
    }
    let points = centers.iter().map(|&(center, _)| Vec3A::from(center));
    let (min, max) = points.fold((Vec3A::INFINITY, Vec3A::NEG_INFINITY), |(min, max), point| {
        (min.min(point), max.max(point))
    });
    let run = LANES.pow((centers.len() - 1).ilog(LANES));
    let cut = centers.len().div_ceil(run) / 2 * run;
    // A loop for each axis compiles to code without branches.
    fn cut_across<const AXIS: usize>(centers: &mut [(Vec3, u32)], cut: usize) {
        centers.select_nth_unstable_by(cut, |a, b| a.0[AXIS].total_cmp(&b.0[AXIS]));
    }
    [cut_across::<0>, cut_across::<1>, cut_across::<2>][(max - min).max_position()](centers, cut);
    let (low, high) = centers.split_at_mut(cut);
    halve(low);
    halve(high);
}
