//! A node's local transform in double precision, while an edit works on it.

use bevy_ecs::prelude::*;
use glam::{DAffine3, DMat3, DQuat, DVec3};

use super::Target;
use crate::decomposed::{Decomposed, Frame, inverse};
use crate::modifiers::Inherited;
use crate::spaces::{Member, Pose};
use crate::{NodeError, NodeKind, PoseModifiers, Shear};

/// How near a rotation must be, in radians, to count as a step from one reading of a mirrored
/// pose. Readings are half a turn apart, and the angles that programs jump by are multiples of 15°.
const STEP: f64 = 0.7;

pub(crate) struct Draft<K: NodeKind> {
    node: Entity,
    old: K::Local,
    pub local: Decomposed,
    /// As they were. The new shear is in `local`.
    pub modifiers: PoseModifiers,
    /// The parent, or the node itself if it has none.
    parent: Entity,
    pub above: Pose,
    /// Whether it can have an offset.
    pub rides: bool,
    /// False if the node's shear is that of its f64 pose.
    has_own_shear: bool,
}

/// A local transform that is fit to be written.
#[derive(Clone, Copy)]
pub struct Checked<L> {
    pub local: L,
    /// `None` leaves the shear as it is.
    pub shear: Option<Shear>,
}

impl<K: NodeKind> Draft<K> {
    #[inline(always)]
    pub fn new(member: &Member<K>, above: Pose) -> Result<Self, NodeError> {
        let (old, local) =
            member.local.zip(member.decomposed()).ok_or(NodeError::NotANode(member.entity))?;
        let parent = member.parent.unwrap_or(member.entity);
        let above = above.or_carrier(member.carrier.as_deref());
        Ok(Self {
            node: member.entity,
            old,
            local,
            modifiers: member.modifiers,
            parent,
            above,
            rides: member.carrier.as_ref().is_some_and(|it| it.origin.is_some()),
            has_own_shear: !member.carrier.as_ref().is_some_and(|it| it.is_own),
        })
    }

    #[inline(always)]
    pub fn inherited(&self) -> Inherited {
        self.modifiers.inherited(&self.above.affine)
    }

    pub fn has_moved(&self) -> bool {
        self.local.translation != K::widen(&self.old).translation
    }

    #[inline(always)]
    pub fn world(&self) -> DAffine3 {
        self.inherited().carry(&self.local.affine())
    }

    /// The local axes with their mirror but not their size, which may be zero.
    pub fn unit_axes(&self) -> DMat3 {
        Decomposed { scale: self.local.scale.signum(), ..self.local }.linear()
    }

    /// The rotation in the world, which is to become `wanted`.
    ///
    /// A mirror can be read as lying on any axis, and each gives another rotation. Where a kind
    /// does not fix the axis, the one that was read depends on the pose. So it is the axis that
    /// leaves only a step to `wanted`; or else the one that the scales have mirrored.
    pub fn world_rotation(&self, wanted: DQuat) -> DQuat {
        let axes = self.inherited().axes * self.unit_axes();
        let with_signs = |signs| Frame::of(&axes, signs).rotation();
        let mirrored_on = |axis: usize| with_signs(1.0 - 2.0 * DVec3::AXES[axis]);
        if let Some(axis) = K::MIRROR_AXIS {
            // Without a mirror, `Frame` takes the sign back.
            return mirrored_on(axis);
        }
        let near = (0..3).map(mirrored_on).find(|reading| reading.angle_between(wanted) < STEP);
        near.unwrap_or_else(|| {
            let signs = self.above.signs_for(&self.modifiers) * self.local.scale.signum();
            with_signs(if axes.determinant() < 0.0 { signs } else { DVec3::ONE })
        })
    }

    #[inline(always)]
    pub fn invert(&self, above: &DMat3) -> Result<DMat3, NodeError> {
        inverse(above).ok_or(NodeError::NotInvertible(self.parent))
    }

    #[inline(always)]
    pub fn set_world_translation(&mut self, translation: DVec3) -> Result<(), NodeError> {
        let origin = self.inherited().origin;
        self.local.translation = self.invert(&origin.matrix3)? * (translation - origin.translation);
        Ok(())
    }

