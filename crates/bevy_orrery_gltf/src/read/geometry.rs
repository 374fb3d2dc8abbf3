//! Turns one primitive into a mesh, or into points or lines.

use std::collections::BTreeMap;

use bevy_orrery_scene::deform::Influences;
use bevy_orrery_scene::{Attribute, Mesh, StrokeKind, Strokes, VertexData};
use glam::Vec3;

use super::Omission;
use super::accessors::{Accessors, integer};
use super::catalog::index;
use crate::GltfError;
use crate::error::invalid;
use crate::schema::{Attributes, Primitive, mode};

#[derive(Clone, PartialEq)]
pub enum Geometry {
    Mesh(Mesh),
    Strokes(Strokes),
}

impl Geometry {
    pub fn vertex_data(&self) -> &VertexData {
        match self {
            Self::Mesh(mesh) => mesh.vertex_data(),
            Self::Strokes(strokes) => strokes.vertex_data(),
        }
    }

    pub fn influences(&self) -> Option<&Influences> {
        match self {
            Self::Mesh(mesh) => mesh.influences(),
            Self::Strokes(strokes) => strokes.influences(),
        }
    }
}

/// A primitive's data, as far as it has been found.
#[derive(Default)]
pub struct Arrays {
    pub attributes: BTreeMap<String, Result<Attribute, GltfError>>,
    pub indices: Option<Attribute>,
    pub mode: Option<u32>,
}

/// The vertices of each triangle, or of each line or point.
enum Corners {
    Triangles(Vec<[u32; 3]>),
    Strokes(StrokeKind, Vec<u32>),
}

impl Accessors<'_> {
    /// `None` if the primitive draws nothing. Only the vertices that it uses are kept.
    pub fn geometry(
        &mut self,
        primitive: &Primitive,
        place: &str,
    ) -> Result<Option<Geometry>, GltfError> {
        let Some(positions) = primitive.attributes.get("POSITION") else { return Ok(None) };
        let mut arrays = self.decompress(primitive, place)?;
        let positions = match arrays.attributes.remove("POSITION") {
            Some(Ok(found)) if found.format().width != 3 => {
                return Err(invalid(place, "its positions must have 3 components"));
            }
            Some(found) => found?,
            None => self.vectors(index(positions, place)?, Some(3), place)?,
        };
        let indices = match (arrays.indices, primitive.indices) {
            (None, Some(indices)) => Some(self.indices(indices, place)?),
            (decompressed, _) => decompressed,
        };
        let vertices = positions.len();
        let mut corners = match &indices {
            Some(indices) => {
                connect(indices.len(), arrays.mode.or(primitive.mode), |n| integer(indices, n))
            }
            None => connect(vertices, primitive.mode, |n| n as u32),
        }
        .ok_or_else(|| invalid(place, "its mode is unknown"))?;
        let flat = match &mut corners {
            Corners::Triangles(triangles) => triangles.as_flattened_mut(),
            Corners::Strokes(_, indices) => indices,
        };
        match flat.iter().max() {
            None => return Ok(None),
            Some(&last) if last as usize >= vertices => {
                return Err(invalid(
                    place,
                    format!("it names vertex {last}, but there are {vertices}"),
                ));
            }
            Some(_) => {}
        }

        let kept = Kept { vertices, used: drop_unused(flat, vertices) };
        let positions = self.keep(positions, &kept, place)?;
        self.budget.spend_numbers(positions.len() as u64 * 3, place)?;
        let positions = positions.iter().map(Vec3::from_array).collect();
        let mut data = VertexData::default();
        let named = format!("{place}.attributes");
        data.attributes =
            self.optional(&primitive.attributes, arrays.attributes, &kept, &named, true)?;
        for (number, target) in primitive.targets.iter().enumerate() {
            let place = &format!("{place}.targets[{number}]");
            data.morph_targets.push(self.optional(target, BTreeMap::new(), &kept, place, false)?);
        }
        let geometry = match corners {
            Corners::Strokes(kind, indices) => {
                Strokes::new(kind, positions, indices, data).map(Geometry::Strokes)
            }
            Corners::Triangles(triangles) => match self.normals(data.attributes.remove("NORMAL")) {
                Some(normals) => Mesh::new_smooth(positions, normals, triangles),
                None => Mesh::new(positions, triangles),
            }
            .and_then(|mesh| mesh.with_vertex_data(data))
            .map(Geometry::Mesh),
        };
        geometry.map(Some).map_err(|_| invalid(place, "one of its positions is not finite"))
    }

    /// What Draco holds of the primitive. If it cannot be had, any plain data stands in.
    fn decompress(&mut self, primitive: &Primitive, place: &str) -> Result<Arrays, GltfError> {
        let Some(_draco) = &primitive.extensions.draco else { return Ok(Arrays::default()) };
        let positions = index(&primitive.attributes["POSITION"], place)?;
        let has_fallback = self.catalog.accessor(positions, place)?.0.buffer_view.is_some();
        #[cfg(feature = "draco")]
        let arrays = self.draco(primitive, _draco, place);
        #[cfg(not(feature = "draco"))]
        let arrays = Err(GltfError::Unsupported(crate::schema::DRACO.into()));
        if has_fallback {
            Ok(self.notes.optional(format_args!("{place}.extensions"), arrays)?.unwrap_or_default())
        } else {
            arrays
        }
    }

    /// The attributes that are sound, among those that the primitive can do without.
    fn optional(
        &mut self,
        named: &Attributes,
        mut decompressed: BTreeMap<String, Result<Attribute, GltfError>>,
        kept: &Kept,
        place: &str,
        is_base: bool,
    ) -> Result<BTreeMap<String, Attribute>, GltfError> {
        let mut attributes = BTreeMap::new();
        for (name, accessor) in named.iter().filter(|(name, _)| !is_base || *name != "POSITION") {
            let place = &format!("{place}.{}", name.escape_debug());
            let width = matches!(name.as_str(), "POSITION" | "NORMAL").then_some(3);
            let found = decompressed.remove(name).unwrap_or_else(|| {
                let accessor = index(accessor, place)?;
                // Before a sparse one is filled in.
                kept.check(self.catalog.accessor(accessor, place)?.0.count, place)?;
                self.vectors(accessor, width, place)
            });
            let found = found.and_then(|attribute| self.keep(attribute, kept, place));
            attributes.extend(self.notes.optional(place, found)?.map(|it| (name.clone(), it)));
        }
        Ok(attributes)
    }

    fn keep(
        &mut self,
        attribute: Attribute,
        kept: &Kept,
        place: &str,
    ) -> Result<Attribute, GltfError> {
        kept.check(attribute.len() as u64, place)?;
        let Some(used) = &kept.used else { return Ok(attribute) };
        self.budget
            .spend_numbers(used.len() as u64 * u64::from(attribute.format().width), place)?;
        Ok(attribute.gather(used.iter().map(|&vertex| vertex as usize)))
    }

    fn normals(&mut self, normals: Option<Attribute>) -> Option<Vec<Vec3>> {
        let normals: Vec<_> = normals?.iter().map(Vec3::from_array).collect();
        let are_finite = normals.iter().all(|normal| normal.is_finite());
        self.notes.0.extend((!are_finite).then_some(Omission::BrokenNormals));
        are_finite.then_some(normals)
    }
}

