//! What is hidden, and which shared subtree and level of detail a node is in. The engine pushes
//! all three down.

use bevy_ecs::prelude::*;
use bevy_orrery_propagate::{ModifierSet, Modifiers, Propagate};

use bevy_orrery_transform::internals::pose::SampledVisibility;

use super::SharedRoot;
use crate::switch::{Choice, Level};

/// Whether an entity and all below it are left out of bounds, picks and draw lists.
///
/// A node with a shape, strokes, a light, a use or a `Lod` needs one, and so does a shared root.
/// If it is removed, the next update of the scene inserts `Inherited`.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[require(InheritedVisibility)]
#[component(summary_tick)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery",
    reflect(Component, Clone, Debug, PartialEq)
)]
#[non_exhaustive]
pub enum Visibility {
    /// Shown, unless something above it is hidden.
    #[default]
    Inherited,
    /// Not shown.
    Hidden,
}

impl Visibility {
    /// What counts, if clips say this.
    pub(crate) fn as_sampled(self, sampled: Option<&SampledVisibility>) -> Self {
        sampled
            .and_then(|it| it.0)
            .map_or(self, |is_visible| if is_visible { Self::Inherited } else { Self::Hidden })
    }
}

/// Whether an entity with [`Visibility`] is shown, as of the last update of the scene. Within a
/// shared subtree it knows nothing of the uses, any of which may be hidden.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[component(summary_tick, on_remove = crate::upkeep::note_removal)]
pub struct InheritedVisibility {
    hidden: bool,
    /// The root of the shared subtree that the entity is in.
    pub(crate) scope: Option<Entity>,
    /// The innermost level of detail that it is in, within that subtree.
    pub(crate) level: Option<Level>,
}

impl InheritedVisibility {
    /// False if the entity or an ancestor is hidden, or switched off. A level of detail has no say.
    pub fn get(&self) -> bool {
        !self.hidden
    }

    /// The value of an entity whose parent has this one. The pass and every walk ask here.
    ///
    /// `shared_root` is the entity, if it is one. Nothing above a shared root counts.
    #[inline]
    pub(crate) fn below(
        self,
        own: Visibility,
        shared_root: Option<Entity>,
        choice: Choice,
    ) -> Self {
        let hidden = own == Visibility::Hidden;
        if shared_root.is_some() {
            return Self { hidden, scope: shared_root, level: None };
        }
        let (hidden, level) = (hidden || self.hidden || choice.is_off, choice.level.or(self.level));
        Self { hidden, level, ..self }
    }
}

impl Propagate for Visibility {
    type Link = ChildOf;
    type Local = Self;
    type Global = InheritedVisibility;

    fn root(local: &Self) -> InheritedVisibility {
        Self::compose(&InheritedVisibility::default(), local)
    }

    fn compose(parent: &InheritedVisibility, local: &Self) -> InheritedVisibility {
        parent.below(*local, None, Choice::default())
    }

    fn same(a: &InheritedVisibility, b: &InheritedVisibility) -> bool {
        a == b
    }

    fn modifiers(set: &mut ModifierSet) {
        set.add::<SharedRoot>().add::<Choice>().add::<SampledVisibility>();
    }

    fn compose_modified(
        parent: Option<&InheritedVisibility>,
        local: &Self,
        modifiers: Modifiers,
    ) -> InheritedVisibility {
        let shared_root = modifiers.get::<SharedRoot>().map(|_| modifiers.entity());
        let choice = modifiers.get().copied().unwrap_or_default();
        parent.copied().unwrap_or_default().below(
            local.as_sampled(modifiers.get()),
            shared_root,
            choice,
        )
    }
}
