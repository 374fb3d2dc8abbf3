//! The drop-in beside stock Bevy.

#[cfg(target_family = "wasm")]
#[macro_use]
extern crate orrery_testkit as wasm_bindgen_test;

mod differential;
#[cfg(feature = "interpolation")]
mod interpolation;
mod plugin;
mod spaces;
#[cfg(all(feature = "serde", feature = "bevy_reflect"))]
mod stored;
