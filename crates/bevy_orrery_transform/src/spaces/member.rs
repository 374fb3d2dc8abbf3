//! What one entity adds to the poses below it.

use bevy_ecs::prelude::*;
use bevy_orrery_propagate::{Folders, Propagate};

use super::Source;
use crate::attach::AttachedTo;
use crate::decomposed::Decomposed;
use crate::far::{Carrier, Carriers, Rider};
use crate::kinds::{Precisions, global_below, global_of};
use crate::modifiers::ModifierData;
use crate::{NodeError, NodeKind, PoseModifiers};

/// One entity of a [`Lineage`](super::Lineage).
pub struct Member<K: NodeKind> {
    pub(crate) entity: Entity,
    /// Its [`transform_parent`].
    pub(crate) parent: Option<Entity>,
    pub(crate) carrier: Option<Box<Carrier>>,
    /// `None` for a folder, and for a node of another kind.
    pub(crate) local: Option<K::Local>,
    pub(crate) modifiers: PoseModifiers,
    has_global: bool,
    /// Whether it has the transform of the other precision.
    pub(crate) has_other: bool,
    pub(crate) has_rider: bool,
}

/// The components behind a [`Member`], for a query. `L` is a reference to the local transform.
pub(super) type MemberData<K, L> = (
    Option<L>,
    (Has<<K as Propagate>::Global>, Has<<K as Precisions>::Other>, Has<Rider>),
    LinkData<'static>,
    ModifierData<'static>,
);

/// Whether it has the global, the other precision and a rider.
type Marks = (bool, bool, bool);

type LinkData<'a> = (Option<&'a ChildOf>, Option<&'a AttachedTo>);

/// The entity whose pose a node's local transform counts from.
pub(crate) fn transform_parent<K: NodeKind>(entity: EntityRef) -> Option<Entity> {
    AttachedTo::target_of::<K>(entity).or_else(|| entity.get().map(ChildOf::parent))
}

impl<K: NodeKind> Member<K> {
    pub(crate) fn of(entity: EntityRef) -> Self {
        Self {
            entity: entity.id(),
            parent: transform_parent::<K>(entity),
            carrier: None,
            local: entity.get().copied(),
            modifiers: if K::MODIFIERS { PoseModifiers::of(entity) } else { PoseModifiers::NONE },
            has_global: K::FOLDERS == Folders::Transparent || entity.contains::<K::Global>(),
            has_other: K::HAS_OTHER && entity.contains::<K::Other>(),
            has_rider: K::RIDES && entity.contains::<Rider>(),
        }
    }

    /// A node of a [plain](super::plain) line.
    pub(crate) fn plain((entity, local): (Entity, &K::Local), parent: Option<Entity>) -> Self {
        let link = parent.map(ChildOf);
        Self::from_data(
            entity,
            (Some(local), (true, false, false), (link.as_ref(), None), (None, None)),
        )
    }

    pub(super) fn from_data(
        entity: Entity,
        data: (Option<&K::Local>, Marks, LinkData, ModifierData),
    ) -> Self {
        let (local, (has_global, has_other, has_rider), (link, attached), modifiers) = data;
        let target = attached.filter(|_| K::MODIFIERS).map(AttachedTo::target);
        Self {
            entity,
            parent: target.or(link.map(ChildOf::parent)),
            carrier: None,
            local: local.copied(),
            modifiers: match K::MODIFIERS {
                true => PoseModifiers::from_data(modifiers),
                false => PoseModifiers::NONE,
            },
            has_global,
            has_other,
            has_rider: K::RIDES && has_rider,
        }
    }

    /// Whether it has a transform of either precision.
    pub(crate) fn is_node(&self) -> bool {
        self.local.is_some() || self.has_other
    }

    /// False if it surely has no carrier. `follows_other` says whether the nearest node above it may
    /// be of the other precision alone.
    pub(crate) fn may_have_carrier(&self, follows_other: impl FnOnce() -> bool) -> bool {
        K::HAS_OTHER
            && match self.local {
                None => self.has_other,
                Some(_) => K::RIDES && self.has_other || self.has_rider || follows_other(),
            }
    }

    pub(crate) fn find_carrier(&mut self, source: &(impl Source<K> + ?Sized), all: &mut Carriers) {
        let read = |entity| source.far_link(entity);
        let carrier = read(self.entity).and_then(|own| all.of::<K>(&own, source.origin(), read));
        if carrier.is_some_and(|it| it.is_own) {
            self.modifiers = PoseModifiers::NONE;
        }
        self.carrier = carrier.map(Box::new);
    }

    /// Whether its world matrix is that of `parent` times its own local one, with its shear.
    pub fn follows(&self, parent: Option<Entity>) -> bool {
        self.parent == parent && self.carrier.is_none() && self.modifiers.inherits_all()
    }

    /// What it hands down, given what its parent does. A pass computes the very same.
    pub fn global(&self, above: Option<K::Global>) -> Option<K::Global> {
        match (&self.carrier, &self.local) {
            (None, None) => above,
            (None, Some(local)) => Some(global_of::<K>(above.as_ref(), local, &self.modifiers)),
            (Some(carrier), None) => Some(K::narrow_global(&carrier.pose())),
            (Some(carrier), Some(local)) => {
                Some(global_below::<K>(&carrier.pose(), local, &self.modifiers))
            }
        }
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
