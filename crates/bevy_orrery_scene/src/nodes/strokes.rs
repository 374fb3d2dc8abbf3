//! Points and lines.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use bevy_ecs::prelude::*;
use bevy_orrery_transform::Transform;
#[cfg(feature = "bevy_reflect")]
use bevy_reflect::{ReflectDeserialize, ReflectSerialize};
use glam::Vec3;

use super::{VertexData, Visibility};
use crate::deform::{Geometry, Influences, Rigging};
use crate::{Aabb, SceneError};

/// A node's points or lines. They are drawn with the node's material, and count in its bounds.
/// Queries in pixels find them; rays and volumes do not.
///
/// A clone shares the data, which never changes; two are equal if one is a clone of the other.
#[derive(Component, Clone)]
#[require(Transform, Visibility)]
#[component(summary_tick, on_remove = crate::upkeep::note_removal)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize), serde(try_from = "Arrays"))]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery",
    reflect(opaque, Component, Clone, Debug, PartialEq)
)]
#[cfg_attr(feature = "bevy_reflect", reflect(Serialize, Deserialize))]
pub struct Strokes(Arc<Data>);

/// What the indices of [`Strokes`] stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum StrokeKind {
    /// Each is a point.
    Points,
    /// Each pair is a line.
    Lines,
}

#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Arrays {
    kind: StrokeKind,
    positions: Vec<Vec3>,
    indices: Vec<u32>,
    vertex_data: VertexData,
}

struct Data {
    id: u64,
    arrays: Arrays,
    bounds: Aabb,
    rigging: OnceLock<Rigging>,
}

impl Strokes {
    /// Points or lines at the `positions` that `indices` name.
    pub fn new(
        kind: StrokeKind,
        positions: Vec<Vec3>,
        indices: Vec<u32>,
        vertex_data: VertexData,
    ) -> Result<Self, SceneError> {
        Arrays { kind, positions, indices, vertex_data }.try_into()
    }

    /// A number that these strokes and their clones alone have while the program runs.
    pub fn id(&self) -> u64 {
        self.0.id
    }

    /// Whether they are points or lines.
    pub fn kind(&self) -> StrokeKind {
        self.0.arrays.kind
    }

    /// The vertices.
    pub fn positions(&self) -> &[Vec3] {
        &self.0.arrays.positions
    }

    /// One for each point, or two for each line.
    pub fn indices(&self) -> &[u32] {
        &self.0.arrays.indices
    }

    /// The other attributes, `NORMAL` among them, and the morph targets.
    pub fn vertex_data(&self) -> &VertexData {
        &self.0.arrays.vertex_data
    }

    /// The joints that each vertex follows, if they have `JOINTS_0` and `WEIGHTS_0`.
    pub fn influences(&self) -> Option<&Influences> {
        self.geometry().rigging().influences.as_ref()
    }

    /// The least box around the points or lines.
    pub fn bounds(&self) -> Aabb {
        self.0.bounds
    }

    pub(crate) fn geometry(&self) -> Geometry<'_> {
        let Data { arrays, bounds, rigging, .. } = &*self.0;
        Geometry {
            positions: &arrays.positions,
            data: &arrays.vertex_data,
            bounds: *bounds,
            rigging,
        }
    }
}

impl TryFrom<Arrays> for Strokes {
    type Error = SceneError;

    fn try_from(arrays: Arrays) -> Result<Self, SceneError> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let Arrays { kind, positions, indices, vertex_data } = &arrays;
        if let Some(vertex) = positions.iter().position(|position| !position.is_finite()) {
            return Err(SceneError::BadVertex(vertex));
        }
        vertex_data.check(positions.len())?;
        if *kind == StrokeKind::Lines && indices.len() % 2 == 1 {
            return Err(SceneError::BadStrokes("a line lacks its second end"));
        }
        if indices.iter().any(|&vertex| vertex as usize >= positions.len()) {
            return Err(SceneError::BadStrokes("an index names no vertex"));
        }
        let bounds = Aabb::around(indices.iter().map(|&vertex| positions[vertex as usize]))
            .ok_or(SceneError::BadStrokes("there is no index"))?;
        let (id, rigging) = (NEXT_ID.fetch_add(1, Relaxed), OnceLock::new());
        Ok(Self(Arc::new(Data { id, arrays, bounds, rigging })))
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Strokes {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.arrays.serialize(serializer)
    }
}

impl PartialEq for Strokes {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl std::fmt::Debug for Strokes {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Strokes {}: {:?} of {} indices", self.id(), self.kind(), self.indices().len())
    }
}
