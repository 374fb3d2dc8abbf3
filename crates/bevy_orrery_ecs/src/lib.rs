//! The ECS mechanics that the crates of `bevy_orrery` share: scans of change ticks, job sharing,
//! observers and views of table columns. It knows nothing of scenes.
//!
//! Programs do not use this crate. Its API may change in any release.

pub mod jobs;
mod kept;
mod observers;
mod owners;
mod raw;
mod removals;
mod scan;
mod ticks;

pub use kept::{run_kept, with_kept};
pub use observers::{Listening, Observers};
pub use owners::{Owners, Targets};
pub use raw::{
    Climb, ClimbFilter, ClimbingQuery, Column, Lifecycle, Listener, SharedWriter, Summaries,
    Unfiltered, Writer, prefetch,
};
pub use removals::read_removals;
pub use scan::{Watched, changed, changed_up_to, for_each_changed, reader};
pub use ticks::{Ones, Window};
