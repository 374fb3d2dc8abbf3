//! The components that make a node more than a group.

mod camera;
mod light;
mod look;
mod material;
mod mesh;
mod primitives;
mod shape;
mod sharing;
mod visibility;

pub use camera::{ActiveCamera, Camera, Lens, Viewport};
pub use light::{Light, LightKind};
pub(crate) use look::{HasLook, Look, LookBundle, LookData, LookKey};
pub use material::Material;
pub use mesh::{Mesh, MeshError};
pub use shape::Shape;
pub use sharing::{Shared, SharedRoot, Use};
pub use visibility::{InheritedVisibility, Visibility};
