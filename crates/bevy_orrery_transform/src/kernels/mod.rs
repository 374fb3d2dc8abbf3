//! `parent * T * R * S` and the test for change, in SIMD.
//!
//! Each kernel does the very operations of glam's `from_scale_rotation_translation` and
//! `Affine3A::mul`, in their order and with no fused multiply-add, so that results are equal to the
//! last bit. A matrix is four columns of four lanes; the fourth lane of each means nothing.
#![expect(unsafe_code, reason = "measured: see docs/performance.md")]

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg(target_arch = "x86_64")]
mod lanes;

use bevy_orrery_propagate::internals::Job;
use bevy_orrery_propagate::{Kernel, Propagate};
use glam::{Affine3A, BVec3A, Quat, Vec3, Vec3A};

/// A rule whose global is `parent * T * R * S`.
///
/// # Safety
///
/// `Global` must hold one `Affine3A` and nothing else, and accept any value of it.
pub unsafe trait AffineRule: Propagate {
    /// The translation, rotation and scale.
    fn fields(local: &Self::Local) -> (&Vec3, &Quat, &Vec3);
}

/// Runs `job` on `kernel`, or on the portable one if the CPU or the layout of the types forbid it.
#[inline]
pub fn accelerate<P: AffineRule>(kernel: Kernel, job: impl Job<P>) -> usize {
    // glam's `scalar-math`, which shows in the alignment of `Quat`, promises nothing of the fourth
    // lanes. Without it an `Affine3A` is sixteen initialised floats.
    let usual_layout = align_of::<Quat>() == 16 && size_of::<P::Global>() == 64;
    match kernel {
        _ if !(usual_layout && kernel.is_supported()) => job.run_portable(),
        #[cfg(target_arch = "x86_64")]
        // SAFETY: the CPU and the layout were checked just above.
        Kernel::Avx2 => unsafe { avx2::run(job) },
        #[cfg(target_arch = "x86_64")]
        // SAFETY: likewise.
        Kernel::Avx512 => unsafe { avx512::run(job) },
        _ => job.run_portable(),
    }
}

/// Whether all 12 elements have the same bits, any NaN being like any other.
#[inline]
pub fn same_affine(a: &Affine3A, b: &Affine3A) -> bool {
    let columns = |m: &Affine3A| [m.x_axis, m.y_axis, m.z_axis, m.translation];
    // A node that moved nearly always has another translation, which one comparison shows.
    let differs: BVec3A = (a.translation - b.translation).abs().cmpgt(Vec3A::ZERO);
    !differs.any()
        && columns(a).iter().zip(&columns(b)).all(|(a, b)| {
            (0..3).all(|i| a[i].to_bits() == b[i].to_bits() || a[i].is_nan() && b[i].is_nan())
        })
}
