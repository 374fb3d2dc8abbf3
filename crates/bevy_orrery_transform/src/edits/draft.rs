//! A node's local transform in double precision, while an edit works on it.

use bevy_ecs::prelude::*;
use glam::{DAffine3, DMat3, DVec3};

use crate::modifiers::Seat;
use crate::parts::{Parts, inverse};
use crate::spaces::{Member, Pose};
use crate::{Inherit, NodeError, NodeKind, Shear};

pub(super) struct Draft<K: NodeKind> {
    node: Entity,
    old: K::Local,
    pub parts: Parts,
    pub inherit: Inherit,
    /// The parent, or the node itself if it has none.
    parent: Entity,
    pub above: Pose,
}

/// A local transform that is fit to be written.
#[derive(Clone, Copy)]
pub(super) struct Checked<L> {
    pub local: L,
    /// `None` if the kind has no modifiers.
    pub shear: Option<Shear>,
}

impl<K: NodeKind> Draft<K> {
    pub fn new(member: &Member<K>, above: Pose) -> Result<Self, NodeError> {
        let (old, parts) =
            member.local.zip(member.parts()).ok_or(NodeError::NotANode(member.entity))?;
        let parent = member.parent.unwrap_or(member.entity);
        Ok(Self { node: member.entity, old, parts, inherit: member.inherit, parent, above })
    }

    pub fn seat(&self) -> Seat {
        self.inherit.seat(&self.above.affine)
    }

    pub fn world(&self) -> DAffine3 {
        self.seat().carry(&self.parts.affine())
    }

    /// The local axes with their mirror but not their size, which may be zero.
    pub fn unit_axes(&self) -> DMat3 {
        Parts { scale: self.parts.scale.signum(), ..self.parts }.linear()
    }

    pub fn invert(&self, above: &DMat3) -> Result<DMat3, NodeError> {
        inverse(above).ok_or(NodeError::NotInvertible(self.parent))
    }

    pub fn set_world_translation(&mut self, translation: DVec3) -> Result<(), NodeError> {
        let origin = self.seat().origin;
        self.parts.translation = self.invert(&origin.matrix3)? * (translation - origin.translation);
        Ok(())
    }

    pub fn translate_in_world(&mut self, offset: DVec3) -> Result<(), NodeError> {
        self.parts.translation += self.invert(&self.seat().origin.matrix3)? * offset;
        Ok(())
    }

    /// Replaces all but the translation.
    pub fn set_axes(&mut self, axes: DMat3) {
        let parts = Parts::of(&DAffine3::from_mat3(axes), self.parts.scale);
        let Parts { translation, scale, .. } = self.parts;
        let is_rounding = (parts.scale - scale).abs().cmple(scale.abs() * K::NOISE);
        self.parts =
            Parts { translation, scale: DVec3::select(is_rounding, scale, parts.scale), ..parts };
    }

    /// Applies `map` to the node's axes, in its parent's space. `mirror` says on which axes a
    /// mirror in `map` belongs.
    pub fn map_axes(&mut self, map: DMat3, mirror: DVec3) {
        let Parts { translation, scale, .. } = self.parts;
        let unit = Parts::of(&DAffine3::from_mat3(map * self.unit_axes()), scale * mirror);
        // Without this, the scale of a node that is turned in each frame would drift.
        let settle = |factor: f64| {
            if (factor.abs() - 1.0).abs() < K::NOISE { factor.signum() } else { factor }
        };
        self.parts = Parts { translation, scale: unit.scale.map(settle) * scale.abs(), ..unit };
    }

    /// Applies `map` to the node's axes, in the world.
    pub fn map_world_axes(&mut self, map: DMat3, mirror: DVec3) -> Result<(), NodeError> {
        let axes = self.seat().axes;
        self.map_axes(self.invert(&axes)? * map * axes, mirror);
        Ok(())
    }

    /// Seats the node below another parent, whose pose is `above`, and keeps its own.
    pub fn reseat(&mut self, parent: Option<Entity>, above: Pose) -> Result<(), NodeError> {
        let (translation, old_axes) = (self.world().translation, self.seat().axes);
        let mirror = self.above.signs_for(self.inherit) * above.signs_for(self.inherit);
        (self.parent, self.above) = (parent.unwrap_or(self.node), above);
        self.map_axes(self.invert(&self.seat().axes)? * old_axes, mirror);
        self.set_world_translation(translation)
    }

    pub fn check(&self) -> Result<Checked<K::Local>, NodeError> {
        let local = K::narrow(&self.parts, &self.old);
        let shear = Some(self.parts.shear).filter(|shear| !shear.is_within(K::NOISE));
        if !(Parts { shear: self.parts.shear, ..K::widen(&local) }).affine().is_finite() {
            return Err(NodeError::NotFinite(self.node));
        }
        if shear.is_some() && !K::MODIFIERS {
            return Err(NodeError::WouldShear(self.node));
        }
        Ok(Checked { local, shear: K::MODIFIERS.then(|| shear.unwrap_or_default()) })
    }
}

impl<L: Component<Mutability = bevy_ecs::component::Mutable>> Checked<L> {
    pub fn write(self, node: &mut EntityWorldMut) {
        match node.get_mut::<L>() {
            Some(mut local) => *local = self.local,
            None => _ = node.insert(self.local),
        }
        match (self.shear, node.get_mut::<Shear>()) {
            (None, _) | (Some(Shear::NONE), None) => {}
            (Some(Shear::NONE), Some(_)) => _ = node.remove::<Shear>(),
            (Some(shear), Some(mut old)) => *old = shear,
            (Some(shear), None) => _ = node.insert(shear),
        }
    }
}
