//! `parent * T * R * S` and the test for change, in SIMD.
//!
//! Each kernel does the very operations of glam's `from_scale_rotation_translation` and matrix
//! product, in their order and with their roundings, so that results are equal to the last
//! bit. All but the one for AVX-512 are written on `fearless_simd`, for any instruction set.

mod affine;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod double;
#[cfg(target_arch = "x86_64")]
mod lanes;
mod planar;
mod same;
mod single;

use bevy_orrery_propagate::internals::Job;
use bevy_orrery_propagate::{Kernel, Propagate};
use fearless_simd::{Level, Simd};

pub(crate) use double::Double;
pub(crate) use planar::Planar;
pub use same::same_affine;
pub(crate) use same::same_numbers;
pub use single::{AffineRule, accelerate};

/// The kernel of one kind of node.
pub(crate) trait Product<P: Propagate> {
    /// Recomputes `global`, and says whether it changed. It must be inlined, to be compiled for `S`.
    fn update<S: Simd>(
        simd: S,
        parent: Option<&P::Global>,
        local: &P::Local,
        global: &mut P::Global,
    ) -> bool;

    /// Runs `job` on `kernel`, or on the portable one if the CPU lacks that.
    #[inline]
    fn run(kernel: Kernel, job: impl Job<P>) -> usize {
        let simd = cfg_select! {
            any(target_arch = "x86", target_arch = "x86_64") => Level::new().as_avx2(),
            target_arch = "aarch64" => Level::new().as_neon(),
            all(target_arch = "wasm32", target_feature = "simd128") => Level::new().as_wasm_simd128(),
            _ => Level::new().is_fallback().then(fearless_simd::Fallback::new),
        };
        match simd.filter(|_| kernel != Kernel::Portable && kernel.is_supported()) {
            Some(simd) => simd.vectorize(
                #[inline(always)]
                || {
                    job.run(
                        #[inline(always)]
                        |parent, local, global| Self::update(simd, parent, local, global),
                    )
                },
            ),
            None => job.run_portable(),
        }
    }
}
