//! Nodes in 2D. To edits they are 3D nodes that turn about Z, with the layer as their height.

use bevy_ecs::component::Component;
use bevy_orrery_propagate::internals::Job;
use bevy_orrery_propagate::{Kernel, Propagate};
use glam::{Affine2, DAffine3, DQuat, DVec3, Mat2, Vec2};
#[cfg(feature = "bevy_reflect")]
use {bevy_ecs::reflect::ReflectComponent, bevy_reflect::std_traits::ReflectDefault};

use super::rule::rule;
use super::{NodeKind, Widening};
use crate::decomposed::Decomposed;
use crate::kernels::{Planar, Product, same_numbers};

/// A 2D node's pose within its parent. Its pass is off unless the plugin is told of it.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(GlobalTransform2d)]
#[component(summary_tick)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery",
    reflect(Component, Default, Clone, Debug, PartialEq)
)]
pub struct Transform2d {
    /// Where the node's origin is in its parent.
    pub translation: Vec2,
    /// How far the node is turned, counter-clockwise, in radians.
    pub rotation: f32,
    /// The node's size along its own axes. A negative factor mirrors.
    pub scale: Vec2,
    /// What is added to the parent's layer. No scale affects it.
    pub layer: f32,
}

impl Transform2d {
    /// No translation, no rotation, a scale of one, and the parent's layer.
    pub const IDENTITY: Self =
        Self { translation: Vec2::ZERO, rotation: 0.0, scale: Vec2::ONE, layer: 0.0 };

    /// A translation alone.
    pub const fn from_xy(x: f32, y: f32) -> Self {
        Self { translation: Vec2::new(x, y), ..Self::IDENTITY }
    }

    /// This transform with another rotation.
    #[must_use]
    pub const fn with_rotation(self, rotation: f32) -> Self {
        Self { rotation, ..self }
    }

    /// This transform with another scale.
    #[must_use]
    pub const fn with_scale(self, scale: Vec2) -> Self {
        Self { scale, ..self }
    }

    /// This transform with another layer.
    #[must_use]
    pub const fn with_layer(self, layer: f32) -> Self {
        Self { layer, ..self }
    }

    /// `T * R * S`, which takes points from the node's space to its parent's.
    #[inline]
    pub fn compute_affine(&self) -> Affine2 {
        Affine2::from_scale_angle_translation(self.scale, self.rotation, self.translation)
    }
}

impl Default for Transform2d {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// A 2D node's pose in the world as of the last pass.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery",
    reflect(Component, Default, Clone, Debug, PartialEq)
)]
pub struct GlobalTransform2d {
    affine: Affine2,
    layer: f32,
}

impl GlobalTransform2d {
    /// A pose with this matrix and layer.
    #[inline]
    pub const fn new(world_from_local: Affine2, layer: f32) -> Self {
        Self { affine: world_from_local, layer }
    }

    /// The matrix that takes points from the node's space to the world.
    #[inline]
    pub fn affine(&self) -> Affine2 {
        self.affine
    }

    /// The sum of the layers of the node and its ancestors.
    #[inline]
    pub fn layer(&self) -> f32 {
        self.layer
    }

    /// Where the node's origin is.
    pub fn translation(&self) -> Vec2 {
        self.affine.translation
    }

    /// The angle from the world's X axis to the node's, counter-clockwise, in radians.
    pub fn rotation(&self) -> f32 {
        self.affine.matrix2.x_axis.to_angle()
    }

    /// Takes a point from the node's space to the world.
    pub fn transform_point(&self, point: Vec2) -> Vec2 {
        self.affine.transform_point2(point)
    }

    /// The pose of a child with the transform `child`.
    #[inline]
    #[must_use]
    pub fn mul_transform(&self, child: Transform2d) -> Self {
        Self::new(self.affine * child.compute_affine(), self.layer + child.layer)
    }
}

impl From<Transform2d> for GlobalTransform2d {
    #[inline]
    fn from(root: Transform2d) -> Self {
        Self::new(root.compute_affine(), root.layer)
    }
}

impl Propagate for Transform2d {
    rule!(GlobalTransform2d);

    #[inline]
    fn same(a: &GlobalTransform2d, b: &GlobalTransform2d) -> bool {
        same_numbers(a.affine.to_cols_array(), b.affine.to_cols_array())
            && same_numbers([a.layer], [b.layer])
    }

    fn accelerate(kernel: Kernel, job: impl Job<Self>) -> usize {
        Planar::run(kernel, job)
    }
}

impl NodeKind for Transform2d {
    type Vector = Vec2;
    type Rotation = f32;
    type Scalar = f32;
    type Matrix = Affine2;
}

impl super::Precisions for Transform2d {
    type Other = super::NoOtherPrecision;
}

impl Widening<Vec2, f32, Affine2> for Transform2d {
    const NOISE: f64 = 5e-6;
    const MIRROR_AXIS: Option<usize> = Some(1);

    fn widen(local: &Self) -> Decomposed {
        let translation = local.translation.extend(local.layer).into();
        Decomposed::new(
            translation,
            Self::widen_rotation(local.rotation),
            local.scale.extend(1.0).into(),
        )
    }

    fn narrow(parts: &Decomposed, old: &Self) -> Self {
        // Of the angles that are whole turns apart, take the one nearest to the old.
        let turn = Self::widen_rotation(old.rotation).inverse() * parts.rotation;
        let turn = (turn * DVec3::X).truncate().to_angle();
        let rotation = if old.rotation.is_finite() {
            f64::from(old.rotation) + turn
        } else {
            (parts.rotation * DVec3::X).truncate().to_angle()
        };
        Self {
            translation: Self::narrow_vector(parts.translation),
            rotation: rotation as f32,
            scale: Self::narrow_vector(parts.scale),
            layer: parts.translation.z as f32,
        }
    }

    fn widen_global(&GlobalTransform2d { affine, layer }: &GlobalTransform2d) -> DAffine3 {
        let [x, y] =
            [affine.matrix2.x_axis, affine.matrix2.y_axis].map(|axis| axis.extend(0.0).into());
        DAffine3::from_cols(x, y, DVec3::Z, affine.translation.extend(layer).into())
    }

    fn narrow_global(affine: &DAffine3) -> GlobalTransform2d {
        let [x, y, at] =
            [affine.x_axis, affine.y_axis, affine.translation].map(Self::narrow_vector);
        let planar = Affine2::from_mat2_translation(Mat2::from_cols(x, y), at);
        GlobalTransform2d::new(planar, affine.translation.z as f32)
    }

    fn widen_vector(vector: Vec2, z: f64) -> DVec3 {
        vector.as_dvec2().extend(z)
    }

    fn narrow_vector(vector: DVec3) -> Vec2 {
        vector.truncate().as_vec2()
    }

    fn widen_matrix(matrix: Affine2, z: f64) -> DAffine3 {
        Self::widen_global(&GlobalTransform2d::new(matrix, z as f32))
    }

    fn widen_rotation(rotation: f32) -> DQuat {
        DQuat::from_rotation_z(rotation.into())
    }
}
