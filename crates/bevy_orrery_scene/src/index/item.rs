//! What the index keeps of one node: in a [`Slot`] what a move touches, in an [`Item`] the rest.

use bevy_ecs::entity::Entity;
use glam::{Affine3A, Vec3};

use super::ScopeId;
use crate::nodes::Look;
use crate::{Aabb, Light, Shape, Strokes};

#[derive(Clone, Copy)]
pub(super) struct Slot {
    /// `None` if the slot is vacant.
    pub entity: Option<Entity>,
    /// The columns of its pose within the scope.
    pose: [Vec3; 4],
    /// In its own space. Empty if it is hidden, or shows no shape.
    pub own_bounds: Aabb,
}

impl Slot {
    pub const VACANT: Self = Self { entity: None, pose: [Vec3::ZERO; 4], own_bounds: Aabb::EMPTY };

    #[inline]
    pub fn pose(&self) -> Affine3A {
        let [x, y, z, translation] = self.pose.map(Into::into);
        Affine3A::from_cols(x, y, z, translation)
    }

    /// Gives it a pose, and returns its box in the scope.
    #[inline]
    pub fn place(&mut self, pose: &Affine3A) -> Aabb {
        self.pose = [pose.x_axis, pose.y_axis, pose.z_axis, pose.translation].map(Into::into);
        self.own_bounds.transformed(pose).unwrap_or(Aabb::EMPTY)
    }

    /// A point for an item with no box, so that it is among its neighbours when it gets one.
    pub fn origin(&self) -> Option<Aabb> {
        Aabb::around(Some(self.pose[3]).filter(|origin| origin.is_finite()))
    }
}

/// A node with a shape, strokes, a light or a use, or several of them.
#[derive(Default)]
pub(crate) struct Item {
    /// Of a finite size.
    pub(super) shape: Option<Shape>,
    pub(super) strokes: Option<Strokes>,
    pub(super) look: Option<Look>,
    pub(super) light: Option<Box<Light>>,
    /// The scope that it uses.
    pub(super) target: Option<ScopeId>,
    /// Whether its look replaces those in the scope that it uses.
    pub(super) hands_down_look: bool,
    pub(super) visible: bool,
}

impl Item {
    pub fn new(
        shape: Option<&Shape>,
        strokes: Option<&Strokes>,
        look: Option<Look>,
        light: Option<&Light>,
    ) -> Self {
        let is_finite = |shape: &&Shape| shape.bounds().max.is_finite();
        let (shape, light) = (shape.filter(is_finite).cloned(), light.copied().map(Box::new));
        Self { shape, strokes: strokes.cloned(), look, light, ..Self::default() }
    }

    /// Whether it has something that no box stands for, and that searches find by a list.
    pub(super) fn is_listed(&self) -> bool {
        self.light.is_some() || self.strokes.is_some()
    }
}
