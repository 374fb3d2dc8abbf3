//! What one entity adds to the poses below it.

use bevy_ecs::prelude::*;
use bevy_orrery_propagate::{Folders, Propagate};
use glam::DAffine3;

use crate::decomposed::Decomposed;
use crate::kinds::{global_below, global_of};
use crate::modifiers::ModifierData;
use crate::{NodeError, NodeKind, PoseModifiers, seam};

/// One entity of a [`Lineage`](super::Lineage).
pub struct Member<K: NodeKind> {
    pub(crate) entity: Entity,
    /// Its [`transform_parent`].
    pub(crate) parent: Option<Entity>,
    pub(crate) carrier: Option<Box<Carrier>>,
    /// `None` for a folder.
    pub(crate) local: Option<K::Local>,
    pub(crate) modifiers: PoseModifiers,
    pub(crate) has_global: bool,
}

/// For a node that rides, what takes the place of its parent.
pub struct Carrier {
    pub(crate) pose: DAffine3,
    /// Whether it is the node's own f64 pose, which has then used up its modifiers.
    pub(crate) is_own: bool,
}

/// The components behind a [`Member`], for a query. `L` is a reference to the local transform.
pub(super) type MemberData<K, L> =
    (Option<L>, Has<<K as Propagate>::Global>, ParentData<'static>, ModifierData<'static>);

type ParentData<'a> = (Option<&'a ChildOf>, seam::Data<'a>);

/// The entity whose pose a node's local transform counts from.
pub(super) fn transform_parent<K: NodeKind>(entity: EntityRef) -> Option<Entity> {
    seam::target::<K>(entity).or_else(|| entity.get().map(ChildOf::parent))
}

impl<K: NodeKind> Member<K> {
    /// It lacks its carrier, which takes more than one entity to tell.
    pub(crate) fn of(entity: EntityRef) -> Self {
        let modifiers =
            K::MODIFIERS.then(|| PoseModifiers::from_data((entity.get(), entity.get())));
        Self {
            entity: entity.id(),
            parent: transform_parent::<K>(entity),
            carrier: None,
            local: entity.get().copied(),
            modifiers: modifiers.unwrap_or_default(),
            has_global: entity.contains::<K::Global>(),
        }
    }

    pub(super) fn from_data(
        entity: Entity,
        (local, has_global, links, modifiers): (Option<&K::Local>, bool, ParentData, ModifierData),
    ) -> Self {
        let modifiers =
            if K::MODIFIERS { PoseModifiers::from_data(modifiers) } else { PoseModifiers::NONE };
        let (link, overrides) = links;
        let (target, carrier) = seam::from_data::<K>(overrides);
        Self {
            entity,
            parent: target.or(link.map(ChildOf::parent)),
            carrier: None,
            local: local.copied(),
            modifiers,
            has_global,
        }
        .riding_on(carrier)
    }

    pub(crate) fn riding_on(mut self, carrier: Option<Box<Carrier>>) -> Self {
        self.carrier = carrier.filter(|_| self.local.is_some());
        if self.rides_itself() {
            self.modifiers = PoseModifiers::NONE;
        }
        self
    }

    pub(crate) fn rides_itself(&self) -> bool {
        self.carrier.as_ref().is_some_and(|carrier| carrier.is_own)
    }

    /// What it hands down, given what its parent does. A pass computes the very same.
    pub fn global(&self, above: Option<K::Global>) -> Option<K::Global> {
        let global = |local| match &self.carrier {
            Some(carrier) => global_below::<K>(&carrier.pose, &local, &self.modifiers),
            None => global_of::<K>(above.as_ref(), &local, &self.modifiers),
        };
        self.local.map(global).or(above)
    }

    pub(crate) fn decomposed(&self) -> Option<Decomposed> {
        Some(Decomposed { shear: self.modifiers.shear, ..K::widen(self.local.as_ref()?) })
    }

    /// Fails if a pass would leave this entity and all below it alone.
    pub(crate) fn check_placed(&self) -> Result<(), NodeError> {
        let is_placed =
            K::FOLDERS == Folders::Transparent || self.local.is_some() && self.has_global;
        if is_placed { Ok(()) } else { Err(NodeError::Unplaced(self.entity)) }
    }
}
