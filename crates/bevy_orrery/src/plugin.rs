//! The plugin that users add.

use bevy_app::{App, Plugin};
use bevy_orrery_transform::internals::add_pass;
use bevy_orrery_transform::{OrrerySystems, Transform, Transform2d, Transform64};

/// Keeps each [`GlobalTransform`](crate::GlobalTransform) up to date, in
/// [`OrrerySystems::Propagate`] of `PostStartup` and `PostUpdate`.
///
/// Large passes use Bevy's `ComputeTaskPool`. If nothing has started that pool by then, it gets a
/// thread for each core.
#[derive(Clone, Debug, Default)]
pub struct OrreryPlugin {
    double: bool,
    planar: bool,
}

impl OrreryPlugin {
    /// Also runs the pass of [`Transform64`].
    #[must_use]
    pub fn with_f64(self) -> Self {
        Self { double: true, ..self }
    }

    /// Also runs the pass of [`Transform2d`].
    #[must_use]
    pub fn with_2d(self) -> Self {
        Self { planar: true, ..self }
    }
}

impl Plugin for OrreryPlugin {
    fn build(&self, app: &mut App) {
        add_pass::<Transform>(app, OrrerySystems::Propagate);
        if self.double {
            add_pass::<Transform64>(app, OrrerySystems::Propagate);
        }
        if self.planar {
            add_pass::<Transform2d>(app, OrrerySystems::Propagate);
        }
        #[cfg(feature = "bevy_reflect")]
        bevy_orrery_transform::internals::register_types(app);
        #[cfg(all(feature = "bevy_reflect", feature = "gltf"))]
        app.register_type::<bevy_orrery_gltf::GltfNode>();
    }
}
