//! Random edits, a plain oracle for them, and a record of warnings.

mod edits;
mod oracle;
mod poses;
mod tally;
mod warnings;

use std::io::Write;

use bevy_orrery_propagate::Kernel;
use bevy_orrery_propagate::testing::Tuning;
use bevy_tasks::{ComputeTaskPool, TaskPoolBuilder};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

pub use edits::{Edit, Editor, Hidden, Subject, script};
pub use oracle::{checked_pass, play};
pub use poses::{any_pose, wild_pose};
pub use tally::{Tally, count, tally};
pub use warnings::warnings_of;
// On wasm a test crate imports us under the name `wasm_bindgen_test`, and with `#[macro_use]`. Its
// `#[test]` is then the attribute that runs in Node.js, whose code refers to `__rt`.
#[cfg(target_family = "wasm")]
pub use wasm_bindgen_test::{__rt, wasm_bindgen_test as test};

/// Runs a seeded property test. `ORRERY_EFFORT` multiplies its cases, and is the seed.
pub fn for_all<S: Strategy>(cases: u32, inputs: S, test: impl Fn(S::Value)) {
    let effort = std::env::var("ORRERY_EFFORT").map_or(1, |n| n.parse().expect("a number"));
    let mut runner = TestRunner::new(Config {
        cases: cases * effort,
        rng_seed: RngSeed::Fixed(effort.into()),
        failure_persistence: None,
        ..Config::default()
    });
    let outcome = runner.run(&inputs, |input| {
        test(input);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

/// Tunings on one and several threads, most with blocks so small that any world fills many.
pub fn tunings(kernel: Kernel) -> impl Strategy<Value = Tuning> {
    start_threads();
    let sizes = prop::sample::select(vec![2, 3, 4, 8, 16, 70, 256]);
    let threads = prop::sample::select(vec![1, 1, 4, 16]);
    (sizes, threads, any::<Option<bool>>()).prop_map(move |(size, threads, probe)| Tuning {
        kernel,
        threads,
        probe,
        ..Tuning::tiny(size)
    })
}

/// Starts sixteen threads, whatever the machine has.
pub fn start_threads() {
    ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(16).build());
}

/// The kernels that this CPU can run. It panics if they are fewer than the standard library's own
/// detection promises, and names those of this architecture that are skipped.
pub fn kernels() -> Vec<Kernel> {
    let (run, skipped): (Vec<_>, Vec<_>) =
        Kernel::ALL.iter().partition(|it: &&Kernel| it.is_supported());
    #[cfg(target_arch = "x86_64")]
    let vector = usize::from(is_x86_feature_detected!("avx2"))
        + usize::from(is_x86_feature_detected!("avx512vbmi2"));
    #[cfg(not(target_arch = "x86_64"))]
    let vector = usize::from(cfg!(any(target_feature = "neon", target_feature = "simd128")));
    assert!(run.len() > vector, "only {run:?} are tested");
    if cfg!(target_arch = "x86_64") && vector < 2 {
        let _ = writeln!(std::io::stderr(), "SKIPPED: this CPU lacks the kernels {skipped:?}");
    }
    run
}
