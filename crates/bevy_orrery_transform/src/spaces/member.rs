//! What one entity adds to the poses below it.

use bevy_ecs::prelude::*;
use bevy_orrery_propagate::{Folders, Propagate};

use crate::decomposed::Decomposed;
use crate::kinds::global_of;
use crate::modifiers::ModifierData;
use crate::{NodeError, NodeKind, PoseModifiers};

/// One entity of a [`Lineage`](super::Lineage).
pub struct Member<K: NodeKind> {
    pub(crate) entity: Entity,
    /// Its [`transform_parent`].
    pub(crate) parent: Option<Entity>,
    /// `None` for a folder.
    pub(crate) local: Option<K::Local>,
    pub(crate) modifiers: PoseModifiers,
    has_global: bool,
}

/// The components behind a [`Member`], for a query. `L` is a reference to the local transform.
pub(super) type MemberData<K, L> =
    (Option<L>, Has<<K as Propagate>::Global>, ParentData<'static>, ModifierData<'static>);

/// The components behind a [`transform_parent`].
type ParentData<'a> = Option<&'a ChildOf>;

/// The entity whose pose a node's local transform counts from. Every read and edit asks here.
pub(super) fn transform_parent(link: ParentData) -> Option<Entity> {
    link.map(ChildOf::parent)
}

impl<K: NodeKind> Member<K> {
    pub(super) fn of(entity: EntityRef) -> Self {
        let (parent, has_global) = (transform_parent(entity.get()), entity.contains::<K::Global>());
        let modifiers = if K::MODIFIERS { PoseModifiers::of(entity) } else { PoseModifiers::NONE };
        Self { entity: entity.id(), parent, local: entity.get().copied(), modifiers, has_global }
    }

    pub(super) fn from_data(
        entity: Entity,
        (local, has_global, link, modifiers): (Option<&K::Local>, bool, ParentData, ModifierData),
    ) -> Self {
        let modifiers =
            if K::MODIFIERS { PoseModifiers::from_data(modifiers) } else { PoseModifiers::NONE };
        Self {
            entity,
            parent: transform_parent(link),
            local: local.copied(),
            modifiers,
            has_global,
        }
    }

    /// What it hands down, given what its parent does. A pass computes the very same.
    pub fn global(&self, above: Option<K::Global>) -> Option<K::Global> {
        self.local.map(|local| global_of::<K>(above.as_ref(), &local, &self.modifiers)).or(above)
    }

    pub(crate) fn decomposed(&self) -> Option<Decomposed> {
        Some(Decomposed { shear: self.modifiers.shear, ..K::widen(self.local.as_ref()?) })
    }

    /// Fails if a pass would leave this entity and all below it alone.
    pub(crate) fn placed(self) -> Result<Self, NodeError> {
        let is_placed =
            K::FOLDERS == Folders::Transparent || self.local.is_some() && self.has_global;
        if is_placed { Ok(self) } else { Err(NodeError::Unplaced(self.entity)) }
    }
}
