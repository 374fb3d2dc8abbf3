//! The instruction sets that a pass can be compiled for.

use std::fmt;

#[cfg(target_arch = "x86_64")]
use fearless_simd::Level;

use crate::rule::{Propagate, update_portable};

/// An instruction set for the inner loops of a pass. All give the same results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kernel {
    /// Plain Rust, for any CPU.
    Portable,
    /// x86-64 with AVX2.
    Avx2,
    /// x86-64 with AVX-512, from Ice Lake and Zen 4 on.
    Avx512,
    /// ARM64.
    Neon,
    /// WebAssembly that was built with `-C target-feature=+simd128`.
    Simd128,
}

impl Kernel {
    /// Every kernel. Of those that one CPU can run, the slowest comes first.
    pub const ALL: &[Self] = &[Self::Portable, Self::Simd128, Self::Neon, Self::Avx2, Self::Avx512];

    /// The fastest kernel that this CPU can run, which is the one that passes use.
    pub fn best() -> Self {
        let supported = Self::ALL.iter().rfind(|kernel| kernel.is_supported());
        supported.copied().unwrap_or(Self::Portable)
    }

    /// Whether this CPU can run the kernel.
    #[inline]
    pub fn is_supported(self) -> bool {
        match self {
            Self::Portable => true,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => Level::new().as_avx2().is_some(),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => Level::new().as_avx512().is_some(),
            #[cfg(not(target_arch = "x86_64"))]
            Self::Avx2 | Self::Avx512 => false,
            Self::Neon => cfg!(all(target_arch = "aarch64", target_feature = "neon")),
            Self::Simd128 => cfg!(all(target_arch = "wasm32", target_feature = "simd128")),
        }
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Portable => "portable",
            Self::Avx2 => "AVX2",
            Self::Avx512 => "AVX-512",
            Self::Neon => "NEON",
            Self::Simd128 => "simd128",
        })
    }
}

/// Recomputes one node from `(parent, local, global)`, and says whether the global changed.
pub trait Update<P: Propagate>: Fn(Option<&P::Global>, &P::Local, &mut P::Global) -> bool {}

impl<P: Propagate, F: Fn(Option<&P::Global>, &P::Local, &mut P::Global) -> bool> Update<P> for F {}

/// A piece of a pass. `run` is always inlined, so calling it from a `#[target_feature]` function
/// compiles all its loops for that instruction set.
pub trait Job<P: Propagate>: Sized {
    /// Does the work, with `update` to recompute the nodes that it finds. Returns the size of the
    /// work, in units of one recomputed node.
    fn run(self, update: impl Update<P>) -> usize;

    /// Like [`run`](Self::run), for a kernel that holds a whole global in a register. Its `update` also gives
    /// the new value, so that the job can keep a copy at no cost.
    #[inline(always)]
    fn run_copying(
        self,
        update: impl Fn(Option<&P::Global>, &P::Local, &mut P::Global) -> (bool, P::Global),
    ) -> usize {
        self.run(
            #[inline(always)]
            |parent, local, global| update(parent, local, global).0,
        )
    }

    /// Runs with the functions of `P` itself.
    fn run_portable(self) -> usize {
        self.run(
            #[inline(always)]
            |parent, local, global| update_portable::<P>(parent, local, global),
        )
    }
}
