//! How Bevy's own components propagate.

use bevy_ecs::hierarchy::ChildOf;
use bevy_orrery_propagate::internals::Job;
use bevy_orrery_propagate::{Folders, Kernel, Propagate};
use bevy_orrery_transform::internals::kinds::{
    AffineRule, NoOtherPrecision, Precisions, accelerate, same_affine,
};
use bevy_transform::components::{GlobalTransform, Transform};
use glam::{Quat, Vec3};

/// Names the pass over Bevy's `Transform` and `GlobalTransform`.
///
/// The plugin runs it after start-up and after each update. For more, add the system
/// `propagate::<BevyTransform>` to any schedule.
#[derive(Clone, Copy, Debug)]
pub enum BevyTransform {}

impl Propagate for BevyTransform {
    type Link = ChildOf;
    type Local = Transform;
    type Global = GlobalTransform;

    // Floating-origin plugins hang nodes below entities without `Transform`, and place them alone.
    const FOLDERS: Folders = Folders::Opaque;
    const STARTS_IN_PLACE: bool = true;
    const KEEPS_INSERTED_GLOBAL: bool = true;

    #[inline]
    fn root(local: &Transform) -> GlobalTransform {
        local.compute_affine().into()
    }

    #[inline]
    fn compose(parent: &GlobalTransform, local: &Transform) -> GlobalTransform {
        parent.mul_transform(*local)
    }

    #[inline]
    fn same(a: &GlobalTransform, b: &GlobalTransform) -> bool {
        same_affine(&a.affine(), &b.affine())
    }

    fn accelerate(kernel: Kernel, job: impl Job<Self>) -> usize {
        accelerate(kernel, job)
    }
}

bevy_orrery_transform::single_precision_kind!(BevyTransform, Transform, {
    const MODIFIERS: bool = false;
    const NOISE: f64 = 5e-5;
    const MIRROR_AXIS: Option<usize> = Some(0);
});

bevy_orrery_transform::interpolate_fields!(BevyTransform, Transform);

impl Precisions for BevyTransform {
    type Other = NoOtherPrecision;
}

#[expect(unsafe_code, reason = "lets the SIMD kernels load a matrix whole")]
// SAFETY: `GlobalTransform` converts from and to any `Affine3A`, which is its only field. The
// kernels check that it is no larger, so the field starts where it does.
unsafe impl AffineRule for BevyTransform {
    #[inline(always)]
    fn fields(local: &Transform) -> (&Vec3, &Quat, &Vec3) {
        (&local.translation, &local.rotation, &local.scale)
    }
}
