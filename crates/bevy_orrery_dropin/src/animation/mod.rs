//! Plays Bevy's own animation clips and graphs, faster, with the same results.
//!
//! Add [`OrreryAnimationPlugin`], and change nothing else. It works with either transform plugin.
//!
//! ```
//! use bevy_app::{App, TaskPoolPlugin};
//! use bevy_orrery_dropin::animation::{AnimationReport, OrreryAnimationPlugin};
//!
//! let mut app = App::new();
//! // A game has these among its `DefaultPlugins`.
//! app.add_plugins((TaskPoolPlugin::default(), bevy_time::TimePlugin));
//! app.add_plugins((bevy_asset::AssetPlugin::default(), bevy_animation::AnimationPlugin));
//! app.add_plugins(OrreryAnimationPlugin::default());
//! app.update();
//!
//! let report = AnimationReport::of(app.world()).unwrap();
//! assert_eq!(report.to_string(), "animation targets: 0 fast, 0 idle, 0 slow");
//! ```

mod clips;
mod frame;
mod graphs;
mod handover;
mod mixer;
mod plugin;
mod report;
mod rigs;

pub use plugin::OrreryAnimationPlugin;
pub use report::{AnimationReport, SlowReason, SlowTarget};
