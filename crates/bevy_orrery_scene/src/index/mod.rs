//! The cached picture of the scene that bounds, picks and draw lists are read from.
//!
//! The scene and each shared subtree are *scopes*. A scope holds its shapes and uses as *items*,
//! with their boxes in a tree. A use's box is that of its whole subtree, so nothing is expanded.

mod cast;
mod draw;
mod pick;
mod scope;
mod subtrees;
mod tree;
mod upkeep;

use std::sync::Mutex;

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use glam::Affine3A;

use crate::{Aabb, Light, Shared};
pub use draw::{Batch, DrawList, Instance, PlacedLight};
pub use pick::Hit;
use scope::Scope;
use subtrees::Subtrees;
pub(crate) use upkeep::upkeep;

/// The position of a scope in [`SceneIndex::scopes`].
type ScopeId = usize;
const SCENE: ScopeId = 0;

/// Where an entity's item is.
#[derive(Clone, Copy)]
struct Home {
    scope: u32,
    key: u32,
}

/// The scene as of its last update, arranged for bounds, picks and draw lists.
///
/// Hidden nodes are left out of all three, and so is any whose pose or size is not finite.
#[derive(Resource)]
pub struct SceneIndex {
    scopes: Vec<Scope>,
    free_scopes: Vec<ScopeId>,
    /// The scope of each shared subtree, by its root.
    shared: EntityHashMap<ScopeId>,
    /// By entity index.
    homes: Vec<Option<Home>>,
    /// The entities with an item that lost a component since the last update.
    removals: bevy_ecs::entity::EntityHashSet,
    /// The shown lights, each with its scope and its pose there.
    lights: Vec<(Entity, ScopeId, Light, Affine3A)>,
    subtrees: Mutex<Subtrees>,
    /// Whether an update has filled it yet.
    filled: bool,
}

impl Default for SceneIndex {
    fn default() -> Self {
        Self {
            scopes: vec![Scope::default()],
            free_scopes: Vec::new(),
            shared: EntityHashMap::default(),
            homes: Vec::new(),
            removals: Default::default(),
            lights: Vec::new(),
            subtrees: Mutex::default(),
            filled: false,
        }
    }
}

impl SceneIndex {
    /// A box in the world around all shapes. It may be larger than the least one.
    pub fn bounds(&self) -> Option<Aabb> {
        self.scopes[SCENE].bounds
    }

    /// How many entities use `shared`.
    pub fn use_count(&self, shared: &Shared) -> usize {
        self.shared.get(&shared.root()).map_or(0, |&scope| self.scopes[scope].users.len())
    }

    /// The home of `entity`, or of a despawned one with its index.
    #[inline]
    fn home(&self, entity: Entity) -> Option<Home> {
        *self.homes.get(entity.index_u32() as usize)?
    }

    /// The scope and the item of `entity`.
    fn item(&self, entity: Entity) -> Option<(ScopeId, &scope::Item)> {
        let Home { scope, key } = self.home(entity)?;
        Some((scope as usize, self.scopes[scope as usize].item(key)))
            .filter(|(_, item)| item.entity == entity)
    }
}

impl std::fmt::Debug for SceneIndex {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("SceneIndex").field("bounds", &self.bounds()).finish_non_exhaustive()
    }
}

/// The hook of the components that make an item.
pub(crate) fn note_removal(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if let Some(mut index) = world.get_resource_mut::<SceneIndex>()
        && index.item(entity).is_some()
    {
        index.removals.insert(entity);
    }
}
