//! The scenes of the benchmark, and the apps that play them.

mod cast;
mod floor;
mod safe;
mod scenes;
mod shapes;
mod show;

pub use cast::Role;
pub use scenes::{Group, Movers, SCENES, Scene, Twist, rigs};
pub use shapes::RIG;
pub use show::{Frame, Show};

/// Gives the compute pool a thread for each core, and returns how many that is.
pub fn start_threads() -> usize {
    bevy_tasks::ComputeTaskPool::get_or_init(bevy_tasks::TaskPool::default).thread_num()
}
