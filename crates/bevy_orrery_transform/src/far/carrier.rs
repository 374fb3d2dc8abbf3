//! Finds the carrier of a node, by climbing from it.

use bevy_ecs::prelude::*;
use glam::{DAffine3, DVec3};

use super::Rider;
use super::far_pose::FarPose;
use crate::decomposed::Decomposed;
use crate::edits::OwnSpace;
use crate::kinds::Widening;
use crate::spaces::transform_parent;
use crate::tree::Descent;
use crate::{NodeKind, PoseModifiers, Transform, Transform64};

/// What a climb reads of one entity.
#[derive(Clone, Copy)]
pub struct FarLink {
    pub(crate) parent: Option<Entity>,
    pub(crate) single: Option<Transform>,
    pub(crate) double: Option<Transform64>,
    pub(crate) modifiers: PoseModifiers,
    pub(crate) rider: Option<Rider>,
    pub(crate) has_own_space: bool,
}

impl FarLink {
    pub(crate) fn of(entity: EntityRef) -> Self {
        Self {
            parent: transform_parent::<Transform>(entity),
            single: entity.get().copied(),
            double: entity.get().copied(),
            modifiers: PoseModifiers::of(entity),
            rider: entity.get().copied(),
            has_own_space: entity.contains::<OwnSpace>(),
        }
    }
}

/// The pose that takes the place of a node's parent's. For an entity that has only the other kind of
/// transform, it is the entity's own pose.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Carrier {
    absolute: FarPose,
    /// `None` for an f64 node, in a shared subtree, and below a root that goes along with the origin.
    pub origin: Option<DVec3>,
    /// Whether it is the entity's own pose in the other precision, which has used up its modifiers.
    pub is_own: bool,
    /// Whether it depends on the `Transform` of an ancestor.
    pub reads_singles: bool,
}

impl Carrier {
    #[inline]
    pub fn pose(&self) -> DAffine3 {
        self.absolute.relative_to(self.origin.unwrap_or_default())
    }
}

/// The nearest node on or above an entity.
#[derive(Clone, Copy)]
enum Nearest {
    None,
    Single,
    Double,
    /// It has both transforms. Its offset and its `Transform` count only for the f32 nodes below it.
    Both(DVec3, Transform),
}

/// What an entity hands down.
#[derive(Clone, Copy)]
struct Above {
    pose: FarPose,
    nearest: Nearest,
    reads_singles: bool,
    is_shared: bool,
    /// Whether it stays in place when the origin shifts. If not, `pose` counts from the origin.
    stays: bool,
}

impl Above {
    const WORLD: Self = Self {
        pose: FarPose::IDENTITY,
        nearest: Nearest::None,
        reads_singles: false,
        is_shared: false,
        stays: true,
    };

    /// The offset of `link` below this, if it is a rider that takes effect there.
    #[inline]
    fn offset(&self, link: &FarLink) -> Option<DVec3> {
        let rider = link.rider.filter(|_| !(self.is_shared || link.has_own_space));
        link.single.and(rider).map(|rider| rider.offset)
    }

    #[inline(always)]
    fn then(self, link: &FarLink) -> Self {
        let (is_shared, offset) = (self.is_shared || link.has_own_space, self.offset(link));
        let then = |pose: FarPose, local| {
            pose.then(&Decomposed { shear: link.modifiers.shear, ..local }, &link.modifiers)
        };
        match (link.double, link.single) {
            (None, None) => Self { is_shared, ..self },
            (Some(double), single) => Self {
                pose: then(self.pose, Transform64::widen(&double)),
                nearest: single
                    .map_or(Nearest::Double, |it| Nearest::Both(offset.unwrap_or_default(), it)),
                is_shared,
                stays: true,
                ..self
            },
            (None, Some(single)) => {
                let above = match (offset, self.nearest) {
                    (Some(offset), _) => self.pose.moved(offset),
                    (None, Nearest::Both(offset, local)) => self
                        .pose
                        .moved(offset)
                        .then(&Transform::widen(&local), &PoseModifiers::NONE),
                    (None, _) => self.pose,
                };
                let pose = then(above, Transform::widen(&single));
                let is_anchored = offset.is_some() || !matches!(self.nearest, Nearest::None);
                let stays = self.stays && is_anchored && link.modifiers.inherit.translation;
                Self { pose, nearest: Nearest::Single, reads_singles: true, is_shared, stays }
            }
        }
    }
}

/// Finds carriers. Each ancestor is read once.
#[derive(Default)]
pub struct Carriers(Descent<Above>);

impl Carriers {
    /// The carrier that `own` has among the nodes of the kind `K`, if any.
    pub(crate) fn of<K: NodeKind>(
        &mut self,
        own: &FarLink,
        origin: DVec3,
        mut read: impl FnMut(Entity) -> Option<FarLink>,
    ) -> Option<Carrier> {
        let read = |entity| read(entity).map(|link| (link, link.parent));
        let above = self.0.value(own.parent, Above::WORLD, read, |above, it| Ok(above.then(it)));
        let above = above.ok()?;
        let is_own = if K::RIDES { own.double.is_some() } else { own.double.is_none() };
        let offset = above.offset(own).filter(|_| K::RIDES);
        let is_carried = match above.nearest {
            _ if own.single.is_none() && own.double.is_none() => false,
            _ if is_own || offset.is_some() => true,
            Nearest::Single => !K::RIDES,
            Nearest::Double => K::RIDES,
            Nearest::None | Nearest::Both(..) => false,
        };
        is_carried.then(|| {
            let Above { pose, reads_singles, stays, .. } =
                if is_own { above.then(own) } else { above };
            Carrier {
                absolute: offset.map_or(pose, |offset| pose.moved(offset)),
                origin: (K::RIDES && stays && !above.is_shared && !own.has_own_space)
                    .then_some(origin),
                is_own,
                reads_singles,
            }
        })
    }

    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }
}
