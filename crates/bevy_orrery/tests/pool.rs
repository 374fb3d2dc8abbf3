//! The compute pool is global, so this has a process of its own.

#[cfg(target_family = "wasm")]
#[macro_use]
extern crate orrery_testkit as wasm_bindgen_test;

use bevy_app::App;
use bevy_orrery::prelude::*;
use bevy_tasks::ComputeTaskPool;

#[test]
fn adding_the_plugin_leaves_the_pool_to_the_program() {
    App::new().add_plugins(OrreryPlugin::default()).finish();
    assert!(ComputeTaskPool::try_get().is_none());
}
