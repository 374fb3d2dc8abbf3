//! All that says how a shape is drawn, and that a use can replace.

use bevy_ecs::prelude::*;

use super::{AlphaMode, Material, Strokes, Surface};

/// The components of a [`Look`]. A node with any of them has a look of its own.
pub(crate) type LookBundle = (Material, Surface);
pub(crate) type LookData<'a> = (Option<&'a Material>, Option<&'a Surface>);
pub(crate) type HasLook = (Has<Material>, Has<Surface>, Has<Strokes>);

#[derive(Clone, Default)]
pub(crate) struct Look {
    pub material: Material,
    surface: Option<Surface>,
}

impl Look {
    /// `None` for a node with no look of its own.
    pub fn from_data((material, surface): LookData) -> Option<Self> {
        (material.is_some() || surface.is_some()).then(|| Self {
            material: material.copied().unwrap_or_default(),
            surface: surface.cloned(),
        })
    }

    /// What a query for [`HasLook`] gives.
    pub fn is_on(entity: EntityRef) -> (bool, bool, bool) {
        (entity.contains::<Material>(), entity.contains::<Surface>(), entity.contains::<Strokes>())
    }

    /// Whether a use hands its look to all that it shows. On a node with a shape or strokes, it is
    /// theirs.
    pub fn is_handed_down(
        (material, surface, strokes): (bool, bool, bool),
        has_shape: bool,
    ) -> bool {
        (material || surface) && !(has_shape || strokes)
    }

    #[inline]
    pub fn surface(&self) -> &Surface {
        self.surface.as_ref().unwrap_or_else(|| Surface::plain())
    }

    /// Whether its mask leaves nothing. Textures and vertex colours can only lessen the opacity.
    #[inline]
    pub fn is_masked_out(&self) -> bool {
        self.surface.as_ref().is_some_and(|surface| {
            let opacity = self.material.color.w * surface.mask_opacity;
            matches!(surface.alpha_mode, AlphaMode::Mask { cutoff } if opacity < cutoff)
        })
    }
}
