//! All that says how a shape is drawn, and that a use can replace.

use bevy_ecs::prelude::*;

use super::Material;

/// The components of a [`Look`]. A node with any of them has a look of its own.
pub(crate) type LookBundle = (Material,);
pub(crate) type LookData<'a> = (Option<&'a Material>,);
pub(crate) type HasLook = (Has<Material>,);

#[derive(Clone, Default)]
pub(crate) struct Look {
    pub material: Material,
}

/// Equal for looks that are drawn alike.
pub(crate) type LookKey = ([u32; 4], bool);

impl Look {
    /// `None` for a node with no look of its own.
    pub fn from_data((material,): LookData) -> Option<Self> {
        Some(Self { material: *material? })
    }

    /// What a query for [`HasLook`] gives.
    pub fn is_on(entity: EntityRef) -> (bool,) {
        (entity.contains::<Material>(),)
    }

    /// Whether a use hands its look to all that it shows. On a node with a shape, it is the shape's.
    pub fn is_handed_down((material,): (bool,), has_shape: bool) -> bool {
        material && !has_shape
    }

    #[inline]
    pub fn key(&self) -> LookKey {
        self.material.key()
    }
}
