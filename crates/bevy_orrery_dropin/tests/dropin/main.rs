//! The drop-in beside stock Bevy.

mod differential;
mod plugin;
mod spaces;
#[cfg(all(feature = "serde", feature = "bevy_reflect"))]
mod stored;
