//! Compiles and runs the Rust in the manual as doctests.

#[doc = include_str!("../README.md")]
pub mod readme {}

#[doc = include_str!("poses.md")]
pub mod poses {}

#[doc = include_str!("spaces.md")]
pub mod spaces {}

#[doc = include_str!("scene.md")]
pub mod scene {}

#[doc = include_str!("skins.md")]
pub mod skins {}

#[doc = include_str!("queries.md")]
pub mod queries {}

#[doc = include_str!("materials.md")]
pub mod materials {}

#[doc = include_str!("worlds.md")]
pub mod worlds {}

#[doc = include_str!("gltf.md")]
pub mod gltf {}

#[doc = include_str!("storing.md")]
pub mod storing {}

#[doc = include_str!("architecture.md")]
pub mod architecture {}

#[doc = include_str!("animation.md")]
pub mod animation {}
