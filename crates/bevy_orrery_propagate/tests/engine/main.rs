//! The engine, on values that are no matrices and a relationship that is not `ChildOf`.

#[cfg(target_family = "wasm")]
#[macro_use]
extern crate orrery_testkit as wasm_bindgen_test;

mod bursts;
mod contract;
mod hostile;
mod moves;
mod random;
mod route;
mod scale;
mod traps;
