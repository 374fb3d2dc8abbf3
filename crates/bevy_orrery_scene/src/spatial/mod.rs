//! Finds boxes by where they are. The items of a scope and the triangles of a mesh both use it.

mod boxes;
mod order;
mod sight;
mod tree;

pub(crate) use boxes::{Boxes, Chosen, LANES};
pub(crate) use order::neighbours_together;
pub(crate) use sight::Sight;
pub(crate) use tree::{Below, Branch, Tree};
