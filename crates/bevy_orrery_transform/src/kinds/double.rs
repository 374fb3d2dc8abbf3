//! Nodes in 3D and double precision, for very large worlds.

use bevy_ecs::prelude::{Component, IntoSystem, World};
use bevy_ecs::system::BoxedSystem;
use bevy_orrery_propagate::internals::Job;
use bevy_orrery_propagate::{Kernel, Propagate};
use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3};
#[cfg(feature = "bevy_reflect")]
use {bevy_ecs::reflect::ReflectComponent, bevy_reflect::std_traits::ReflectDefault};

use super::global_methods::global_methods;
use super::local_methods::local_methods;
use super::rule::rule;
use super::{GlobalTransform, NodeKind, NodeKind3d, Transform, Widening};
use crate::decomposed::Decomposed;
use crate::far::{carry, carry_unscheduled};
use crate::kernels::{Double, Product, same_numbers};

/// A [`Transform`] in double precision. Its pass is off unless the plugin is told of it.
///
/// The two precisions follow each other. On a node that has both, the `Transform` counts from this.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(GlobalTransform64)]
#[component(summary_tick, on_add = crate::far::watch_hook)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery",
    reflect(Component, Default, Clone, Debug, PartialEq)
)]
pub struct Transform64 {
    /// Where the node's origin is in its parent.
    pub translation: DVec3,
    /// How the node is turned. It is used as written, so keep it of unit length.
    pub rotation: DQuat,
    /// The node's size along its own axes. A negative factor mirrors.
    pub scale: DVec3,
}

local_methods!(Transform64: f64, DVec3, DQuat, DMat3, DMat4, DAffine3);

/// A [`GlobalTransform`] in double precision.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery",
    reflect(Component, Default, Clone, Debug, PartialEq)
)]
#[repr(transparent)]
pub struct GlobalTransform64(DAffine3);

global_methods!(GlobalTransform64 of Transform64: f64, DVec3, DQuat, DMat4, DAffine3);

impl GlobalTransform64 {
    /// This pose in single precision, with the world's axes and its origin moved to `origin`.
    ///
    /// Give a renderer each pose relative to the camera's position: what is near stays exact.
    pub fn relative_to(&self, origin: DVec3) -> GlobalTransform {
        DAffine3 { translation: self.0.translation - origin, ..self.0 }.as_affine3a().into()
    }

    /// This pose in single precision, in the space of `camera`. `None` if that has a zero scale.
    pub fn seen_from(&self, camera: &Self) -> Option<GlobalTransform> {
        let camera_from_world = DAffine3::from_mat3(crate::decomposed::inverse(&camera.0.matrix3)?);
        let near = DAffine3 { translation: self.0.translation - camera.0.translation, ..self.0 };
        Some((camera_from_world * near).as_affine3a().into())
    }
}

impl From<Transform> for Transform64 {
    fn from(local: Transform) -> Self {
        Self::narrow(&Transform::widen(&local), &Self::IDENTITY)
    }
}

impl Propagate for Transform64 {
    rule!(GlobalTransform64);

    #[inline]
    fn same(a: &GlobalTransform64, b: &GlobalTransform64) -> bool {
        same_numbers(a.0.to_cols_array(), b.0.to_cols_array())
    }

    fn preparations() -> Vec<BoxedSystem> {
        vec![Box::new(IntoSystem::into_system(carry::<Self>))]
    }

    fn before_unscheduled_pass(world: &mut World) {
        carry_unscheduled::<Self>(world);
    }

    fn accelerate(kernel: Kernel, job: impl Job<Self>) -> usize {
        Double::run(kernel, job)
    }
}

impl NodeKind for Transform64 {
    type Vector = DVec3;
    type Rotation = DQuat;
    type Scalar = f64;
    type Matrix = DAffine3;
}

impl NodeKind3d for Transform64 {}

impl super::Precisions for Transform64 {
    type Other = Transform;
    const HAS_OTHER: bool = true;
}

impl Widening<DVec3, DQuat, DAffine3> for Transform64 {
    const NOISE: f64 = 1e-13;
    const NEGLIGIBLE_SHEAR: f64 = 1e-12;

    #[inline]
    fn widen(local: &Self) -> Decomposed {
        Decomposed::new(local.translation, local.rotation, local.scale)
    }

    fn narrow(&Decomposed { translation, rotation, scale, .. }: &Decomposed, _: &Self) -> Self {
        Self { translation, rotation, scale }
    }

    fn widen_global(global: &GlobalTransform64) -> DAffine3 {
        global.0
    }

    fn narrow_global(affine: &DAffine3) -> GlobalTransform64 {
        GlobalTransform64(*affine)
    }

    fn widen_vector(vector: DVec3, _: f64) -> DVec3 {
        vector
    }

    fn narrow_vector(vector: DVec3) -> DVec3 {
        vector
    }

    fn widen_matrix(matrix: DAffine3, _: f64) -> DAffine3 {
        matrix
    }

    fn widen_rotation(rotation: DQuat) -> DQuat {
        rotation
    }
}
