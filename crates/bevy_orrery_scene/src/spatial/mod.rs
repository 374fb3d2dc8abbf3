//! Finds boxes by where they are. The items of a scope and the triangles of a mesh both use it.

mod boxes;
mod order;
mod point;
mod ray;
mod tree;

use bevy_orrery_ecs::prefetch::prefetch_all;

pub(crate) use boxes::{Boxes, Chosen, LANES};
pub(crate) use order::neighbours_together;
pub(crate) use point::PointDistance;
pub(crate) use ray::SlabRay;
pub(crate) use tree::{Below, Branch, Tree};

/// Asks for each cache line of `value`.
#[inline]
pub(crate) fn prefetch_whole<T>(value: &T) {
    prefetch_all(std::slice::from_ref(value));
}