    pub fn translate_in_world(&mut self, offset: DVec3) -> Result<(), NodeError> {
        self.local.translation += self.invert(&self.inherited().origin.matrix3)? * offset;
        Ok(())
    }

    /// Moves the node by an offset along the axes that it takes from its parent.
    pub fn translate_along_inherited(&mut self, offset: DVec3) -> Result<(), NodeError> {
        if self.modifiers.inherits_all() {
            self.local.translation += offset;
            return Ok(());
        }
        self.translate_in_world(self.inherited().axes * offset)
    }

    /// Replaces all but the translation.
    pub fn set_axes(&mut self, axes: DMat3) {
        let new = Decomposed::of(&DAffine3::from_mat3(axes), self.local.scale);
        let Decomposed { translation, scale, .. } = self.local;
        let is_rounding = (new.scale - scale).abs().cmple(scale.abs() * K::NOISE);
        self.local =
            Decomposed { translation, scale: DVec3::select(is_rounding, scale, new.scale), ..new };
    }

    /// Applies `map` to the node's axes, in its parent's space. `mirror` says on which axes a
    /// mirror in `map` belongs.
    pub fn map_axes(&mut self, map: DMat3, mirror: DVec3) {
        let Decomposed { translation, scale, .. } = self.local;
        let unit = Decomposed::of(&DAffine3::from_mat3(map * self.unit_axes()), scale * mirror);
        // Without this, the scale of a node that is turned in each frame would drift.
        let settle = |factor: f64| {
            if (factor.abs() - 1.0).abs() < K::NOISE { factor.signum() } else { factor }
        };
        self.local =
            Decomposed { translation, scale: unit.scale.map(settle) * scale.abs(), ..unit };
    }

    /// Applies `map` to the node's axes, in the world.
    pub fn map_world_axes(&mut self, map: DMat3, mirror: DVec3) -> Result<(), NodeError> {
        let axes = self.inherited().axes;
        self.map_axes(self.invert(&axes)? * map * axes, mirror);
        Ok(())
    }

    /// Puts the node below another parent, whose pose is `above`, and keeps its own.
    pub fn change_parent(&mut self, parent: Option<Entity>, above: Pose) -> Result<(), NodeError> {
        let (translation, old_axes) = (self.world().translation, self.inherited().axes);
        let mirror = self.above.signs_for(&self.modifiers) * above.signs_for(&self.modifiers);
        (self.parent, self.above) = (parent.unwrap_or(self.node), above);
        self.map_axes(self.invert(&self.inherited().axes)? * old_axes, mirror);
        self.set_world_translation(translation)
    }

    /// Whether the node would look other than it should with these `rounded` axes. That happens below a parent
    /// that is all but flat: its inverse is so long that rounding leaks into the other axes.
    fn is_wrecked_by(&self, rounded: &DMat3) -> bool {
        let size =
            |it: DMat3| it.to_cols_array().into_iter().fold(0.0, |most, it| it.abs().max(most));
        let is_off = || {
            let (axes, exact) = (self.inherited().axes, self.local.linear());
            size(axes * (*rounded - exact)) > 0.01 * size(axes * exact)
        };
        size(*rounded) > 1e3 * self.local.scale.abs().min_element().min(1.0) && is_off()
    }

    /// The result, if `T` can write it.
    pub fn check<T: Target<K>>(&self) -> Result<Checked<K::Local>, NodeError> {
        let (local, shear) = (K::narrow(&self.local, &self.old), self.local.shear);
        let rounded = Decomposed { shear, ..K::widen(&local) }.affine();
        if !rounded.is_finite() {
            return Err(NodeError::NotFinite(self.node));
        }
        if self.is_wrecked_by(&rounded.matrix3) {
            return Err(NodeError::NotInvertible(self.parent));
        }
        if T::WRITES_SHEAR && self.has_own_shear {
            let shear = if shear.is_within(K::NOISE) { Shear::NONE } else { shear };
            return Ok(Checked { local, shear: Some(shear) });
        }
        let old = self.modifiers.shear;
        let lost = Shear { xy: shear.xy - old.xy, xz: shear.xz - old.xz, yz: shear.yz - old.yz };
        if !lost.is_within(K::NEGLIGIBLE_SHEAR) {
            return Err(NodeError::WouldShear(self.node));
        }
        Ok(Checked { local, shear: None })
    }
}
