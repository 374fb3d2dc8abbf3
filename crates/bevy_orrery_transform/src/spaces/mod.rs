//! Poses as they are now, and conversions between spaces.

mod authored;
mod conversion;
mod limb;
mod lineage;
mod member;
mod memo;
pub(crate) mod plain;
mod poses;
mod sources;

use bevy_ecs::entity::Entity;

pub use authored::AuthoredPoses;
pub use conversion::{Conversion, Ray};
pub use limb::{Limb, leaders};
pub use lineage::Lineage;
pub(crate) use lineage::Pose;
pub use member::Member;
pub(crate) use member::transform_parent;
pub use memo::Memo;
pub use poses::ReadPoses;
pub(crate) use sources::Links;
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
