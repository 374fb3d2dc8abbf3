//! Triangles that any number of nodes can share.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use glam::Vec3;

use crate::Aabb;
use crate::cast::MeshTree;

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
struct Arrays<Vectors = Vec<Vec3>, Triangles = Vec<[u32; 3]>> {
    positions: Vectors,
    normals: Option<Vectors>,
    triangles: Triangles,
}

struct Data {
    id: u64,
    arrays: Arrays<Vec<Vec3>, Arc<[[u32; 3]]>>,
    bounds: Aabb,
    tree: MeshTree,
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
    /// The moved vertices are not as many as the mesh has.
    #[error("there are {positions} positions for a mesh of {vertices} vertices")]
    VertexCount {
        /// How many positions were given.
        positions: usize,
        /// How many the mesh has.
        vertices: usize,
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

    /// A mesh with the same triangles on other vertices. Without `normals` its faces are flat.
    ///
    /// The two share their triangles and the layout of the tree that picks use, so this suits a mesh
    /// that bends in each frame. If triangles lose their neighbours, a new mesh is faster to pick.
    pub fn with_vertices(
        &self,
        positions: Vec<Vec3>,
        normals: Option<Vec<Vec3>>,
    ) -> Result<Self, MeshError> {
        let vertices = self.positions().len();
        if positions.len() != vertices {
            return Err(MeshError::VertexCount { positions: positions.len(), vertices });
        }
        let triangles = self.0.arrays.triangles.clone();
        Self::checked(Arrays { positions, normals, triangles }, self.0.tree.moved())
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

    #[inline]
    pub(crate) fn corners(&self, triangle: u32) -> [Vec3; 3] {
        self.triangles()[triangle as usize].map(|vertex| self.positions()[vertex as usize])
    }

    pub(crate) fn tree(&self) -> &MeshTree {
        &self.0.tree
    }

    fn checked(
        arrays: Arrays<Vec<Vec3>, Arc<[[u32; 3]]>>,
        tree: MeshTree,
    ) -> Result<Self, MeshError> {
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
        Ok(Self(Arc::new(Data { id, arrays, bounds, tree })))
    }
}

impl TryFrom<Arrays> for Mesh {
    type Error = MeshError;

    fn try_from(Arrays { positions, normals, triangles }: Arrays) -> Result<Self, MeshError> {
        Self::checked(
            Arrays { positions, normals, triangles: triangles.into() },
            MeshTree::default(),
        )
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Mesh {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (positions, normals) = (self.positions(), self.normals());
        Arrays { positions, normals, triangles: self.triangles() }.serialize(serializer)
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
