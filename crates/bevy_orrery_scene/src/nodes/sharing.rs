//! A subtree that is stored once and shown in many places.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock, Weak};

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_orrery_transform::Transform;
use bevy_orrery_transform::internals::tree::OwnSpace;

use super::Visibility;
use crate::graph::Users;
use crate::upkeep::{note_removal, note_sharing};

/// How many [`Token`]s the program has dropped. While it stays the same, no root needs a look.
static DROPPED_TOKENS: AtomicUsize = AtomicUsize::new(0);

/// What the references to one shared subtree hold in common.
#[derive(Debug, Default)]
struct Token {
    /// A reference from `Commands` is made before its root can be seen. If the root turns out to
    /// have a token already, this one keeps that one.
    older: OnceLock<Arc<Token>>,
}

impl Drop for Token {
    fn drop(&mut self) {
        DROPPED_TOKENS.fetch_add(1, Ordering::Release);
    }
}

/// A reference to a shared subtree, from `world.share(root)`.
///
/// The subtree is despawned at the first update of the scene that finds no `Shared` and no [`Use`]
/// of it.
#[derive(Clone, Debug)]
#[must_use = "a shared subtree is despawned once nothing refers to it"]
pub struct Shared {
    root: Entity,
    token: Arc<Token>,
}

impl Shared {
    /// A reference that `root` does not know of until [`SharedRoot::adopt`].
    pub(crate) fn promised(root: Entity) -> Self {
        Self { root, token: Arc::default() }
    }

    /// The top of the subtree. An edit of it, or of anything below it, shows in every use.
    pub fn root(&self) -> Entity {
        self.root
    }

    /// How many clones of this reference and [`Use`]s made from them there are, itself included.
    pub fn references(&self) -> usize {
        Arc::strong_count(&self.token)
    }
}

impl PartialEq for Shared {
    fn eq(&self, other: &Self) -> bool {
        self.root == other.root
    }
}

impl Eq for Shared {}

/// Marks the top of a shared subtree, which is shown only through its uses.
#[derive(Component, Debug, Default)]
#[require(Visibility, OwnSpace)]
#[component(clone_behavior = Ignore, summary_tick, on_insert = note_sharing, on_remove = end_sharing)]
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
    token: Weak<Token>,
}

impl SharedRoot {
    /// A new reference to the subtree, whose top is `root`.
    pub(crate) fn reference(&mut self, root: Entity) -> Shared {
        let token = self.token.upgrade().unwrap_or_default();
        self.token = Arc::downgrade(&token);
        Shared { root, token }
    }

    /// Counts a [promised](Shared::promised) reference among those to the subtree.
    pub(crate) fn adopt(&mut self, shared: &Shared) {
        match self.token.upgrade() {
            Some(older) => _ = shared.token.older.set(older),
            None => self.token = Arc::downgrade(&shared.token),
        }
    }

    pub(crate) fn is_referenced(&self) -> bool {
        self.token.strong_count() > 0
    }

    /// A number that changes whenever some root may have lost its last reference.
    pub(crate) fn dropped_tokens() -> usize {
        DROPPED_TOKENS.load(Ordering::Acquire)
    }
}

fn end_sharing(mut world: DeferredWorld, context: HookContext) {
    note_sharing(world.reborrow(), context);
    world.commands().queue(move |world: &mut World| {
        if let Ok(mut root) = world.get_entity_mut(context.entity)
            && !root.contains::<SharedRoot>()
        {
            root.remove::<OwnSpace>();
        }
    });
}

/// Shows a shared subtree as if it were a child of this node.
///
/// A [`Material`](super::Material) on this node replaces those of all that it shows, unless the node
/// has a [`Shape`](super::Shape) for it. Of several on the way to a shape, the outermost wins.
///
/// If the use would make a subtree contain itself, the next update of the scene removes the
/// component with a warning. `world.set_use` refuses it at once.
#[derive(Component, Clone, Debug)]
#[require(Transform, Visibility)]
#[component(immutable, summary_tick, on_insert = Users::note, on_discard = Users::forget, on_remove = note_removal)]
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
    _token: Option<Arc<Token>>,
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
