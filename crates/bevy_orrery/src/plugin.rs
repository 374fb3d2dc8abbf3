//! The plugin that users add.

use bevy_app::{App, Plugin};
use bevy_orrery_transform::internals::add_pass;
use bevy_orrery_transform::{OrrerySystems, Transform};

/// Keeps each [`GlobalTransform`](crate::GlobalTransform) up to date, in
/// [`OrrerySystems::Propagate`] of `PostStartup` and `PostUpdate`.
///
/// Large passes use Bevy's `ComputeTaskPool`. If nothing has started that pool by then, it gets a
/// thread for each core.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct OrreryPlugin {}

impl Plugin for OrreryPlugin {
    fn build(&self, app: &mut App) {
        add_pass::<Transform>(app, OrrerySystems::Propagate);
    }
}
