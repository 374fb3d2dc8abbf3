//! Where an imported entity came from.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use bevy_ecs::prelude::*;

use crate::read::{Content, Rig};

/// The index that a node had in its file.
///
/// A mesh with several primitives or instances gets a child for each, and those have none.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery",
    reflect(Component, Clone, Debug, PartialEq)
)]
pub struct GltfNode(pub usize);

/// Ties an imported entity to its file, so that an export has all that no component holds, such as
/// other scenes, variants and extensions.
///
/// The file stays in memory while an entity has this. Remove it to export the components alone.
#[derive(Component, Clone)]
pub struct GltfSource {
    pub(crate) spawn: Arc<Spawn>,
    /// The index of the file's node.
    pub(crate) node: u32,
    /// That node's position in the scene, depth-first.
    pub(crate) order: u32,
    /// Set on the children that show the node's mesh.
    pub(crate) part: Option<PartId>,
}

/// One of the parts of a mesh, in one of a node's instances.
#[derive(Clone, Copy)]
pub(crate) struct PartId {
    pub part: u32,
    pub instance: u32,
}

/// One import.
pub(crate) struct Spawn {
    /// Rises from each import to the next.
    pub serial: u64,
    /// `None` if it was of nodes only.
    pub content: Option<Arc<Content>>,
    pub rig: Arc<Rig>,
    /// `None` if the file has no scenes.
    pub scene: Option<usize>,
    /// For each node of the file, the entity that it got. Any other with that node is a clone.
    /// It changes when a stored scene brings back a node that was despawned.
    entities: RwLock<Vec<Option<Entity>>>,
}

impl Spawn {
    pub fn new(content: Option<Arc<Content>>, rig: Arc<Rig>, scene: Option<usize>) -> Arc<Self> {
        static NEXT_SERIAL: AtomicU64 = AtomicU64::new(0);
        let serial = NEXT_SERIAL.fetch_add(1, Relaxed);
        Arc::new(Self { serial, content, rig, scene, entities: RwLock::default() })
    }

    pub fn entity(&self, node: usize) -> Option<Entity> {
        *self.entities().get(node)?
    }

    pub fn entities(&self) -> RwLockReadGuard<'_, Vec<Option<Entity>>> {
        self.entities.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn entities_mut(&self) -> RwLockWriteGuard<'_, Vec<Option<Entity>>> {
        self.entities.write().unwrap_or_else(PoisonError::into_inner)
    }
}

impl std::fmt::Debug for GltfSource {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("GltfSource").field("node", &self.node).finish_non_exhaustive()
    }
}
