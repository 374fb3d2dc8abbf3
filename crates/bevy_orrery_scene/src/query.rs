//! What the spatial queries of [`SceneIndex`](crate::SceneIndex) take and return.
//!
//! ```
//! use bevy_ecs::world::World;
//! use bevy_orrery_scene::{prelude::*, query::*};
//! use bevy_orrery_transform::prelude::*;
//!
//! let mut world = World::new();
//! let ball = world.spawn((Shape::Sphere { radius: 1.0 }, Transform::from_xyz(5.0, 0.0, 0.0))).id();
//! let index = update_scene(&mut world);
//! assert_eq!(index.overlapping_sphere(Vec3::ZERO, 4.5, |_| true)?, [ball.into()]);
//! assert_eq!(index.nearest(Vec3::ZERO, 1, |_| true)?[0].distance, 4.0);
//! # Ok::<(), SceneError>(())
//! ```

use glam::Vec3;

use crate::NodePath;

/// How much of an occurrence must lie in a rectangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Coverage {
    /// Any point of it.
    Touching,
    /// All of it.
    Enclosed,
}

/// One of the shapes that are nearest to a point. All is in the world.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Nearby {
    /// The occurrence.
    pub path: NodePath,
    /// From the point that was asked for. It is 0 within a simple shape.
    pub distance: f32,
    /// The shape's nearest point.
    pub point: Vec3,
}

/// What was found at or near a pixel.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PixelHit {
    /// The occurrence.
    pub path: NodePath,
    /// Where it was found, in the world.
    pub point: Vec3,
    /// How far that is from the near plane, along its line of sight.
    pub distance: f32,
    /// How far that is from the pixel, on screen.
    pub pixels: f32,
    /// Which of the node's points or lines it is. `None` for a shape.
    pub stroke: Option<u32>,
}
