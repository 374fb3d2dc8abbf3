//! The scene, or one shared subtree.

use std::collections::BTreeMap;

use bevy_ecs::entity::{Entity, EntityIndexSet};

use super::{Leaves, ScopeId};
use crate::Aabb;

#[derive(Default)]
pub(super) struct Scope {
    /// `None` for the scene.
    pub root: Option<Entity>,
    pub leaves: Leaves,
    /// The shown items with a light, and the uses that lead to some. No box stands for a light.
    pub lit: EntityIndexSet,
    /// As of the last time that it was settled.
    pub outline: Outline,
    /// The entities that use it.
    pub users: EntityIndexSet,
    /// The scopes that it uses, and those that use it.
    pub inner: Links,
    pub outer: Links,
    pub is_unsettled: bool,
}

/// All that a use needs to know of its scope.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Outline {
    pub bounds: Option<Aabb>,
    pub has_lights: bool,
}

/// Some scopes, each with the number of uses that link it.
#[derive(Default)]
pub(super) struct Links(BTreeMap<ScopeId, usize>);

impl Links {
    pub fn add(&mut self, id: ScopeId) {
        *self.0.entry(id).or_default() += 1;
    }

    pub fn remove(&mut self, id: ScopeId) {
        if let Some(count @ 2..) = self.0.remove(&id) {
            self.0.insert(id, count - 1);
        }
    }

    pub fn contains(&self, id: ScopeId) -> bool {
        self.0.contains_key(&id)
    }

    pub fn iter(&self) -> impl Iterator<Item = ScopeId> {
        self.0.keys().copied()
    }
}
