//! Poses as they are now, and conversions between spaces.

mod conversion;
mod lineage;
mod member;
mod poses;
mod sources;

use bevy_ecs::entity::Entity;

pub use conversion::{Conversion, Ray};
pub use lineage::Lineage;
pub(crate) use lineage::Pose;
pub(crate) use member::Carrier;
pub use member::Member;
pub use poses::ReadPoses;
pub use sources::{Poses, PosesMut, Source, WorldPoses};

/// Whose axes and origin some numbers are given in, from the view of one node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Space {
    /// The node's own.
    Own,
    /// Its parent's, which for a root is the world's.
    Parent,
    /// The world's.
    World,
    /// Those of any node, such as a camera.
    Of(Entity),
}
