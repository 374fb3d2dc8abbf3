//! Cameras, as stored on nodes.

use bevy_ecs::prelude::*;
use bevy_orrery_transform::Transform;
use glam::Vec2;

use crate::NodePath;

/// A camera at a node's origin, which looks along its -Z with +Y up. No scale affects it.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(Transform)]
#[component(summary_tick)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery",
    reflect(Component, Clone, Debug, PartialEq)
)]
#[non_exhaustive]
pub struct Camera {
    /// How it projects.
    pub lens: Lens,
    /// Its width over its height. If set, the view is the largest part of the viewport that has
    /// this shape; if not, it is all of the viewport.
    pub aspect: Option<f32>,
    /// The part of the window that it draws in. `None` is all of it.
    pub viewport: Option<Viewport>,
}

/// How a [`Camera`] projects. `near` and `far` are the distances between which it sees.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery",
    reflect(Clone, Debug, PartialEq)
)]
#[non_exhaustive]
pub enum Lens {
    /// Far things are smaller.
    Perspective {
        /// The angle from the bottom of the view to its top, in radians.
        fov_y: f32,
        /// Above zero.
        near: f32,
        /// `None` is without end.
        far: Option<f32>,
    },
    /// Things have one size at any distance.
    Orthographic {
        /// The distance from the bottom of the view to its top.
        height: f32,
        /// It may be zero or less.
        near: f32,
        /// Above `near`.
        far: f32,
    },
}

/// A rectangle of a window, in pixels from the window's top left corner.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery",
    reflect(Clone, Debug, PartialEq)
)]
pub struct Viewport {
    /// Its top left corner.
    pub position: Vec2,
    /// Its width and height.
    pub size: Vec2,
}

/// The camera that `active_view` looks through.
#[derive(Resource, Clone, Debug, PartialEq, Eq)]
pub struct ActiveCamera(pub NodePath);

impl Camera {
    /// A camera with this lens that fills the window.
    pub const fn new(lens: Lens) -> Self {
        Self { lens, aspect: None, viewport: None }
    }

    /// A perspective camera that sees from 0.1 units on. `fov_y` is in radians.
    pub const fn perspective(fov_y: f32) -> Self {
        Self::new(Lens::Perspective { fov_y, near: 0.1, far: None })
    }

    /// An orthographic camera that sees `height` units from bottom to top, and 1,000 ahead.
    pub const fn orthographic(height: f32) -> Self {
        Self::new(Lens::Orthographic { height, near: 0.0, far: 1000.0 })
    }

    /// This camera with a fixed width over height.
    #[must_use]
    pub const fn with_aspect(self, aspect: f32) -> Self {
        Self { aspect: Some(aspect), ..self }
    }

    /// This camera, drawing in a part of the window.
    #[must_use]
    pub const fn with_viewport(self, position: Vec2, size: Vec2) -> Self {
        Self { viewport: Some(Viewport { position, size }), ..self }
    }

    /// Says which number, if any, makes no view.
    pub fn check(&self) -> Result<(), crate::SceneError> {
        let positive = |number: f32| number > 0.0 && number.is_finite();
        let (near, far) = self.lens.depths();
        let fault = match self.lens {
            Lens::Perspective { fov_y, .. } if !(fov_y > 0.0 && fov_y < std::f32::consts::PI) => {
                "its field of view must be between 0 and pi radians"
            }
            Lens::Perspective { .. } if !positive(near) => "its near plane must be above zero",
            Lens::Orthographic { height, .. } if !positive(height) => {
                "its height must be above zero"
            }
            _ if !far.is_none_or(|far| positive(far - near)) => {
                "its far plane must be beyond its near plane"
            }
            _ if !self.aspect.is_none_or(positive) => "its aspect must be above zero",
            _ => return Ok(()),
        };
        Err(crate::SceneError::BadCamera(fault))
    }
}

impl Lens {
    /// The near and the far distance.
    pub fn depths(&self) -> (f32, Option<f32>) {
        match *self {
            Self::Perspective { near, far, .. } => (near, far),
            Self::Orthographic { near, far, .. } => (near, Some(far)),
        }
    }
}

impl Viewport {
    /// Whether this pixel of the window is within it.
    pub fn contains(&self, window_pixel: Vec2) -> bool {
        window_pixel.cmpge(self.position).all()
            && window_pixel.cmplt(self.position + self.size).all()
    }
}
