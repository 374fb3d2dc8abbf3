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
use glam::{Affine3A, Quat, Vec3, Vec3A};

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
#[inline(always)]
pub fn same_affine(a: &Affine3A, b: &Affine3A) -> bool {
    let apart = |a: Vec3A, b: Vec3A| (a.cmplt(b) | a.cmpgt(b)).any();
    // A node that moved nearly always has another translation.
    !apart(a.translation, b.translation)
        && !apart(a.x_axis, b.x_axis)
        && same_bits(a, [b.x_axis, b.y_axis, b.z_axis, b.translation])
}

#[inline(always)]
fn same_bits(a: &Affine3A, b: [Vec3A; 4]) -> bool {
    let same = |a: Vec3A, b: Vec3A| {
        let signs = a.is_negative_bitmask() ^ b.is_negative_bitmask();
        a.cmpeq(b).bitmask() & !signs | (a.is_nan_mask() & b.is_nan_mask()).bitmask()
    };
    same(a.x_axis, b[0]) & same(a.y_axis, b[1]) & same(a.z_axis, b[2]) & same(a.translation, b[3])
        == 0b111
}
