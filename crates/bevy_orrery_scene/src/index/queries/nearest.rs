//! Finds the shapes that are nearest to a point.

use std::collections::BinaryHeap;

use glam::{DAffine3, DVec3, Vec3};

use crate::contact::Gap;
use crate::error::Budget;
use crate::index::search::Visitor;
use crate::index::search::found::Found;
use crate::index::{SCENE, SceneIndex, ScopeId};
use crate::query::Nearby;
use crate::spatial::{Boxes, Chosen, PointDistance};
use crate::{Aabb, MAX_SEARCHED, NodePath, SceneError};

impl SceneIndex {
    /// The `count` shapes that are nearest to a point of the world, nearest first. The simple shapes
    /// are solid, and a mesh is its triangles alone.
    pub fn nearest(
        &self,
        point: Vec3,
        count: usize,
        filter: impl Fn(&NodePath) -> bool,
    ) -> Result<Vec<Nearby>, SceneError> {
        SceneError::unless_finite(point.is_finite(), "point")?;
        let mut nearest = Nearest {
            point: point.into(),
            count,
            filter,
            max_distance: f64::INFINITY,
            best: BinaryHeap::with_capacity(count.min(64) + 1),
            budget: Budget::new(MAX_SEARCHED),
        };
        if count > 0 {
            self.search(&mut nearest, None)?;
        }
        let nearby = |(distance, path, point): Candidate| Nearby {
            path,
            distance: f64::from_bits(distance) as f32,
            point: point.map(f32::from_bits).into(),
        };
        Ok(nearest.best.into_sorted_vec().into_iter().map(nearby).collect())
    }
}

/// A distance, a path and a point. The bits of numbers that are not negative are in their order.
type Candidate = (u64, NodePath, [u32; 3]);

struct Nearest<F> {
    point: DVec3,
    count: usize,
    filter: F,
    /// Once it has enough, the distance of the farthest.
    max_distance: f64,
    best: BinaryHeap<Candidate>,
    budget: Budget,
}

impl<F: Fn(&NodePath) -> bool> Visitor for Nearest<F> {
    const RANKED: bool = true;
    type Probe = PointDistance;

    fn probe(
        &mut self,
        scope: ScopeId,
        _: &Aabb,
        world_from_scope: &DAffine3,
    ) -> Result<Option<PointDistance>, SceneError> {
        if scope != SCENE {
            self.budget.spend()?;
        }
        Ok(Some(PointDistance::new(self.point, world_from_scope)))
    }

    #[inline]
    fn choose(&self, measure: &PointDistance, boxes: &Boxes) -> Chosen {
        measure.choose(boxes, measure.rank_at(self.max_distance))
    }

    #[inline]
    fn is_wanted(&self, measure: &PointDistance, rank: f32) -> bool {
        self.max_distance > 0.0 && rank <= measure.rank_at(self.max_distance)
    }

    #[inline]
    fn meet(&mut self, found: Found<PointDistance>) -> Result<(), SceneError> {
        let Some(path) = Some(found.path()).filter(&self.filter) else { return Ok(()) };
        let gap = found.body().and_then(|body| body.nearest(self.point, self.max_distance));
        let Some(Gap { distance, point }) = gap else { return Ok(()) };
        let new = (distance.to_bits(), path, point.as_vec3().to_array().map(f32::to_bits));
        if self.best.len() < self.count {
            self.best.push(new);
        } else if let Some(mut farthest) = self.best.peek_mut().filter(|it| new < **it) {
            *farthest = new;
        }
        if let Some(&(farthest, ..)) = self.best.peek().filter(|_| self.best.len() == self.count) {
            self.max_distance = f64::from_bits(farthest);
        }
        Ok(())
    }
}
