//! Nodes that follow a node of the other precision, and the floating origin.
//!
//! A pass sees one kind of transform. So a node that follows the other kind has a *carrier*: the pose
//! that takes the place of its parent's, worked out from all its ancestors in double precision. A read
//! works that out when it needs it. For a pass, the node's *bridge* keeps it.

mod bridge;
mod carrier;
mod far_pose;
mod origin;
mod rider;
mod watch;

use std::any::TypeId;

use bevy_app::{App, Plugin, PostStartup, PostUpdate};
use bevy_ecs::prelude::*;

pub use bridge::carry_riders;
pub(crate) use bridge::{Bridge, carry, carry_unscheduled};
pub(crate) use carrier::Carrier;
pub use carrier::Carriers;
pub use carrier::FarLink;
pub use origin::{FloatingOrigin, Origin, OriginShifted, follow_early, shift_origin};
pub(crate) use origin::{follow_focus, locate};
pub use rider::Rider;
pub(crate) use watch::watch_hook;

use crate::plugin::PassOf;
use crate::{OrrerySystems, PropagatePlugin, Transform, Transform64};

/// Keeps the [`Origin`] near the [`FloatingOrigin`], in [`OrrerySystems::Propagate`].
///
/// It turns on the passes of [`Transform`] and [`Transform64`]. On a bare world,
/// `propagate_world::<Transform>` moves the origin by itself.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct OrreryOriginPlugin {}

impl Plugin for OrreryOriginPlugin {
    fn build(&self, app: &mut App) {
        let system = || {
            let system = follow_focus.run_if(origin::has_focus).ambiguous_with_all();
            system.in_set(OrrerySystems::Propagate).before(PassOf(TypeId::of::<Transform>()))
        };
        app.add_plugins(PropagatePlugin::<Transform64>::default())
            .add_plugins(PropagatePlugin::<Transform>::default())
            .init_resource::<Origin>()
            .add_message::<OriginShifted>()
            .add_systems(PostStartup, system())
            .add_systems(PostUpdate, system());
        app.world_mut().resource_mut::<Origin>().is_followed = true;
    }
}
