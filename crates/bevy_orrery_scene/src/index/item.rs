//! What the index keeps of one node: in a [`Slot`] what a move touches, in an [`Item`] the rest.

use bevy_ecs::entity::Entity;
use glam::{Affine3A, Vec3, Vec3A, Vec4, Vec4Swizzles};

use super::ScopeId;
use crate::switch::{Level, Lod};
use crate::{Aabb, Light, Material, Shape, Strokes};

#[derive(Clone, Copy)]
pub(super) struct Slot {
    /// `None` if the slot is vacant.
    pub entity: Option<Entity>,
    /// The columns of its node's pose within the scope, or of the identity if it is skinned.
    pose: [f32; 12],
    /// In the space of that pose. Empty if it is hidden, or shows no geometry.
    pub own_bounds: Aabb,
}

impl Slot {
    pub const VACANT: Self = Self { entity: None, pose: [0.0; 12], own_bounds: Aabb::EMPTY };

    #[inline]
    pub fn pose(&self) -> Affine3A {
        let four = |first: usize| Vec4::from_slice(&self.pose[first..]);
        let (axis, translation) = (|first| Vec3A::from_vec4(four(first)), four(8).yzww());
        Affine3A::from_cols(axis(0), axis(3), axis(6), Vec3A::from_vec4(translation))
    }

    /// Gives it a pose, and returns its box in the scope.
    #[inline]
    pub fn place(&mut self, pose: &Affine3A) -> Aabb {
        // A whole register is stored, and the next column overwrites its last number.
        Vec4::from((pose.x_axis, 0.0)).write_to_slice(&mut self.pose);
        Vec4::from((pose.y_axis, 0.0)).write_to_slice(&mut self.pose[3..]);
        Vec4::from((pose.z_axis, 0.0)).write_to_slice(&mut self.pose[6..]);
        pose.translation.write_to_slice(&mut self.pose[9..]);
        self.own_bounds.transformed(pose).unwrap_or(Aabb::EMPTY)
    }

    /// A point for an item with no box, so that it is among its neighbours when it gets one.
    pub fn origin(&self) -> Option<Aabb> {
        Aabb::around(Some(Vec3::from(self.pose().translation)).filter(|origin| origin.is_finite()))
    }
}

/// A node with a shape, strokes, a light, a use or levels of detail, or several of them.
#[derive(Default)]
pub(crate) struct Item {
    /// Of a finite size.
    pub(super) shape: Option<Shape>,
    pub(super) material: Option<Material>,
    pub(super) extras: Option<Box<Extras>>,
    /// The scope that it uses.
    pub(super) target: Option<ScopeId>,
    /// The innermost level of detail that it is in.
    pub(super) level: Option<Level>,
    /// Whether its material replaces those in the scope that it uses.
    pub(super) overrides_materials: bool,
    pub(super) visible: bool,
    /// Whether it is among the [`Deformations`](super::Deformations).
    pub(super) is_deformed: bool,
}

/// What few items have.
pub(super) struct Extras {
    strokes: Option<Strokes>,
    light: Option<Light>,
    lod: Option<Lod>,
}

impl Item {
    pub fn new(
        shape: Option<&Shape>,
        material: Option<&Material>,
        (strokes, light, lod): (Option<&Strokes>, Option<&Light>, Option<&Lod>),
    ) -> Self {
        let shape = shape.filter(|shape| shape.bounds().max.is_finite()).cloned();
        let extras = (strokes.is_some() || light.is_some() || lod.is_some()).then(|| {
            Box::new(Extras { strokes: strokes.cloned(), light: light.copied(), lod: lod.cloned() })
        });
        Self { shape, material: material.cloned(), extras, ..Self::default() }
    }

    pub(super) fn strokes(&self) -> Option<&Strokes> {
        self.extras.as_ref()?.strokes.as_ref()
    }

    pub(super) fn light(&self) -> Option<Light> {
        self.extras.as_ref()?.light
    }

    pub(super) fn lod(&self) -> Option<&Lod> {
        self.extras.as_ref()?.lod.as_ref()
    }

    /// Whether its box stands for a shape and nothing else, in any view.
    pub(super) fn is_mere_shape(&self) -> bool {
        self.shape.is_some()
            && self.extras.is_none()
            && self.target.is_none()
            && self.level.is_none()
    }
}
