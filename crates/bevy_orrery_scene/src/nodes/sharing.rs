//! A subtree that is stored once and shown in many places.

use std::sync::{Arc, Weak};

use bevy_ecs::prelude::*;
use bevy_orrery_transform::Transform;

use super::Visibility;

/// A reference to a shared subtree, from `world.share(root)`.
///
/// The subtree is despawned at the first update of the scene that finds no `Shared` and no [`Use`]
/// of it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use = "a shared subtree is despawned once nothing refers to it"]
pub struct Shared {
    root: Entity,
    token: Arc<()>,
}

impl Shared {
    /// The top of the subtree. An edit of it, or of anything below it, shows in every use.
    pub fn root(&self) -> Entity {
        self.root
    }

    /// How many clones of this reference and [`Use`]s made from them there are, itself included.
    pub fn references(&self) -> usize {
        Arc::strong_count(&self.token)
    }
}

/// Marks the top of a shared subtree, which is shown only through its uses.
#[derive(Component, Debug, Default)]
#[require(Visibility)]
#[component(clone_behavior = Ignore)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery",
    reflect(Component)
)]
pub struct SharedRoot {
    #[cfg_attr(feature = "serde", serde(skip))]
    #[cfg_attr(feature = "bevy_reflect", reflect(ignore))]
    token: Weak<()>,
}

impl SharedRoot {
    /// A new reference to the subtree, whose top is `root`.
    pub(crate) fn reference(&mut self, root: Entity) -> Shared {
        let token = self.token.upgrade().unwrap_or_default();
        self.token = Arc::downgrade(&token);
        Shared { root, token }
    }

    pub(crate) fn is_referenced(&self) -> bool {
        self.token.strong_count() > 0
    }
}

/// Shows a shared subtree as if it were a child of this node.
///
/// If that would make a subtree contain itself, the next update of the scene removes the component
/// with a warning. `world.set_use` refuses it at once.
#[derive(Component, Clone, Debug)]
#[require(Transform, Visibility)]
#[component(immutable, summary_tick, on_remove = crate::index::note_removal)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery",
    reflect(Component, Clone, Debug)
)]
pub struct Use {
    #[entities]
    root: Entity,
    /// Keeps the subtree alive until the index knows of this use. One that was loaded has none.
    #[cfg_attr(feature = "serde", serde(skip))]
    #[cfg_attr(feature = "bevy_reflect", reflect(ignore))]
    _token: Option<Arc<()>>,
}

impl Use {
    /// A use of `shared`.
    pub fn new(shared: &Shared) -> Self {
        Self { root: shared.root, _token: Some(shared.token.clone()) }
    }

    /// The top of the subtree that is shown.
    pub fn root(&self) -> Entity {
        self.root
    }
}
