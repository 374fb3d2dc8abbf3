//! A node's local transform in double precision, while an edit works on it.

use bevy_ecs::prelude::*;
use glam::{DAffine3, DMat3, DVec3};

use crate::decomposed::{Decomposed, inverse};
use crate::modifiers::{Inherited, set_modifier};
use crate::spaces::{Member, Pose};
use crate::{NodeError, NodeKind, PoseModifiers, Shear};

pub(super) struct Draft<K: NodeKind> {
    node: Entity,
    old: K::Local,
    pub local: Decomposed,
    /// As they were. The new shear is in `local`.
    pub modifiers: PoseModifiers,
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
        let (old, local) =
            member.local.zip(member.decomposed()).ok_or(NodeError::NotANode(member.entity))?;
        let parent = member.parent.unwrap_or(member.entity);
        Ok(Self { node: member.entity, old, local, modifiers: member.modifiers, parent, above })
    }

    pub fn inherited(&self) -> Inherited {
        self.modifiers.inherited(&self.above.affine)
    }

    pub fn world(&self) -> DAffine3 {
        self.inherited().carry(&self.local.affine())
    }

    /// The local axes with their mirror but not their size, which may be zero.
    pub fn unit_axes(&self) -> DMat3 {
        Decomposed { scale: self.local.scale.signum(), ..self.local }.linear()
    }

    pub fn invert(&self, above: &DMat3) -> Result<DMat3, NodeError> {
        inverse(above).ok_or(NodeError::NotInvertible(self.parent))
    }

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
        if self.modifiers.follows_parent() {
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

    pub fn check(&self) -> Result<Checked<K::Local>, NodeError> {
        let local = K::narrow(&self.local, &self.old);
        let shear = Some(self.local.shear).filter(|shear| !shear.is_within(K::NOISE));
        if !(Decomposed { shear: self.local.shear, ..K::widen(&local) }).affine().is_finite() {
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
        if let Some(shear) = self.shear {
            set_modifier(node, shear);
        }
    }
}
