//! Decodes a primitive under `KHR_draco_mesh_compression`.

use bevy_orrery_scene::{Attribute, AttributeFormat, NumberType};
use draco_core::{
    DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder, PointAttribute, PointIndex,
};

use super::accessors::Accessors;
use super::geometry::Arrays;
use crate::GltfError;
use crate::error::invalid;
use crate::json::as_index;
use crate::schema::{Draco, Primitive, mode};

/// The stream may hold attributes that the file does not name, but no more than this a vertex.
const MOST_BYTES_OF_A_VERTEX: u64 = 512;
/// Encoders split vertices along seams, and not all exporters count them again.
const SLACK: u64 = 4;

impl Accessors<'_> {
    /// The attributes and the triangles that are in the compressed data.
    pub fn draco(
        &mut self,
        primitive: &Primitive,
        draco: &Draco,
        place: &str,
    ) -> Result<Arrays, GltfError> {
        let damaged = |cause: &dyn std::fmt::Display| {
            invalid(
                place,
                format!("its Draco data is damaged: {}", cause.to_string().escape_debug()),
            )
        };
        let catalog = self.catalog;
        let accessor = |index: Option<usize>| Some(catalog.accessor(index?, place).ok()?.0);
        let named = |name: &str| accessor(primitive.attributes.get(name).and_then(as_index));

        // The declared counts are within the limits already, and the stream is held to them.
        let vertices = named("POSITION").map_or(0, |it| it.count).saturating_mul(SLACK);
        let faces = accessor(primitive.indices).map_or(vertices, |it| it.count);
        let limits = DecodeLimits::default()
            .with_max_points(vertices)
            .with_max_faces(faces)
            .with_max_decoded_bytes(
                vertices.saturating_mul(MOST_BYTES_OF_A_VERTEX).min(self.budget.left()),
            );
        let (packed, mut mesh) = (self.view(draco.buffer_view, place)?, Mesh::new());
        // Many primitives may name one stream, and each try costs time.
        self.budget.spend_numbers(packed.len() as u64 / 4, place)?;
        MeshDecoder::new()
            .decode(&mut DecoderBuffer::new(&packed).with_limits(limits), &mut mesh)
            .map_err(|error| match error.kind() {
                draco_core::ErrorKind::LimitExceeded if self.budget.left() < vertices * 64 => {
                    self.budget.exceeded("numbers", place)
                }
                _ => damaged(&error),
            })?;

        let (mut arrays, points) = (Arrays::default(), mesh.num_points());
        for (name, &id) in &draco.attributes {
            let values = mesh.attribute_by_unique_id(id);
            let width = values.map_or(0, PointAttribute::num_components);
            self.budget.spend_numbers(points as u64 * u64::from(width), place)?;
            let normalized = named(name).is_some_and(|accessor| accessor.normalized);
            let found = values.and_then(|values| of_each_point(values, points, normalized));
            let found =
                found.ok_or_else(|| damaged(&format_args!("it lacks the attribute {name}")));
            arrays.attributes.insert(name.clone(), found);
        }
        if mesh.num_faces() > 0 {
            let corners = mesh.faces().as_flattened().iter().flat_map(|it| it.0.to_le_bytes());
            let format = AttributeFormat { number: NumberType::U32, width: 1, normalized: false };
            arrays.indices = Attribute::from_bytes(format, corners.collect()).ok();
            arrays.mode = Some(mode::TRIANGLES);
        }
        Ok(arrays)
    }
}

fn of_each_point(values: &PointAttribute, points: usize, normalized: bool) -> Option<Attribute> {
    let number = match values.data_type() {
        DataType::Int8 => NumberType::I8,
        DataType::Uint8 => NumberType::U8,
        DataType::Int16 => NumberType::I16,
        DataType::Uint16 => NumberType::U16,
        DataType::Uint32 => NumberType::U32,
        DataType::Float32 => NumberType::F32,
        _ => return None,
    };
    let normalized = number != NumberType::F32 && (normalized || values.normalized());
    let format = AttributeFormat { number, width: values.num_components(), normalized };
    let (bytes, stride) = (values.buffer().data().to_vec(), values.byte_stride().try_into().ok()?);
    let distinct = Attribute::within(format, bytes.into(), stride, values.size())?;
    let entries = (0..points).map(|point| values.mapped_index(PointIndex(point as u32)).0 as usize);
    entries.clone().all(|entry| entry < distinct.len()).then(|| distinct.gather(entries))
}
