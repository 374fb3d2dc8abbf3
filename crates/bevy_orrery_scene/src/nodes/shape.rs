//! What a node looks like, and what rays hit.

use bevy_ecs::prelude::*;
use bevy_orrery_transform::Transform;
use glam::{DAffine3, DVec3, Vec3};

use super::{Mesh, Visibility, primitives};
use crate::Aabb;

/// A node's geometry. The simple shapes are centred on the node's origin, with Y as their axis.
#[derive(Component, Clone, Debug, PartialEq)]
#[require(Transform, Visibility)]
#[component(summary_tick, on_remove = crate::upkeep::note_removal)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery",
    reflect(Component, Clone, Debug, PartialEq)
)]
#[non_exhaustive]
pub enum Shape {
    /// A box.
    Cuboid {
        /// Its width, height and depth.
        size: Vec3,
    },
    /// A sphere.
    Sphere {
        /// Its radius.
        radius: f32,
    },
    /// A cylinder with both ends closed.
    Cylinder {
        /// Its radius.
        radius: f32,
        /// Its length along Y.
        height: f32,
    },
    /// A cone with a closed base, and its tip towards +Y.
    Cone {
        /// The radius of its base.
        radius: f32,
        /// Its length along Y.
        height: f32,
    },
    /// Triangles.
    Mesh(Mesh),
}

impl Shape {
    /// A box of this width, height and depth.
    pub const fn cuboid(x: f32, y: f32, z: f32) -> Self {
        Self::Cuboid { size: Vec3::new(x, y, z) }
    }

    /// Triangles for the shape, and the scale that gives them its size. All boxes share one mesh,
    /// and so do all spheres, cylinders and cones.
    pub fn mesh(&self) -> (&Mesh, Vec3) {
        let unit: &Mesh = match self {
            Self::Cuboid { .. } => &primitives::CUBOID,
            Self::Sphere { .. } => &primitives::SPHERE,
            Self::Cylinder { .. } => &primitives::CYLINDER,
            Self::Cone { .. } => &primitives::CONE,
            Self::Mesh(mesh) => return (mesh, Vec3::ONE),
        };
        (unit, self.bounds().max)
    }

    /// The least box around the shape, in its node's space.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        let half = match *self {
            Self::Cuboid { size } => size / 2.0,
            Self::Sphere { radius } => Vec3::splat(radius),
            Self::Cylinder { radius, height } | Self::Cone { radius, height } => {
                Vec3::new(radius, height / 2.0, radius)
            }
            Self::Mesh(ref mesh) => return mesh.bounds(),
        };
        Aabb { min: -half.abs(), max: half.abs() }
    }

    /// The least and greatest corner of the least box around the shape after `matrix`.
    pub(crate) fn extent(&self, matrix: &DAffine3) -> [DVec3; 2] {
        let (mesh, scale) = self.mesh();
        let axes = matrix.matrix3.mul_diagonal_scale(scale.into());
        let (x, y, z) = (axes.x_axis, axes.y_axis, axes.z_axis);
        let disc = (x * x + z * z).map(f64::sqrt);
        let around = |half: DVec3| [-half, half];
        let [min, max] = match self {
            Self::Cuboid { .. } => around(x.abs() + y.abs() + z.abs()),
            Self::Sphere { .. } => around((x * x + y * y + z * z).map(f64::sqrt)),
            Self::Cylinder { .. } => around(disc + y.abs()),
            Self::Cone { .. } => [(-y - disc).min(y), (disc - y).max(y)],
            Self::Mesh(_) => {
                let vertices = mesh.triangles().as_flattened().iter();
                let points =
                    vertices.map(|&vertex| axes * mesh.positions()[vertex as usize].as_dvec3());
                points.fold([DVec3::INFINITY, DVec3::NEG_INFINITY], |[min, max], point| {
                    [min.min(point), max.max(point)]
                })
            }
        };
        [min + matrix.translation, max + matrix.translation]
    }
}

impl From<Mesh> for Shape {
    fn from(mesh: Mesh) -> Self {
        Self::Mesh(mesh)
    }
}
