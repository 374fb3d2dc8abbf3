//! The engine, on values that are no matrices and a relationship that is not `ChildOf`.

#[cfg(target_family = "wasm")]
#[macro_use]
extern crate orrery_testkit as wasm_bindgen_test;

mod contract;
mod hostile;
mod random;
mod route;
mod scale;
mod traps;
