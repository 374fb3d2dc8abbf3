//! Names one occurrence of a node.

use bevy_ecs::prelude::*;
use smallvec::SmallVec;

/// One occurrence of a node: the [`Use`](crate::Use)s that lead to it, outermost first, and then
/// the node. A node outside any shared subtree is its own path, so an `Entity` converts to one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodePath(SmallVec<[Entity; 2]>);

impl NodePath {
    /// The occurrence of `node` that is reached through `uses`.
    #[inline]
    pub fn new(uses: &[Entity], node: Entity) -> Self {
        // A draw list makes one for each instance, and most fit in place.
        Self(match *uses {
            [] => SmallVec::from_buf_and_len([node; 2], 1),
            [user] => SmallVec::from_buf([user, node]),
            _ => SmallVec::from_vec([uses, &[node]].concat()),
        })
    }

    /// The node itself.
    pub fn node(&self) -> Entity {
        self.0[self.0.len() - 1]
    }

    /// The uses that lead to the node, outermost first.
    pub fn uses(&self) -> &[Entity] {
        &self.0[..self.0.len() - 1]
    }

    /// The occurrence of `node` within the subtree that this path's node uses.
    #[must_use]
    pub fn join(&self, node: Entity) -> Self {
        Self::new(&self.0, node)
    }

    pub(crate) fn entities(&self) -> &[Entity] {
        &self.0
    }
}

impl From<Entity> for NodePath {
    fn from(node: Entity) -> Self {
        Self::new(&[], node)
    }
}

impl From<&Self> for NodePath {
    fn from(path: &Self) -> Self {
        path.clone()
    }
}

/// The occurrences that are selected, in the order of selecting. Each update of the scene drops
/// those whose path has a despawned entity.
#[derive(Resource, Clone, Debug, Default, PartialEq, Eq)]
pub struct Selection(pub(crate) indexmap::IndexSet<NodePath>);

impl Selection {
    /// Makes `path` the only one that is selected.
    pub fn set(&mut self, path: impl Into<NodePath>) {
        self.clear();
        self.insert(path);
    }

    /// Selects `path` as well. Returns false if it was selected already.
    pub fn insert(&mut self, path: impl Into<NodePath>) -> bool {
        self.0.insert(path.into())
    }

    /// Deselects `path`. Returns false if it was not selected.
    pub fn remove(&mut self, path: impl Into<NodePath>) -> bool {
        self.0.shift_remove(&path.into())
    }

    /// Deselects all.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Whether `path` is selected.
    pub fn contains(&self, path: impl Into<NodePath>) -> bool {
        self.0.contains(&path.into())
    }

    /// How many paths are selected.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether none is.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The selected paths, oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &NodePath> + ExactSizeIterator {
        self.0.iter()
    }
}
