//! Triangles that any number of nodes can share.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use glam::Vec3;

use super::VertexData;
use crate::cast::MeshTree;
use crate::deform::{Geometry, Influences, Rigging};
use crate::{Aabb, SceneError};

/// Triangles, counter-clockwise as seen from the front. A clone shares the data, which never
/// changes; two meshes are equal if one is a clone of the other.
#[derive(Clone)]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery",
    reflect(opaque, Clone, Debug, PartialEq)
)]
#[cfg_attr(feature = "bevy_reflect", reflect(Serialize, Deserialize))]
pub struct Mesh(Arc<Data>);

#[cfg(feature = "bevy_reflect")]
use bevy_reflect::{ReflectDeserialize, ReflectSerialize};

#[derive(Clone)]
struct Arrays {
    positions: Vec<Vec3>,
    normals: Option<Vec<Vec3>>,
    /// In a `Vec`, as a large mesh must not be copied on its way in.
    triangles: Arc<Vec<[u32; 3]>>,
    vertex_data: VertexData,
}

struct Data {
    id: u64,
    arrays: Arrays,
    bounds: Aabb,
    tree: MeshTree,
    rigging: OnceLock<Rigging>,
}

impl Mesh {
    /// A mesh with flat faces. Each triangle is three indices into `positions`.
    pub fn new(positions: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Result<Self, SceneError> {
        Self::of_arrays(positions, None, triangles)
    }

    /// A mesh with a normal for each position, for smooth shading.
    pub fn new_smooth(
        positions: Vec<Vec3>,
        normals: Vec<Vec3>,
        triangles: Vec<[u32; 3]>,
    ) -> Result<Self, SceneError> {
        Self::of_arrays(positions, Some(normals), triangles)
    }

    /// A mesh like this one, with these attributes and morph targets in the place of its own.
    ///
    /// ```
    /// # use bevy_orrery_scene::{Attribute, Mesh, VertexData};
    /// # use glam::Vec3;
    /// let uvs = Attribute::new(&[[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]]);
    /// let sail = Mesh::new(Vec3::AXES.into(), vec![[0, 1, 2]])?
    ///     .with_vertex_data(VertexData::default().with("TEXCOORD_0", uvs))?;
    /// assert_eq!(sail.vertex_data().attributes["TEXCOORD_0"].get(1), [1.0, 0.0]);
    /// # Ok::<(), bevy_orrery_scene::SceneError>(())
    /// ```
    pub fn with_vertex_data(self, vertex_data: VertexData) -> Result<Self, SceneError> {
        vertex_data.check(self.positions().len())?;
        let (bounds, tree) = (self.bounds(), self.tree().moved());
        let arrays = Arc::try_unwrap(self.0).map_or_else(|it| it.arrays.clone(), |it| it.arrays);
        Ok(Self::numbered(Arrays { vertex_data, ..arrays }, bounds, tree))
    }

    /// A mesh with the same triangles and vertex data, at other positions. Without `normals` its
    /// faces are flat.
    ///
    /// The two share their triangles and the layout of the tree that picks use, so this suits a mesh
    /// that bends in each frame. If triangles lose their neighbours, a new mesh is faster to pick.
    pub fn with_vertices(
        &self,
        positions: Vec<Vec3>,
        normals: Option<Vec<Vec3>>,
    ) -> Result<Self, SceneError> {
        SceneError::unless_count("positions", positions.len(), self.positions().len())?;
        let (triangles, vertex_data) =
            (self.0.arrays.triangles.clone(), self.vertex_data().clone());
        Self::checked(Arrays { positions, normals, triangles, vertex_data }, self.0.tree.moved())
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

    /// The other attributes of the vertices, and the morph targets.
    pub fn vertex_data(&self) -> &VertexData {
        &self.0.arrays.vertex_data
    }

    /// The joints that each vertex follows, if it has `JOINTS_0` and `WEIGHTS_0`.
    pub fn influences(&self) -> Option<&Influences> {
        self.geometry().rigging().influences.as_ref()
    }

    /// The least box around the triangles.
    pub fn bounds(&self) -> Aabb {
        self.0.bounds
    }

    #[inline]
    pub(crate) fn corners(&self, triangle: u32) -> [Vec3; 3] {
        self.triangles()[triangle as usize].map(|vertex| self.positions()[vertex as usize])
    }

    #[inline]
    pub(crate) fn geometry(&self) -> Geometry<'_> {
        let Data { arrays, bounds, rigging, .. } = &*self.0;
        Geometry {
            positions: &arrays.positions,
            data: &arrays.vertex_data,
            bounds: *bounds,
            rigging,
        }
    }

    pub(crate) fn tree(&self) -> &MeshTree {
        &self.0.tree
    }

    pub(super) fn of_arrays(
        positions: Vec<Vec3>,
        normals: Option<Vec<Vec3>>,
        triangles: Vec<[u32; 3]>,
    ) -> Result<Self, SceneError> {
        let (triangles, vertex_data) = (Arc::new(triangles), VertexData::default());
        Self::checked(Arrays { positions, normals, triangles, vertex_data }, MeshTree::default())
    }

    fn checked(arrays: Arrays, tree: MeshTree) -> Result<Self, SceneError> {
        let Arrays { positions, normals, triangles, .. } = &arrays;
        let vertices = positions.len();
        SceneError::unless_count("normals", normals.as_ref().map_or(vertices, Vec::len), vertices)?;
        let not_finite =
            |vectors: &Vec<Vec3>| vectors.iter().position(|vector| !vector.is_finite());
        if let Some(vertex) = not_finite(positions).or_else(|| not_finite(normals.as_ref()?)) {
            return Err(SceneError::BadVertex(vertex));
        }
        let indices = triangles.as_flattened();
        if let Some(at) = indices.iter().position(|&vertex| vertex as usize >= vertices) {
            return Err(SceneError::BadIndex { triangle: at / 3, vertex: indices[at], vertices });
        }
        let bounds = Aabb::around(indices.iter().map(|&vertex| positions[vertex as usize]));
        Ok(Self::numbered(arrays, bounds.ok_or(SceneError::EmptyMesh)?, tree))
    }

    fn numbered(arrays: Arrays, bounds: Aabb, tree: MeshTree) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let (id, rigging) = (NEXT_ID.fetch_add(1, Relaxed), OnceLock::new());
        Self(Arc::new(Data { id, arrays, bounds, tree, rigging }))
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
