//! Turns a file's meshes into ours, each once.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use bevy_orrery_scene::{Material, Mesh};
use bevy_orrery_transform::Transform;
use glam::{Quat, Vec3};
use gltf::json::material::AlphaMode;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::{self, Valid};

use super::accessors::Accessors;
use super::{Gltf, Omission};
use crate::GltfError;
use crate::error::{invalid, item};
use crate::schema::{Document, InstanceAttributes};

/// The primitives of one mesh that have triangles.
pub type Parts = Rc<[(Mesh, Option<Material>)]>;

pub struct Meshes<'a> {
    document: &'a Document,
    accessors: Accessors<'a>,
    parts: HashMap<usize, Parts>,
    /// By the accessors of positions, normals and indices, and the mode.
    geometry: HashMap<([Option<usize>; 3], u32), Option<Mesh>>,
    /// By accessor: many primitives may take their vertices from one.
    vectors: HashMap<usize, Rc<[[f32; 3]]>>,
    pub omissions: BTreeSet<Omission>,
}

impl<'a> Meshes<'a> {
    pub fn new(file: &'a Gltf) -> Self {
        let (parts, geometry, vectors, omissions) = Default::default();
        Self {
            document: &file.document,
            accessors: Accessors::new(file),
            parts,
            geometry,
            vectors,
            omissions,
        }
    }

    /// The mesh that the node at `place` refers to.
    pub fn parts(&mut self, index: usize, place: &str) -> Result<Parts, GltfError> {
        if let Some(parts) = self.parts.get(&index) {
            return Ok(parts.clone());
        }
        let mut parts = Vec::new();
        for (position, primitive) in
            item(&self.document.meshes, "meshes", index, place)?.primitives.iter().enumerate()
        {
            let place = &format!("meshes[{index}].primitives[{position}]");
            let material =
                primitive.material.map(|index| self.material(index.value(), place)).transpose()?;
            parts.extend(self.primitive(primitive, place)?.map(|mesh| (mesh, material)));
        }
        Ok(self.parts.entry(index).or_insert(parts.into()).clone())
    }

    /// The poses of the instances of the node at `place`, unless it gives none.
    pub fn instances(
        &mut self,
        attributes: &InstanceAttributes,
        place: &str,
    ) -> Result<Option<Vec<Transform>>, GltfError> {
        let translations =
            attributes.translation.map(|index| self.accessors.vectors(index, place)).transpose()?;
        let rotations =
            attributes.rotation.map(|index| self.accessors.vectors(index, place)).transpose()?;
        let scales =
            attributes.scale.map(|index| self.accessors.vectors(index, place)).transpose()?;
        let counts = [
            translations.as_ref().map(Vec::len),
            rotations.as_ref().map(Vec::len),
            scales.as_ref().map(Vec::len),
        ];
        let Some(count) = counts.into_iter().flatten().next() else { return Ok(None) };
        if counts.into_iter().flatten().any(|other| other != count) {
            return Err(invalid(place, "its instance attributes differ in count"));
        }
        let instance = |index: usize| Transform {
            translation: translations.as_ref().map_or(Vec3::ZERO, |all| all[index].into()),
            rotation: rotations.as_ref().map_or(Quat::IDENTITY, |all| Quat::from_array(all[index])),
            scale: scales.as_ref().map_or(Vec3::ONE, |all| all[index].into()),
        };
        match (0..count).find(|&index| !instance(index).is_finite()) {
            Some(index) => Err(invalid(place, format!("its instance {index} is not finite"))),
            None => Ok(Some((0..count).map(instance).collect())),
        }
    }

    fn material(&self, index: usize, place: &str) -> Result<Material, GltfError> {
        let material = item(&self.document.materials, "materials", index, place)?;
        let [red, green, blue, alpha] =
            material.pbr_metallic_roughness.base_color_factor.0.map(|part| part.clamp(0.0, 1.0));
        let alpha = if material.alpha_mode == Valid(AlphaMode::Blend) { alpha } else { 1.0 };
        Ok(Material::rgba(red, green, blue, alpha).with_double_sided(material.double_sided))
    }

