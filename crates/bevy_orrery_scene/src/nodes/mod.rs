//! The components that make a node more than a group.

mod attribute;
mod camera;
mod image;
mod light;
mod material;
mod material_details;
mod mesh;
mod primitives;
mod shape;
mod sharing;
#[cfg(feature = "serde")]
mod stored_material;
#[cfg(feature = "serde")]
mod stored_mesh;
mod strokes;
mod texture;
mod vertex_data;
mod visibility;

pub use attribute::{Attribute, AttributeFormat, NumberType};
pub use camera::{ActiveCamera, Camera, Lens, Viewport};
pub use image::Image;
pub use light::{Light, LightKind};
pub use material::{AlphaMode, Material};
pub use material_details::MaterialDetails;
pub use mesh::Mesh;
pub use shape::Shape;
pub use sharing::{Shared, SharedRoot, Use};
pub use strokes::{StrokeKind, Strokes};
pub use texture::{Filter, Sampler, Texture, Wrap};
pub use vertex_data::VertexData;
pub use visibility::{InheritedVisibility, Visibility};
