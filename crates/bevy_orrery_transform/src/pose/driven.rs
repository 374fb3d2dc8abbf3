//! The record of a node whose `Transform` is driven.

use bevy_ecs::prelude::*;
#[cfg(all(feature = "bevy_reflect", feature = "serde"))]
use bevy_reflect::{ReflectDeserialize, ReflectSerialize};
use glam::{Quat, Vec3};

use super::PoseFrame;
use crate::Transform;
use crate::kinds::cast;

/// Some of a transform's translation, rotation and scale.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Properties {
    /// Whether the translation is among them.
    pub translation: bool,
    /// Whether the rotation is.
    pub rotation: bool,
    /// Whether the scale is.
    pub scale: bool,
}

impl Properties {
    /// None of them.
    pub const NONE: Self = Self { translation: false, rotation: false, scale: false };

    /// A transform that has these properties from `these`, and the others from `others`.
    #[inline]
    pub fn select(self, these: &Transform, others: &Transform) -> Transform {
        Transform {
            translation: if self.translation { these } else { others }.translation,
            rotation: if self.rotation { these } else { others }.rotation,
            scale: if self.scale { these } else { others }.scale,
        }
    }

    /// Those of them that have the same bits in `a` and `b`.
    fn equal_in(self, a: &Transform, b: &Transform) -> Self {
        fn same<const N: usize>(a: [f32; N], b: [f32; N]) -> bool {
            a.map(f32::to_bits) == b.map(f32::to_bits)
        }
        Self {
            translation: self.translation && same(a.translation.into(), b.translation.into()),
            rotation: self.rotation && same(a.rotation.into(), b.rotation.into()),
            scale: self.scale && same(a.scale.into(), b.scale.into()),
        }
    }
}

/// What clips and constraints have done to a node's `Transform`. It is never flagged as changed, so
/// its tick tells when it was inserted.
///
/// It is one cache line, with all that a playing clip touches. Reflection stores it, so its fields keep
/// their names.
#[derive(Component, Clone, Debug)]
#[component(summary_tick)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    all(feature = "bevy_reflect", feature = "serde"),
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery",
    reflect(opaque, Component, Clone, Serialize, Deserialize)
)]
#[repr(align(64))]
pub struct Driven {
    shown: Packed,
    /// The player that samples it, or last did.
    #[entities]
    pub player: Entity,
    /// What clips set.
    sampled: Properties,
    /// Whether a constraint has set the rotation.
    is_constrained: bool,
    undriven: Box<Undriven>,
}

/// A transform with no padding.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Packed([f32; 4], Vec3, Vec3);

impl From<&Transform> for Packed {
    #[inline]
    fn from(it: &Transform) -> Self {
        Self(it.rotation.into(), it.translation, it.scale)
    }
}

/// What the node would have otherwise.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Undriven {
    /// Only the driven properties mean something.
    base: Transform,
    /// The rotation that the first constraint found.
    unconstrained: Quat,
}

impl Default for Driven {
    fn default() -> Self {
        Self {
            shown: (&Transform::IDENTITY).into(),
            player: Entity::PLACEHOLDER,
            sampled: Properties::NONE,
            is_constrained: false,
            undriven: Box::default(),
        }
    }
}

impl Driven {
    fn shown(&self) -> Transform {
        let Packed(rotation, translation, scale) = self.shown;
        Transform { translation, rotation: Quat::from_array(rotation), scale }
    }

    /// The properties that clips set.
    #[inline]
    pub fn sampled(&self) -> Properties {
        self.sampled
    }

    /// Whether a constraint has set the rotation.
    pub fn is_constrained(&self) -> bool {
        self.is_constrained
    }

    pub(crate) fn driven(&self) -> Properties {
        Properties { rotation: self.sampled.rotation || self.is_constrained, ..self.sampled }
    }

    /// The base of the node whose transform is `local`. See [`PoseFrame::is_open`] for the flag.
    pub fn base(&self, local: &Transform, is_frame_open: bool) -> Transform {
        let driven = self.driven();
        if is_frame_open { driven } else { driven.equal_in(local, &self.shown()) }
            .select(&self.undriven.base, local)
    }

    /// Takes in what the program has written to `local`.
    pub fn take_write(&mut self, local: &Transform, is_frame_open: bool) {
        self.author(self.base(local, is_frame_open), local);
    }

    /// Like [`rebase`](Self::rebase), for a `local` that the program may have turned.
    fn author(&mut self, base: Transform, local: &Transform) {
        if local.rotation != self.shown().rotation {
            self.undriven.unconstrained = local.rotation;
        }
        self.rebase(base, local);
    }

    /// Makes `base` the base, and `local` what is shown.
    pub fn rebase(&mut self, base: Transform, local: &Transform) {
        (self.undriven.base, self.shown) = (base, local.into());
    }

    /// Lets clips set these properties. Those that nothing drives any more return to their base.
    /// All writes must have been taken in.
    pub fn set_sampled(&mut self, local: &mut Transform, sampled: Properties) {
        let base = self.base(local, true);
        self.sampled = sampled;
        *local = self.driven().select(local, &base);
        self.rebase(base, local);
    }

    /// Shows the sampled properties of `pose`. Returns whether that changed `local`.
    #[inline]
    pub fn show(&mut self, local: &mut Transform, pose: &Transform) -> bool {
        let Properties { translation, rotation, scale } = self.sampled;
        let mut has_changed = false;
        if rotation {
            has_changed = local.rotation != pose.rotation;
            (local.rotation, self.shown.0) = (pose.rotation, pose.rotation.into());
        }
        if translation {
            has_changed = has_changed || local.translation != pose.translation;
            (local.translation, self.shown.1) = (pose.translation, pose.translation);
        }
        if scale {
            has_changed = has_changed || local.scale != pose.scale;
            (local.scale, self.shown.2) = (pose.scale, pose.scale);
        }
        has_changed
    }

    /// Shows the rotation that a constraint gives.
    pub fn constrain(&mut self, local: &mut Transform, rotation: Quat) {
        if !self.is_constrained {
            (self.undriven.base, self.undriven.unconstrained) =
                (self.base(local, true), local.rotation);
            self.is_constrained = true;
        }
        local.rotation = rotation;
        self.shown = (&*local).into();
    }

    /// Takes back what constraints did. All writes must have been taken in.
    pub fn unconstrain(&mut self, local: &mut Transform) {
        if std::mem::take(&mut self.is_constrained) {
            local.rotation = if self.sampled.rotation {
                self.undriven.unconstrained
            } else {
                self.undriven.base.rotation
            };
            self.shown = (&*local).into();
        }
    }
}

/// The base of a local transform of any kind, if anything drives it.
pub(crate) fn base_of<L: Component + Copy>(
    local: &L,
    driven: Option<&Driven>,
    frame: Option<&PoseFrame>,
) -> Option<L> {
    let driven = driven.filter(|it| it.driven() != Properties::NONE)?;
    cast(&driven.base(&cast(local)?, frame.is_some_and(PoseFrame::is_open)))
}

/// Makes `base` the base of `node`, and its present local transform what is shown.
pub(crate) fn set_base<L: Component + Copy>(node: &mut EntityWorldMut, base: &L) {
    if let Some(base) = cast(base).filter(|_| !node.is_despawned())
        && let Ok((local, mut driven)) = node.get_components_mut::<(&Transform, &mut Driven)>()
    {
        driven.bypass_change_detection().author(base, local);
    }
}
