//! Triangles that any number of nodes can share.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use glam::Vec3;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};

use crate::Aabb;

/// Triangles, counter-clockwise as seen from the front. A clone shares the data, which never
/// changes; two meshes are equal if one is a clone of the other.
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize), serde(try_from = "Arrays"))]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery",
    reflect(opaque, Clone, Debug, PartialEq)
)]
#[cfg_attr(all(feature = "bevy_reflect", feature = "serde"), reflect(Serialize, Deserialize))]
pub struct Mesh(Arc<Data>);

#[cfg(all(feature = "bevy_reflect", feature = "serde"))]
use bevy_reflect::{ReflectDeserialize, ReflectSerialize};

#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Arrays {
    positions: Vec<Vec3>,
    normals: Option<Vec<Vec3>>,
    triangles: Vec<[u32; 3]>,
}

struct Data {
    id: u64,
    arrays: Arrays,
    bounds: Aabb,
    /// Built at the first pick.
    tree: OnceLock<Bvh>,
}

/// Why some arrays are no [`Mesh`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MeshError {
    /// There are no triangles.
    #[error("a mesh needs at least one triangle")]
    Empty,
    /// A triangle names a vertex that is not there.
    #[error("triangle {triangle} names vertex {vertex}, but there are {vertices}")]
    BadIndex {
        /// The triangle's position in the list.
        triangle: usize,
        /// The index that it holds.
        vertex: u32,
        /// How many positions there are.
        vertices: usize,
    },
    /// This vertex has a NaN or an infinity.
    #[error("vertex {0} is not finite")]
    NotFinite(usize),
    /// The normals are not as many as the positions.
    #[error("there are {normals} normals for {positions} positions")]
    NormalCount {
        /// How many normals there are.
        normals: usize,
        /// How many positions there are.
        positions: usize,
    },
}

impl Mesh {
    /// A mesh with flat faces. Each triangle is three indices into `positions`.
    pub fn new(positions: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Result<Self, MeshError> {
        Arrays { positions, normals: None, triangles }.try_into()
    }

    /// A mesh with a normal for each position, for smooth shading.
    pub fn new_smooth(
        positions: Vec<Vec3>,
        normals: Vec<Vec3>,
        triangles: Vec<[u32; 3]>,
    ) -> Result<Self, MeshError> {
        Arrays { positions, normals: Some(normals), triangles }.try_into()
    }

    /// A number that this mesh and its clones alone have while the program runs. Key a renderer's
    /// buffers by it.
    pub fn id(&self) -> u64 {
        self.0.id
    }

    /// The vertices.
    pub fn positions(&self) -> &[Vec3] {
        &self.0.arrays.positions
    }

    /// A normal for each vertex, unless the faces are flat.
    pub fn normals(&self) -> Option<&[Vec3]> {
        self.0.arrays.normals.as_deref()
    }

    /// Three indices for each triangle.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.0.arrays.triangles
    }

    /// The least box around the triangles.
    pub fn bounds(&self) -> Aabb {
        self.0.bounds
    }

    pub(crate) fn corners(&self, triangle: u32) -> [Vec3; 3] {
        self.triangles()[triangle as usize].map(|vertex| self.positions()[vertex as usize])
    }

    pub(crate) fn tree(&self) -> &Bvh {
        self.0.tree.get_or_init(|| {
            // The builder weighs boxes by volume, so none may be flat.
            let margin = Vec3::splat(self.bounds().size().max_element() * 1e-5);
            let leaves = (0..self.triangles().len()).map(|triangle| {
                let [a, b, c] = self.corners(triangle as u32);
                (
                    triangle,
                    Aabb { min: a.min(b).min(c) - margin, max: a.max(b).max(c) + margin }
                        .to_parry(),
                )
            });
            Bvh::from_iter(BvhBuildStrategy::Binned, leaves)
        })
    }
}

impl TryFrom<Arrays> for Mesh {
    type Error = MeshError;

    fn try_from(arrays: Arrays) -> Result<Self, MeshError> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let Arrays { positions, normals, triangles } = &arrays;
        let vertices = positions.len();
        if let Some(normals) = normals.as_ref().filter(|normals| normals.len() != vertices) {
            return Err(MeshError::NormalCount { normals: normals.len(), positions: vertices });
        }
        let not_finite =
            |vectors: &Vec<Vec3>| vectors.iter().position(|vector| !vector.is_finite());
        if let Some(vertex) = not_finite(positions).or_else(|| not_finite(normals.as_ref()?)) {
            return Err(MeshError::NotFinite(vertex));
        }
        let indices = triangles.as_flattened();
        if let Some(at) = indices.iter().position(|&vertex| vertex as usize >= vertices) {
            return Err(MeshError::BadIndex { triangle: at / 3, vertex: indices[at], vertices });
        }
        let bounds = Aabb::around(indices.iter().map(|&vertex| positions[vertex as usize]));
        let (id, bounds) = (NEXT_ID.fetch_add(1, Relaxed), bounds.ok_or(MeshError::Empty)?);
        Ok(Self(Arc::new(Data { id, arrays, bounds, tree: OnceLock::new() })))
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Mesh {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.arrays.serialize(serializer)
    }
}

impl PartialEq for Mesh {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl std::fmt::Debug for Mesh {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Mesh {} of {} triangles", self.id(), self.triangles().len())
    }
}
