//! Skins and morph targets. Bounds, picks, queries and draw lists follow the deformed mesh.
//!
//! ```
//! use bevy_ecs::world::World;
//! use bevy_orrery_scene::prelude::*;
//! use bevy_orrery_transform::prelude::*;
//!
//! let data = VertexData::default().with_influences(&[[(0, 1.0)]; 3]);
//! let mesh = Mesh::new(Vec3::AXES.into(), vec![[0, 1, 2]])?.with_vertex_data(data)?;
//! let mut world = World::new();
//! let joint = world.spawn(Transform::from_xyz(10.0, 0.0, 0.0)).id();
//! let node = world.spawn((Shape::Mesh(mesh), Skin::new(vec![joint], [Affine3A::IDENTITY])?)).id();
//! assert_eq!(world.deformed_vertices(node)?.positions[0], Vec3::new(11.0, 0.0, 0.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod deformation;
mod influences;
mod read;
mod rigging;
mod skin;

pub use bevy_orrery_transform::MorphWeights;
pub(crate) use deformation::{Deformation, Drivers, DriversData};
pub use influences::Influences;
pub use read::Vertices;
pub(crate) use read::{deformation_of, vertices};
pub(crate) use rigging::{Geometry, Rigging};
pub use skin::{DeformedBy, Skin};
