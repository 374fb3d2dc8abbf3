//! The drop-in's animation beside Bevy's own system.

#[cfg(target_family = "wasm")]
#[macro_use]
extern crate orrery_testkit as wasm_bindgen_test;

mod curves;
mod edits;
mod game;
mod plugin;
mod random;
mod report;
