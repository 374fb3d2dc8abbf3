//! The one line that a game changes.

use bevy_app::{PluginGroup, PluginGroupBuilder};
use bevy_transform::TransformPlugin;

use crate::OrreryTransformPlugin;

/// Puts our plugins into a group of Bevy's, such as `DefaultPlugins`.
pub trait WithOrrery: PluginGroup {
    /// This group with [`OrreryTransformPlugin`] in the place of Bevy's `TransformPlugin`, and with the
    /// plugin of each feature that is on. The one for animation is added only beside Bevy's own.
    ///
    /// ```
    /// # use bevy_app::{App, NoopPluginGroup as DefaultPlugins};
    /// use bevy_orrery_dropin::prelude::*;
    ///
    /// App::new().add_plugins(DefaultPlugins.with_orrery());
    /// ```
    fn with_orrery(self) -> PluginGroupBuilder {
        let mut group = self.build().add(OrreryTransformPlugin::default());
        if group.contains::<TransformPlugin>() {
            group = group.disable::<TransformPlugin>();
        }
        #[cfg(feature = "animation")]
        if group.enabled::<bevy_animation::AnimationPlugin>() {
            group = group.add(crate::animation::OrreryAnimationPlugin::default());
        }
        #[cfg(feature = "interpolation")]
        let group = group.add(crate::interpolation::OrreryInterpolationPlugin::default());
        group
    }
}

impl<G: PluginGroup> WithOrrery for G {}
