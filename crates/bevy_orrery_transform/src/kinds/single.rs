//! Nodes in 3D and single precision: the usual kind.

use bevy_ecs::prelude::{Component, IntoSystem, World};
use bevy_ecs::system::BoxedSystem;
use bevy_orrery_propagate::internals::Job;
use bevy_orrery_propagate::{Kernel, Propagate};
use glam::{Affine3A, Mat3, Mat4, Quat, Vec3};
#[cfg(feature = "bevy_reflect")]
use {bevy_ecs::reflect::ReflectComponent, bevy_reflect::std_traits::ReflectDefault};

use super::global_methods::global_methods;
use super::local_methods::local_methods;
use super::rule::rule;
use crate::far::{carry, carry_unscheduled, follow_focus};
use crate::kernels::{AffineRule, accelerate, same_affine};
use crate::pose::{PoseFrame, end_frame_at_pass};

/// A node's pose within its parent: scaled, then turned, then moved.
///
/// Write this, and read the [`GlobalTransform`] that comes with it. Axes are right-handed:
/// +X is right, +Y is up and -Z is forward.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(GlobalTransform)]
#[component(summary_tick)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery",
    reflect(Component, Default, Clone, Debug, PartialEq)
)]
pub struct Transform {
    /// Where the node's origin is in its parent.
    pub translation: Vec3,
    /// How the node is turned. It is used as written, so keep it of unit length.
    pub rotation: Quat,
    /// The node's size along its own axes. A negative factor mirrors.
    pub scale: Vec3,
}

local_methods!(Transform: f32, Vec3, Quat, Mat3, Mat4, Affine3A);

/// A node's pose in the world as of the last pass: its parent's, times its [`Transform`].
///
/// It is flagged as changed exactly when a pass gives it another value.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery",
    reflect(Component, Default, Clone, Debug, PartialEq)
)]
#[component(summary_tick)]
// A child reads its parent just after that was stored, which is slow across two cache lines.
#[repr(C, align(64))]
pub struct GlobalTransform(Affine3A);

global_methods!(GlobalTransform of Transform: f32, Vec3, Quat, Mat4, Affine3A);

crate::single_precision_kind!(Transform, Transform, {
    const NOISE: f64 = 5e-6;
});

impl super::Precisions for Transform {
    type Other = super::Transform64;
    const HAS_OTHER: bool = true;
    const RIDES: bool = true;
}

impl Propagate for Transform {
    rule!(GlobalTransform);

    #[inline]
    fn same(a: &GlobalTransform, b: &GlobalTransform) -> bool {
        same_affine(&a.affine(), &b.affine())
    }

    fn preparations() -> Vec<BoxedSystem> {
        vec![
            Box::new(IntoSystem::into_system(end_frame_at_pass)),
            Box::new(IntoSystem::into_system(carry::<Self>)),
        ]
    }

    fn before_unscheduled_pass(world: &mut World) {
        PoseFrame::end_at_unscheduled_pass(world);
        follow_focus(world);
        carry_unscheduled::<Self>(world);
    }

    fn accelerate(kernel: Kernel, job: impl Job<Self>) -> usize {
        accelerate(kernel, job)
    }
}

#[expect(unsafe_code, reason = "lets the SIMD kernels load a matrix whole")]
// SAFETY: `GlobalTransform` starts with an `Affine3A`, its only field.
unsafe impl AffineRule for Transform {
    #[inline(always)]
    fn fields(local: &Self) -> (&Vec3, &Quat, &Vec3) {
        (&local.translation, &local.rotation, &local.scale)
    }
}
