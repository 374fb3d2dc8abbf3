//! The kernels of 3D nodes in single precision.
#![expect(unsafe_code, reason = "measured: see docs/performance.md")]

use std::ptr::{from_mut, from_ref};

use bevy_orrery_propagate::internals::Job;
use bevy_orrery_propagate::{Kernel, Propagate};
use fearless_simd::f32x4;
use fearless_simd::prelude::*;
use glam::{Quat, Vec3};

use super::Product;
use super::affine::{has_moved, local_axes, product, vectors};

/// A rule whose global is `parent * T * R * S`.
///
/// # Safety
///
/// `Global` must hold one `Affine3A` and nothing else, and accept any value of it. The
/// [`fields`](Self::fields) must lie within the local.
pub unsafe trait AffineRule: Propagate {
    /// The translation, rotation and scale.
    fn fields(local: &Self::Local) -> (&Vec3, &Quat, &Vec3);
}

/// Runs `job` on `kernel`, or on the portable one if the CPU or the layout of the types forbid it.
#[inline]
pub fn accelerate<P: AffineRule>(kernel: Kernel, job: impl Job<P>) -> usize {
    // glam's `scalar-math`, which shows in the alignment of `Quat`, promises nothing of the fourth
    // lanes. Without it, and with SIMD, an `Affine3A` is sixteen initialised floats.
    if const { align_of::<Quat>() != 16 || size_of::<P::Global>() != 64 } {
        return job.run_portable();
    }
    #[cfg(target_arch = "x86_64")]
    if kernel == Kernel::Avx512 && kernel.is_supported() {
        // SAFETY: the CPU and the layout were checked just above.
        return unsafe { super::avx512::run(job) };
    }
    Single::run(kernel, job)
}

/// Only [`accelerate`] runs it, having checked the layout.
struct Single;

impl<P: AffineRule> Product<P> for Single {
    #[inline(always)]
    fn update<S: Simd>(
        simd: S,
        parent: Option<&P::Global>,
        local: &P::Local,
        global: &mut P::Global,
    ) -> bool {
        // SAFETY: a global is sixteen initialised floats, and `AffineRule` says that they may be any.
        let (parent, global) = unsafe {
            (parent.map(|parent| &*from_ref(parent).cast()), &mut *from_mut(global).cast())
        };
        let (translation, rotation, scale) = P::fields(local);
        let before_scale = from_ref(scale).addr() - size_of::<f32>();
        // Rust does not promise this layout. The test costs nothing, as the compiler knows it.
        let scale = if before_scale == from_ref(&translation.z).addr() {
            // SAFETY: these are four floats of the local.
            unsafe { f32x4::load_array_ref(simd, &*from_ref(local).with_addr(before_scale).cast()) }
        } else {
            f32x4::load_array(simd, [0.0, scale.x, scale.y, scale.z])
        };
        let [x, y, z] = local_axes(simd, f32x4::load_array_ref(simd, rotation.as_ref()), scale);
        let new = match parent {
            Some(parent) => product(columns(simd, parent), [x, y, z, translation.to_array()]),
            None => vectors(simd, [x, y, z, translation.to_array()]),
        };
        let old = columns(simd, global);
        let changed = has_moved(simd, &old, &new) || {
            std::hint::cold_path();
            let mut same = 0b111;
            for (old, new) in old.into_iter().zip(new) {
                let has_same_bits = old.to_bits().simd_eq(new.to_bits());
                same &= (has_same_bits | old.is_nan() & new.is_nan()).to_bitmask();
            }
            same != 0b111
        };
        if changed {
            *global = [*new[0], *new[1], *new[2], *new[3]];
        }
        changed
    }
}

#[inline(always)]
fn columns<S: Simd>(simd: S, [x, y, z, origin]: &[[f32; 4]; 4]) -> [f32x4<S>; 4] {
    let load = f32x4::load_array_ref;
    [load(simd, x), load(simd, y), load(simd, z), load(simd, origin)]
}
