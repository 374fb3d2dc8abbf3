//! Packs meshes into one buffer, each once.

use std::collections::HashMap;

use bevy_orrery_scene::{Aabb, Material, Mesh, Shape};
use glam::Vec3;
use gltf::json::accessor::{FLOAT, UNSIGNED_INT};
use gltf::json::buffer::{ARRAY_BUFFER, ELEMENT_ARRAY_BUFFER};
use serde_json::{Value, json};

use super::content;

/// A mesh's id, and the bits of the scale that is baked into it.
type ShapeKey = (u64, [u32; 3]);

#[derive(Default)]
pub struct Geometry {
    pub meshes: Vec<Value>,
    pub materials: Vec<Value>,
    pub accessors: Vec<Value>,
    pub views: Vec<Value>,
    pub bytes: Vec<u8>,
    known_meshes: HashMap<(ShapeKey, usize), usize>,
    known_materials: HashMap<([u32; 4], bool), usize>,
    /// Primitives with no material yet.
    known_shapes: HashMap<ShapeKey, Value>,
}

impl Geometry {
    /// The index of the mesh that shows `shape`.
    pub fn mesh(&mut self, shape: &Shape, material: Option<&Material>) -> Result<usize, String> {
        let material = material.copied().unwrap_or_default();
        let surface = *self.known_materials.entry(material.key()).or_insert(self.materials.len());
        if surface == self.materials.len() {
            self.materials.push(content::material(&material)?);
        }
        let (mesh, scale) = shape.mesh();
        if !scale.is_finite() {
            return Err("the size of its shape is not finite".into());
        }
        let key = (mesh.id(), scale.to_array().map(f32::to_bits));
        let index = *self.known_meshes.entry((key, surface)).or_insert(self.meshes.len());
        if index == self.meshes.len() {
            let mut primitive =
                self.known_shapes.get(&key).cloned().unwrap_or_else(|| self.primitive(mesh, scale));
            self.known_shapes.insert(key, primitive.clone());
            primitive["material"] = surface.into();
            self.meshes.push(json!({ "primitives": [primitive] }));
        }
        Ok(index)
    }

    fn primitive(&mut self, mesh: &Mesh, scale: Vec3) -> Value {
        let positions: Vec<_> = mesh.positions().iter().map(|&position| position * scale).collect();
        // glTF wants normals of unit length, or none.
        let unit = |&normal: &Vec3| (normal / scale).try_normalize();
        let normals =
            mesh.normals().and_then(|normals| normals.iter().map(unit).collect::<Option<Vec<_>>>());
        let indices = mesh.triangles().as_flattened();
        let description =
            json!({ "componentType": UNSIGNED_INT, "type": "SCALAR", "count": indices.len() });
        json!({
            "indices": self.accessor(description, ELEMENT_ARRAY_BUFFER, indices.iter().copied()),
            "attributes": {
                "POSITION": self.vectors(&positions, Aabb::around(positions.iter().copied())),
                "NORMAL": normals.map(|normals| self.vectors(&normals, None)),
            },
        })
    }

    fn vectors(&mut self, vectors: &[Vec3], bounds: Option<Aabb>) -> usize {
        let (min, max) =
            bounds.map(|bounds| (bounds.min.to_array(), bounds.max.to_array())).unzip();
        let description = json!({ "componentType": FLOAT, "type": "VEC3", "count": vectors.len(), "min": min, "max": max });
        self.accessor(
            description,
            ARRAY_BUFFER,
            vectors.iter().flat_map(|vector| vector.to_array().map(f32::to_bits)),
        )
    }

    fn accessor(
        &mut self,
        mut description: Value,
        target: u32,
        words: impl Iterator<Item = u32>,
    ) -> usize {
        let start = self.bytes.len();
        self.bytes.extend(words.flat_map(u32::to_le_bytes));
        description["bufferView"] = self.views.len().into();
        self.views.push(json!({ "buffer": 0, "byteOffset": start, "byteLength": self.bytes.len() - start, "target": target }));
        self.accessors.push(description);
        self.accessors.len() - 1
    }
}
