//! The drop-in beside stock Bevy.

mod differential;
mod plugin;
mod spaces;
