//! Whether two things touch, and how far apart they are: in the world, in double precision.

mod beam;
mod body;
mod convex;
mod gjk;
mod simplex;

pub(crate) use beam::{Beam, Projected};
pub(crate) use body::Body;
pub(crate) use convex::{Convex, Extent, Planes, Solid, planes_around};
pub(crate) use gjk::{Gap, gap};