/// Which of a primitive's vertices its geometry keeps.
struct Kept {
    /// How many the file has.
    vertices: usize,
    /// `None` is all of them.
    used: Option<Vec<u32>>,
}

impl Kept {
    fn check(&self, elements: u64, place: &str) -> Result<(), GltfError> {
        if elements == self.vertices as u64 {
            return Ok(());
        }
        Err(invalid(place, format!("it has {elements} elements for {} positions", self.vertices)))
    }
}

/// What `len` indices make in a mode, if that is known.
fn connect(len: usize, mode: Option<u32>, index: impl Fn(usize) -> u32) -> Option<Corners> {
    let triangles = |count: usize, corners: &dyn Fn(usize) -> [usize; 3]| {
        Corners::Triangles((0..count).map(|n| corners(n).map(&index)).collect())
    };
    let lines = |count: usize, step: usize| {
        let ends = |n: usize| [index(n * step), index((n * step + 1) % len)];
        Corners::Strokes(StrokeKind::Lines, (0..count).flat_map(ends).collect())
    };
    Some(match mode.unwrap_or(mode::TRIANGLES) {
        mode::POINTS => Corners::Strokes(StrokeKind::Points, (0..len).map(&index).collect()),
        mode::LINES => lines(len / 2, 2),
        mode::LINE_LOOP if len > 1 => lines(len, 1),
        mode::LINE_LOOP | mode::LINE_STRIP => lines(len.saturating_sub(1), 1),
        mode::TRIANGLES => triangles(len / 3, &|n| [3 * n, 3 * n + 1, 3 * n + 2]),
        mode::TRIANGLE_STRIP => {
            triangles(len.saturating_sub(2), &|n| [n, n + 1 + n % 2, n + 2 - n % 2])
        }
        mode::TRIANGLE_FAN => triangles(len.saturating_sub(2), &|n| [n + 1, n + 2, 0]),
        _ => return None,
    })
}

/// If `corners` leave some vertices unused, numbers the others anew and returns their old numbers.
fn drop_unused(corners: &mut [u32], vertices: usize) -> Option<Vec<u32>> {
    // Many small primitives may draw on one long list of vertices, which none may cost.
    let used: Vec<u32> = if vertices <= corners.len() {
        let mut is_used = vec![false; vertices];
        corners.iter().for_each(|&vertex| is_used[vertex as usize] = true);
        if !is_used.contains(&false) {
            return None;
        }
        (0..vertices as u32).filter(|&vertex| is_used[vertex as usize]).collect()
    } else {
        let mut used = corners.to_vec();
        used.sort_unstable();
        used.dedup();
        used
    };
    corners.iter_mut().for_each(|it| *it = used.partition_point(|other| other < it) as u32);
    Some(used)
}
