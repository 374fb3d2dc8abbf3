//! The stored forms of meshes and strokes: their arrays as little-endian bytes.

use std::collections::BTreeMap;

use bevy_orrery_scene::{
    Attribute, AttributeFormat, Mesh, SceneError, Shape, StrokeKind, Strokes, VertexData,
};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::library::{Library, Shelved};
use super::packing::{Blob, Packing, Pool};

#[derive(Serialize, Deserialize)]
pub(super) enum PackedShape {
    Simple(Shape),
    Mesh(Shelved<PackedMesh>),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PackedMesh {
    vertices: Vertices,
    normals: Option<Blob>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PackedStrokes {
    kind: StrokeKind,
    vertices: Vertices,
}

type Attributes = BTreeMap<String, (AttributeFormat, Blob)>;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Vertices {
    positions: Blob,
    /// Of [`index_size`] bytes each.
    indices: Blob,
    attributes: Attributes,
    morph_targets: Vec<Attributes>,
}

fn index_size(vertices: usize) -> usize {
    if vertices <= 1 << 16 { 2 } else { 4 }
}

fn pack_vectors(vectors: &[Vec3]) -> Blob {
    Blob(vectors.iter().flat_map(Vec3::to_array).flat_map(f32::to_le_bytes).collect())
}

fn unpack_vectors(Blob(bytes): Blob) -> Result<Vec<Vec3>, SceneError> {
    let vector = |bytes: &[u8; 12]| {
        Vec3::from_array(std::array::from_fn(|axis| f32::from_le_bytes(bytes.as_chunks().0[axis])))
    };
    let (vectors, []) = bytes.as_chunks() else { return Err(SceneError::AttributeFormat) };
    Ok(vectors.iter().map(vector).collect())
}

impl Vertices {
    fn pack(positions: &[Vec3], indices: &[u32], data: &VertexData) -> Self {
        let bytes =
            |it: &Attribute| Blob((0..it.len()).flat_map(|at| it.element(at)).copied().collect());
        let set = |all: &BTreeMap<String, Attribute>| {
            all.iter().map(|(name, it)| (name.clone(), (it.format(), bytes(it)))).collect()
        };
        let size = index_size(positions.len());
        Self {
            positions: pack_vectors(positions),
            indices: Blob(
                indices.iter().flat_map(|it| it.to_le_bytes().into_iter().take(size)).collect(),
            ),
            attributes: set(&data.attributes),
            morph_targets: data.morph_targets.iter().map(set).collect(),
        }
    }

    /// Each primitive has so many `corners`.
    fn unpack(self, corners: usize) -> Result<(Vec<Vec3>, Vec<u32>, VertexData), SceneError> {
        let (positions, Blob(indices)) = (unpack_vectors(self.positions)?, self.indices);
        let size = index_size(positions.len());
        if !indices.len().is_multiple_of(size * corners) {
            return Err(SceneError::AttributeFormat);
        }
        let index =
            |bytes: &[u8]| bytes.iter().rev().fold(0, |all, &byte| all << 8 | u32::from(byte));
        let attribute = |(name, (format, Blob(bytes)))| {
            Ok((name, Attribute::from_bytes(format, bytes.into())?))
        };
        let set =
            |all: Attributes| all.into_iter().map(attribute).collect::<Result<_, SceneError>>();
        let mut data = VertexData::default();
        data.attributes = set(self.attributes)?;
        data.morph_targets = self.morph_targets.into_iter().map(set).collect::<Result<_, _>>()?;
        Ok((positions, indices.chunks(size).map(index).collect(), data))
    }
}

impl PackedMesh {
    fn pack(mesh: &Mesh) -> Self {
        let vertices =
            Vertices::pack(mesh.positions(), mesh.triangles().as_flattened(), mesh.vertex_data());
        Self { vertices, normals: mesh.normals().map(pack_vectors) }
    }

    fn unpack(self) -> Result<Mesh, SceneError> {
        let (positions, indices, data) = self.vertices.unpack(3)?;
        let triangles = indices.as_chunks().0.to_vec();
        match self.normals {
            Some(normals) => Mesh::new_smooth(positions, unpack_vectors(normals)?, triangles),
            None => Mesh::new(positions, triangles),
        }?
        .with_vertex_data(data)
    }
}

impl Packing<Shape> for Pool<PackedShape> {
    fn pack(values: &[Shape], library: &Library) -> Self {
        let key =
            |shape: &Shape| if let Shape::Mesh(mesh) = shape { Some(mesh.id()) } else { None };
        Self::new(values, key, |shape| match shape {
            Shape::Mesh(mesh) => {
                PackedShape::Mesh(library.meshes.pack(mesh.id(), || PackedMesh::pack(mesh)))
            }
            simple => PackedShape::Simple(simple.clone()),
        })
    }

    fn unpack(self, _: usize, library: &Library) -> Result<Vec<Shape>, String> {
        let own = |mesh: PackedMesh| mesh.unpack().map_err(|error| error.to_string());
        self.expand(|shape| match shape {
            PackedShape::Simple(shape) => Ok(shape),
            PackedShape::Mesh(mesh) => library.meshes.unpack(mesh, own).map(Shape::Mesh),
        })
    }
}

impl Packing<Strokes> for Pool<Shelved<PackedStrokes>> {
    fn pack(values: &[Strokes], library: &Library) -> Self {
        let own = |it: &Strokes| PackedStrokes {
            kind: it.kind(),
            vertices: Vertices::pack(it.positions(), it.indices(), it.vertex_data()),
        };
        Self::new(values, |it| Some(it.id()), |it| library.strokes.pack(it.id(), || own(it)))
    }

    fn unpack(self, _: usize, library: &Library) -> Result<Vec<Strokes>, String> {
        let own = |PackedStrokes { kind, vertices }| {
            let strokes = vertices.unpack(1).and_then(|(positions, indices, data)| {
                Strokes::new(kind, positions, indices, data)
            });
            strokes.map_err(|error| error.to_string())
        };
        self.expand(|strokes| library.strokes.unpack(strokes, own))
    }
}
