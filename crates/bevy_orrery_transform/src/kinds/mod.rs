//! The kinds of node: 3D in single and in double precision, and 2D.

mod double;
mod global_methods;
mod kind;
mod local_methods;
mod planar;
mod rule;
mod single;
mod single_precision;

pub use double::{GlobalTransform64, Transform64};
pub(crate) use kind::cast;
pub use kind::{NoOtherPrecision, NodeKind, NodeKind3d, Precisions, Widening};
pub use planar::{GlobalTransform2d, Transform2d};
pub(crate) use rule::{global_below, global_of};
pub use single::{GlobalTransform, Transform};
