//! The cached picture of the scene that bounds, picks and draw lists are read from.
//!
//! The scene and each shared subtree are *scopes*. A scope holds its shapes, strokes, lights and uses as
//! *items*, with their boxes in a tree. A use's box is that of its whole subtree, so nothing is
//! expanded. This module knows no queries of the world: [`upkeep`](crate::upkeep) feeds it.
//!
//! [`update`] alone writes it. [`search`] is the one walk through it, on which [`queries`] and [`draw`] stand.

mod deformed;
mod draw;
mod item;
mod leaves;
mod queries;
mod scope;
mod search;
mod subtrees;
mod update;

use std::sync::{Mutex, PoisonError};

use bevy_ecs::entity::{EntityHashMap, EntityIndex};
use bevy_ecs::prelude::*;
use glam::Affine3A;

use crate::{Aabb, Shared, View};
use deformed::Deformations;
pub(crate) use deformed::Rigs;
pub use draw::{Batch, DrawList, Instance, PlacedLight, StrokeBatch};
pub(crate) use item::Item;
use leaves::Leaves;
pub use queries::{Hit, RayCast};
use scope::Scope;
use subtrees::Subtrees;
pub(crate) use update::Description;

/// The position of a scope in [`SceneIndex::scopes`].
type ScopeId = u32;
const SCENE: ScopeId = 0;

/// Where an item is.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Home {
    scope: ScopeId,
    key: u32,
}

/// The home of the item at each entity index. That item may be of a despawned entity.
#[derive(Default)]
struct Homes(Vec<Home>);

impl Homes {
    const NONE: Home = Home { scope: ScopeId::MAX, key: u32::MAX };

    #[inline]
    fn get(&self, entity: Entity) -> Option<Home> {
        self.at(entity.index())
    }

    #[inline]
    fn at(&self, index: EntityIndex) -> Option<Home> {
        self.0.get(index.index() as usize).copied().filter(|&home| home != Self::NONE)
    }

    #[inline]
    fn set(&mut self, entity: Entity, home: Home) {
        let index = entity.index_u32() as usize;
        self.0.resize(self.0.len().max(index + 1), Self::NONE);
        self.0[index] = home;
    }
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
    /// The scopes that were edited since they were settled.
    unsettled: Vec<ScopeId>,
    homes: Homes,
    /// How many items there are, and how many of them are uses within a shared subtree.
    items: usize,
    nested_uses: usize,
    /// Whether any item has had strokes.
    has_strokes: bool,
    subtrees: Mutex<Subtrees>,
    pub(crate) deformations: Deformations,
    /// Names the update that left it so.
    pub(crate) stamp: Option<usize>,
}

impl Default for SceneIndex {
    fn default() -> Self {
        Self {
            scopes: vec![Scope::default()],
            free_scopes: Vec::new(),
            shared: EntityHashMap::default(),
            unsettled: Vec::new(),
            homes: Homes::default(),
            items: 0,
            nested_uses: 0,
            has_strokes: false,
            subtrees: Mutex::default(),
            deformations: Deformations::default(),
            stamp: None,
        }
    }
}

impl SceneIndex {
    /// A box in the world around all shapes and strokes. It may be larger than the least one.
    pub fn bounds(&self) -> Option<Aabb> {
        self.scope(SCENE).outline.bounds
    }

    /// `view` as its camera had it at the last update, which is what the picture on screen shows.
    ///
    /// The queries in pixels do this by themselves. Call it to make a ray of your own from a pixel. A view
    /// from [`View::new`] or from a manipulator is no camera's, and comes back as it is.
    pub fn drawn_view(&self, view: &View) -> View {
        self.stamp.and_then(|update| view.at_update(update)).unwrap_or(*view)
    }

    /// How many entities use `shared`.
    pub fn use_count(&self, shared: &Shared) -> usize {
        self.users_of(shared.root())
    }

    pub(crate) fn users_of(&self, root: Entity) -> usize {
        self.shared.get(&root).map_or(0, |&id| self.scope(id).users.len())
    }

    pub(crate) fn subtrees(&mut self) -> &mut Subtrees {
        self.subtrees.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    fn scope(&self, id: ScopeId) -> &Scope {
        &self.scopes[id as usize]
    }

    /// A scope, which the next [`settle`](Self::settle) will look at.
    #[inline]
    fn edit_scope(&mut self, id: ScopeId) -> &mut Scope {
        let scope = &mut self.scopes[id as usize];
        if !std::mem::replace(&mut scope.is_unsettled, true) {
            self.unsettled.push(id);
        }
        scope
    }

    /// The pose of an item's node, within its scope.
    #[inline]
    fn node_pose(&self, Home { scope, key }: Home) -> Affine3A {
        let leaves = &self.scope(scope).leaves;
        let (slot, item) = (leaves.slot(key), leaves.item(key));
        let deformed = slot.entity.and_then(|entity| self.deformations.of(entity, item));
        deformed.map_or_else(|| slot.pose(), |deformed| deformed.node_pose)
    }

    /// Where the item of `entity` is kept, and its key there.
    fn find(&self, entity: Entity) -> Option<(&Leaves, u32)> {
        let Home { scope, key } = self.homes.get(entity)?;
        let leaves = &self.scope(scope).leaves;
        (leaves.slot(key).entity == Some(entity)).then_some((leaves, key))
    }
}

impl std::fmt::Debug for SceneIndex {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("SceneIndex").field("bounds", &self.bounds()).finish_non_exhaustive()
    }
}
