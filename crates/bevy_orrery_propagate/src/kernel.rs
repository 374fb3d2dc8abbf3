//! The instruction sets that a pass can be compiled for.

use std::fmt;

use crate::raw::{Group, LANES, update_portable};
use crate::rule::Propagate;

/// An instruction set for the inner loops of a pass. All give the same results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kernel {
    /// Plain Rust, for any CPU.
    Portable,
    /// x86-64 with AVX2.
    Avx2,
    /// x86-64 with AVX-512.
    Avx512,
}

impl Kernel {
    /// Every kernel, slowest first.
    pub const ALL: &[Self] = &[Self::Portable, Self::Avx2, Self::Avx512];

    /// The fastest kernel that this CPU can run, which is the one that passes use.
    pub fn best() -> Self {
        let supported = Self::ALL.iter().rfind(|kernel| kernel.is_supported());
        supported.copied().unwrap_or(Self::Portable)
    }

    /// Whether this CPU can run the kernel.
    #[inline]
    pub fn is_supported(self) -> bool {
        #[cfg(target_arch = "x86_64")]
        {
            use std::arch::is_x86_feature_detected as has;
            let avx2 = has!("avx2") && has!("bmi1") && has!("bmi2") && has!("popcnt");
            match self {
                Self::Portable => true,
                Self::Avx2 => avx2,
                Self::Avx512 => avx2 && has!("avx512f") && has!("avx512bw") && has!("avx512vl"),
            }
        }
        #[cfg(not(target_arch = "x86_64"))]
        {
            self == Self::Portable
        }
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Portable => "portable",
            Self::Avx2 => "AVX2",
            Self::Avx512 => "AVX-512",
        })
    }
}

/// A piece of a pass. `run` is always inlined, so calling it from a `#[target_feature]` function
/// compiles all its loops for that instruction set.
pub trait Job<P: Propagate>: Sized {
    /// Does the work, with `update` to recompute the nodes that it finds. Returns the size of the
    /// work, in units of one recomputed node.
    fn run(self, update: impl Fn(Group<P>)) -> usize;

    /// Runs with the functions of `P` itself.
    fn run_portable(self) -> usize {
        self.run(|mut group| (0..LANES).for_each(|lane| group.update(lane, update_portable::<P>)))
    }
}

/// Asks for the cache line at `address`, which need not be valid.
#[inline(always)]
#[cfg_attr(target_arch = "x86_64", expect(unsafe_code, reason = "an intrinsic"))]
pub fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has SSE, and a prefetch neither faults nor reads a value.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
