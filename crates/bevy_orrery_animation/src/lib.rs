//! Clips, players, blending and IK.

mod morph;

pub use morph::MorphWeights;