    fn primitive(&mut self, primitive: &Primitive, place: &str) -> Result<Option<Mesh>, GltfError> {
        let attribute =
            |semantic| primitive.attributes.get(&Valid(semantic)).map(|index| index.value());
        self.omissions.extend(attribute(Semantic::Colors(0)).map(|_| Omission::VertexColors));
        self.omissions.extend(primitive.targets.as_ref().map(|_| Omission::MorphTargets));
        let mode = match primitive.mode {
            Valid(mode @ (Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)) => mode,
            Valid(_) => {
                self.omissions.insert(Omission::PointsAndLines);
                return Ok(None);
            }
            Checked::Invalid => return Err(invalid(place, "its mode is unknown")),
        };
        let accessors = [
            attribute(Semantic::Positions),
            attribute(Semantic::Normals),
            primitive.indices.map(|index| index.value()),
        ];
        let key = (accessors, mode.as_gl_enum());
        if !self.geometry.contains_key(&key) {
            let mesh = self.geometry(accessors, mode, place)?;
            self.geometry.insert(key, mesh);
        }
        Ok(self.geometry[&key].clone())
    }

    fn geometry(
        &mut self,
        [positions, normals, indices]: [Option<usize>; 3],
        mode: Mode,
        place: &str,
    ) -> Result<Option<Mesh>, GltfError> {
        let Some(positions) = positions.map(|index| self.vectors(index, place)).transpose()? else {
            return Ok(None);
        };
        let normals = normals.map(|index| self.vectors(index, place)).transpose()?;
        if let Some(normals) = normals.as_ref().filter(|normals| normals.len() != positions.len()) {
            return Err(invalid(
                place,
                format!("it has {} normals for {} positions", normals.len(), positions.len()),
            ));
        }
        let indices = match indices {
            Some(index) => self.accessors.indices(index, place)?,
            None => (0..positions.len() as u32).collect(),
        };
        if let Some(index) = indices.iter().find(|&&index| index as usize >= positions.len()) {
            return Err(invalid(
                place,
                format!("it names vertex {index}, but there are {}", positions.len()),
            ));
        }
        self.accessors.spend(indices.len() * if mode == Mode::Triangles { 1 } else { 3 }, place)?;
        let mut triangles = triangles(&indices, mode);
        if triangles.is_empty() {
            return Ok(None);
        }

        // Only the vertices that are used are kept.
        let mut used = indices;
        used.sort_unstable();
        used.dedup();
        self.accessors.spend(used.len() * 3, place)?;
        if used.len() < positions.len() {
            triangles
                .as_flattened_mut()
                .iter_mut()
                .for_each(|index| *index = used.partition_point(|other| other < index) as u32);
        }
        let kept = |all: &[[f32; 3]]| {
            used.iter().map(|&index| Vec3::from(all[index as usize])).collect::<Vec<_>>()
        };
        let mesh = match normals.map(|normals| kept(&normals)) {
            Some(normals) if normals.iter().all(|normal| normal.is_finite()) => {
                Mesh::new_smooth(kept(&positions), normals, triangles)
            }
            broken => {
                self.omissions.extend(broken.map(|_| Omission::BrokenNormals));
                Mesh::new(kept(&positions), triangles)
            }
        };
        mesh.map(Some).map_err(|_| invalid(place, "one of its positions is not finite"))
    }

    fn vectors(&mut self, index: usize, place: &str) -> Result<Rc<[[f32; 3]]>, GltfError> {
        if !self.vectors.contains_key(&index) {
            self.vectors.insert(index, self.accessors.vectors(index, place)?.into());
        }
        Ok(self.vectors[&index].clone())
    }
}

fn triangles(indices: &[u32], mode: Mode) -> Vec<[u32; 3]> {
    let windows = indices.array_windows();
    match mode {
        Mode::TriangleStrip => windows
            .enumerate()
            .map(|(n, &[a, b, c])| if n % 2 == 0 { [a, b, c] } else { [a, c, b] })
            .collect(),
        Mode::TriangleFan => windows.map(|&[_, b, c]| [b, c, indices[0]]).collect(),
        _ => indices.as_chunks().0.to_vec(),
    }
}
