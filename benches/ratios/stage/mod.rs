//! The scenes of the benchmark, and the apps that play them.

mod arrays;
mod bare;
mod cast;
mod floor;
mod safe;
mod scenes;
mod show;

pub use cast::Role;
pub use orrery_bench::shapes::RIG;
pub use scenes::{Group, Movers, SCENES, Scene, Target, Twist, rigs};
pub use show::{Frame, Show};
