//! The reads and edits of `bevy_orrery_transform`, for Bevy's components.

use bevy_transform::components::{GlobalTransform, Transform};

#[cfg(doc)]
use crate::ReadPoses;
use crate::{BevyTransform, NodeMut, WorldPoses};

/// The system parameter for [`ReadPoses`].
pub type Poses<'w, 's> = bevy_orrery_transform::Poses<'w, 's, BevyTransform>;

/// The system parameter for [`ReadPoses`] in a system that also writes `Transform`.
pub type PosesMut<'w, 's> = bevy_orrery_transform::PosesMut<'w, 's, BevyTransform>;

/// The `Transform` that `reset_transform` returns a node to.
pub type RestPose = bevy_orrery_transform::RestPose<Transform>;

bevy_orrery_transform::node_extensions!(BevyTransform, Transform, GlobalTransform, [], []);
