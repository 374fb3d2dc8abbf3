//! Levels of detail.

use bevy_ecs::prelude::*;
use bevy_orrery_transform::Transform;
#[cfg(feature = "bevy_reflect")]
use bevy_reflect::{ReflectDeserialize, ReflectSerialize};
use glam::{DAffine3, DVec3, Vec3};

use crate::{SceneError, View, Visibility};

/// Shows one of this node's children, which are its *levels*, the finest first. Each view chooses
/// anew for each occurrence.
///
/// The last child stands in for levels that are missing; make it an empty node to draw nothing
/// from afar. Queries that have no view see the first child. Bounds and visits see all.
#[derive(Component, Clone, Debug, PartialEq)]
#[require(Transform, Visibility)]
#[component(summary_tick, on_remove = crate::upkeep::note_removal)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Unchecked")
)]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery::scene",
    reflect(opaque, Component, Clone, Debug, PartialEq)
)]
#[cfg_attr(feature = "bevy_reflect", reflect(Serialize, Deserialize))]
pub struct Lod {
    limits: Vec<f32>,
    /// `None` if the limits are distances.
    diameter: Option<f32>,
    center: Vec3,
}

impl Lod {
    /// The most levels of one node. That is one more than its limits.
    pub const MAX_LEVELS: usize = u8::MAX as usize;

    /// Goes to the next level at each of these distances from the camera, in the world's units.
    pub fn by_distance(distances: impl Into<Vec<f32>>) -> Result<Self, SceneError> {
        Self { limits: distances.into(), diameter: None, center: Vec3::ZERO }.checked()
    }

    /// Goes to the next level as a ball of this `diameter`, in the node's space, shrinks below each
    /// of these heights in `pixels`. To turn the camera does not change the level.
    pub fn by_screen_size(diameter: f32, pixels: impl Into<Vec<f32>>) -> Result<Self, SceneError> {
        Self { limits: pixels.into(), diameter: Some(diameter), center: Vec3::ZERO }.checked()
    }

    /// Measures from this point of the node's space, and not from its origin.
    pub fn with_center(self, center: Vec3) -> Result<Self, SceneError> {
        Self { center, ..self }.checked()
    }

    /// The distances, or the heights in pixels, between its levels.
    pub fn limits(&self) -> &[f32] {
        &self.limits
    }

    /// The diameter whose size on screen it goes by. `None` if it goes by distance.
    pub fn diameter(&self) -> Option<f32> {
        self.diameter
    }

    /// The point of the node's space that it measures from.
    pub fn center(&self) -> Vec3 {
        self.center
    }

    fn checked(self) -> Result<Self, SceneError> {
        let is_unsorted = |pair: &[f32]| match self.diameter {
            Some(_) => pair[0] < pair[1],
            None => pair[0] > pair[1],
        };
        if self.limits.len() >= Self::MAX_LEVELS {
            Err(SceneError::TooManyLevels)
        } else if let Some(at) = self.limits.iter().position(|it| !it.is_finite() || *it < 0.0) {
            Err(SceneError::BadLimit(at))
        } else if let Some(before) = self.limits.windows(2).position(is_unsorted) {
            Err(SceneError::UnsortedLimit(before + 1))
        } else if self.diameter.is_some_and(|it| !(it.is_finite() && it > 0.0)) {
            Err(SceneError::BadDiameter)
        } else if !self.center.is_finite() {
            Err(SceneError::NotFinite("centre of the levels of detail"))
        } else {
            Ok(self)
        }
    }

    /// The level for one occurrence. It is 0 if the pose has a NaN.
    pub(crate) fn level(&self, eye: &Eye, world_from_node: &DAffine3) -> u8 {
        let distance = world_from_node.transform_point3(self.center.into()).distance(eye.position);
        let limits = self.limits.iter().map(|&limit| f64::from(limit));
        let passed = match self.diameter {
            None => limits.take_while(|&limit| distance >= limit).count(),
            Some(diameter) => {
                let axes = [0, 1, 2].map(|axis| world_from_node.matrix3.col(axis).length_squared());
                let size = f64::from(diameter) * DVec3::from(axes).max_element().sqrt();
                let pixel = eye.pixel + eye.pixel_growth * distance;
                limits.take_while(|&limit| size < limit * pixel).count()
            }
        };
        passed as u8
    }
}

/// What the choice of a level needs of a view.
pub(crate) struct Eye {
    position: DVec3,
    /// How long a pixel is at the camera, and how much longer with each unit of distance.
    pixel: f64,
    pixel_growth: f64,
}

impl Eye {
    pub fn of(view: &View) -> Self {
        let [pixel, pixel_growth] = view.pixel_growth();
        Self { position: view.pose.translation.into(), pixel, pixel_growth }
    }
}

#[cfg(feature = "serde")]
#[derive(serde::Deserialize)]
#[serde(rename = "Lod")]
struct Unchecked {
    limits: Vec<f32>,
    diameter: Option<f32>,
    center: Vec3,
}

#[cfg(feature = "serde")]
impl TryFrom<Unchecked> for Lod {
    type Error = SceneError;

    fn try_from(Unchecked { limits, diameter, center }: Unchecked) -> Result<Self, SceneError> {
        Self { limits, diameter, center }.checked()
    }
}
