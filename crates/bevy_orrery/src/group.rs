//! The one line that a program needs.

use bevy_app::{PluginGroup, PluginGroupBuilder};

use crate::OrreryPlugin;
use crate::worlds::OrreryOriginPlugin;

/// The passes of all three kinds of node, the floating origin, and the plugin of each feature that is on.
///
/// Animation and interpolation go by bevy_time's clocks. If the app has no `Time` when it starts, it gets
/// bevy_time's `TimePlugin`.
#[derive(Clone, Copy, Debug, Default)]
pub struct OrreryPlugins;

impl PluginGroup for OrreryPlugins {
    fn build(self) -> PluginGroupBuilder {
        let group = PluginGroupBuilder::start::<Self>()
            .add(OrreryPlugin::default().with_f64().with_2d())
            .add(OrreryOriginPlugin::default());
        #[cfg(any(feature = "animation", feature = "worlds"))]
        let group = group.add(add_clocks_at_start);
        #[cfg(feature = "worlds")]
        let group = group.add(crate::worlds::OrreryInterpolationPlugin::default());
        #[cfg(feature = "animation")]
        let group = group.add(crate::animation::OrreryAnimationPlugin::default());
        #[cfg(feature = "scene")]
        let group = group.add(crate::scene::OrreryScenePlugin::default());
        group
    }
}

/// It waits for the start, since a program may still add `TimePlugin`, and Bevy refuses a second one.
#[cfg(any(feature = "animation", feature = "worlds"))]
fn add_clocks_at_start(app: &mut bevy_app::App) {
    use bevy_app::{App, Plugin, PreStartup};
    use bevy_ecs::prelude::*;

    let add_clocks = |world: &mut World| {
        if !world.contains_resource::<bevy_time::Time>() {
            let mut app = App::empty();
            std::mem::swap(app.world_mut(), world);
            bevy_time::TimePlugin.build(&mut app);
            std::mem::swap(app.world_mut(), world);
        }
    };
    app.add_systems(PreStartup, add_clocks.ambiguous_with_all());
}
