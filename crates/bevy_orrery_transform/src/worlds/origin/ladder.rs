//! Finds what a rider rides on, by climbing from it.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use glam::DVec3;

use super::far_pose::FarPose;
use super::{Origin, Rider, Seat};
use crate::edits::OwnSpace;
use crate::spaces::{Carrier, Member, Source};
use crate::tree::{Descent, Unfiltered};
use crate::{Poses, Transform, Transform64};

/// What a climb reads of one entity.
pub struct Rung {
    pub(crate) double: Member<Transform64>,
    pub(super) has_single: bool,
    has_own_space: bool,
    pub(crate) rider: Option<Rider>,
}

impl Rung {
    /// Whether it is a node in single precision alone.
    fn is_single(&self) -> bool {
        self.has_single && self.double.local.is_none()
    }
}

/// Where climbs read from.
pub trait Ladder {
    /// `None` for a missing entity.
    #[doc(hidden)]
    fn rung(&self, entity: Entity) -> Option<Rung>;

    #[doc(hidden)]
    fn origin_position(&self) -> DVec3;

    /// The pose that `entity` rides on, relative to the origin.
    #[doc(hidden)]
    fn carrier(&self, entity: Entity) -> Option<Box<Carrier>> {
        // Without this, each of a chain of riders that have no effect would climb it all.
        let own = self.rung(entity).filter(|own| own.rider.is_some())?;
        let parent = own.double.parent.and_then(|parent| self.rung(parent));
        if own.is_single() && parent.is_some_and(|parent| parent.is_single()) {
            return None;
        }
        let seat = Seats::default().of(entity, |entity| self.rung(entity))?;
        Some(Box::new(seat.carrier(self.origin_position())))
    }
}

impl Ladder for World {
    fn rung(&self, entity: Entity) -> Option<Rung> {
        let entity = self.get_entity(entity).ok()?;
        Some(Rung {
            double: Member::of(entity),
            has_single: entity.contains::<Transform>(),
            has_own_space: entity.contains::<OwnSpace>(),
            rider: entity.get().copied(),
        })
    }

    fn origin_position(&self) -> DVec3 {
        self.get_resource().map_or(DVec3::ZERO, Origin::position)
    }
}

type Marks = (Has<Transform>, Has<OwnSpace>, Option<&'static Rider>);

/// The [`Ladder`] of a system.
#[derive(SystemParam)]
pub struct Rungs<'w, 's> {
    pub(super) doubles: Poses<'w, 's, Transform64>,
    marks: Query<'w, 's, Marks, Unfiltered>,
    origin: Option<Res<'w, Origin>>,
}

impl Ladder for Rungs<'_, '_> {
    fn rung(&self, entity: Entity) -> Option<Rung> {
        let (has_single, has_own_space, rider) = self.marks.get(entity).ok()?;
        let double = self.doubles.member(entity)?;
        Some(Rung { double, has_single, has_own_space, rider: rider.copied() })
    }

    fn origin_position(&self) -> DVec3 {
        self.origin.as_deref().map_or(DVec3::ZERO, Origin::position)
    }
}

/// What an entity hands down to a rider.
#[derive(Clone, Copy)]
struct Above {
    pose: FarPose,
    /// Whether the nearest node is one in single precision.
    is_single: bool,
    is_shared: bool,
}

impl Above {
    const WORLD: Self = Self { pose: FarPose::IDENTITY, is_single: false, is_shared: false };

    fn then(self, rung: &Rung) -> Self {
        Self {
            pose: self.pose.then(&rung.double),
            is_single: rung.double.local.is_none() && (rung.has_single || self.is_single),
            is_shared: self.is_shared || rung.has_own_space,
        }
    }
}

/// Finds the poses that riders count from. Each ancestor is read once.
#[derive(Default)]
pub(crate) struct Seats(Descent<Above>);

impl Seats {
    /// The seat of `entity`, if it rides.
    pub fn of(
        &mut self,
        entity: Entity,
        mut read: impl FnMut(Entity) -> Option<Rung>,
    ) -> Option<Seat> {
        let own = read(entity).filter(|own| own.has_single)?;
        let offset = own.rider?.offset;
        Some(self.below(own.double.parent, &own, read)?.moved(offset))
    }

    /// The seat that `own` would have below `parent`, with no offset, if it can ride there.
    pub fn below(
        &mut self,
        parent: Option<Entity>,
        own: &Rung,
        mut read: impl FnMut(Entity) -> Option<Rung>,
    ) -> Option<Seat> {
        let read = |entity| {
            let rung = read(entity)?;
            let parent = rung.double.parent;
            Some((rung, parent))
        };
        let above = self.0.value(parent, Above::WORLD, read, |above, rung| Ok(above.then(rung)));
        let above = above.ok().filter(|above| !(own.is_single() && above.is_single))?.then(own);
        (!above.is_shared).then_some(Seat { pose: above.pose, is_own: own.double.local.is_some() })
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}
