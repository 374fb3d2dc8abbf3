//! Finds the shapes that are nearest to a point.

use std::collections::BinaryHeap;

use glam::{DAffine3, DVec3, Vec3};

use super::found::Found;
use super::search::Steer;
use super::{SCENE, SceneIndex, ScopeId};
use crate::contact::Gap;
use crate::error::Budget;
use crate::query::{Nearby, QueryError};
use crate::spatial::{Boxes, Chosen, Gauge};
use crate::{Aabb, MAX_SEARCHED, NodePath, SceneError};

impl SceneIndex {
    /// The `count` shapes that are nearest to a point of the world, nearest first. The simple shapes
    /// are solid, and a mesh is its triangles alone.
    pub fn nearest(
        &self,
        point: Vec3,
        count: usize,
        filter: impl Fn(&NodePath) -> bool,
    ) -> Result<Vec<Nearby>, QueryError> {
        QueryError::unless_finite(point.is_finite(), "point")?;
        let mut nearest = Nearest {
            point: point.into(),
            count,
            filter,
            reach: f64::INFINITY,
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
    reach: f64,
    best: BinaryHeap<Candidate>,
    budget: Budget,
}

impl<F: Fn(&NodePath) -> bool> Steer for Nearest<F> {
    const RANKED: bool = true;
    type Probe = Gauge;

    fn probe(
        &mut self,
        scope: ScopeId,
        _: &Aabb,
        world_from_scope: &DAffine3,
    ) -> Result<Option<Gauge>, SceneError> {
        if scope != SCENE {
            self.budget.spend()?;
        }
        Ok(Some(Gauge::new(self.point, world_from_scope)))
    }

    #[inline]
    fn choose(&self, gauge: &Gauge, boxes: &Boxes) -> Chosen {
        gauge.choose(boxes, gauge.rank_at(self.reach))
    }

    #[inline]
    fn is_in_reach(&self, gauge: &Gauge, rank: f32) -> bool {
        self.reach > 0.0 && rank <= gauge.rank_at(self.reach)
    }

    #[inline]
    fn meet(&mut self, found: Found<Gauge>) -> Result<(), SceneError> {
        let Some(path) = Some(found.path()).filter(&self.filter) else { return Ok(()) };
        let gap = found.body().and_then(|body| body.nearest(self.point, self.reach));
        let Some(Gap { distance, point }) = gap else { return Ok(()) };
        let new = (distance.to_bits(), path, point.as_vec3().to_array().map(f32::to_bits));
        if self.best.len() < self.count {
            self.best.push(new);
        } else if let Some(mut farthest) = self.best.peek_mut().filter(|it| new < **it) {
            *farthest = new;
        }
        if let Some(&(farthest, ..)) = self.best.peek().filter(|_| self.best.len() == self.count) {
            self.reach = f64::from_bits(farthest);
        }
        Ok(())
    }
}
