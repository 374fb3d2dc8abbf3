//! What is worked out once for a mesh or strokes that can be deformed.

use std::sync::OnceLock;

use bevy_platform::collections::HashMap;
use glam::Vec3;

use super::Influences;
use crate::{Aabb, Attribute, VertexData};

/// The vertices of a mesh or of strokes, at rest.
#[derive(Clone, Copy)]
pub(crate) struct Geometry<'a> {
    pub positions: &'a [Vec3],
    pub data: &'a VertexData,
    pub bounds: Aabb,
    pub rigging: &'a OnceLock<Rigging>,
}

/// Its boxes bound the vertices in any pose, with no look at them.
pub(crate) struct Rigging {
    pub influences: Option<Influences>,
    /// Each joint that is followed, with a box around its vertices at rest.
    pub(super) joint_boxes: Vec<(u32, Aabb)>,
    /// For each morph target, a box around its offsets.
    pub(super) target_boxes: Vec<Aabb>,
}

impl<'a> Geometry<'a> {
    /// Whether a skin or morph weights could move it.
    #[inline]
    pub fn is_pliable(&self) -> bool {
        !self.data.morph_targets.is_empty() || self.data.attributes.contains_key("JOINTS_0")
    }

    pub fn rigging(&self) -> &'a Rigging {
        self.rigging.get_or_init(|| {
            let influences = Influences::of(self.data);
            let mut joint_boxes = HashMap::new();
            if let Some(influences) = &influences {
                for (vertex, &point) in self.positions.iter().enumerate() {
                    for (joint, _) in influences.of_vertex(vertex) {
                        let bounds = joint_boxes.entry(joint).or_insert(Aabb::EMPTY);
                        *bounds = bounds.union(Aabb { min: point, max: point });
                    }
                }
            }
            let mut joint_boxes = Vec::from_iter(joint_boxes);
            joint_boxes.sort_unstable_by_key(|it| it.0);
            let targets = self.data.morph_targets.iter();
            let target_boxes = targets.map(|target| offsets_box(target.get("POSITION"))).collect();
            Rigging { influences, joint_boxes, target_boxes }
        })
    }
}

/// It is not finite if an offset is not.
fn offsets_box(offsets: Option<&Attribute>) -> Aabb {
    let offsets = offsets.into_iter().flat_map(Attribute::iter).map(Vec3::from_array);
    Aabb::around(offsets.map(|it| if it.is_finite() { it } else { Vec3::INFINITY }))
        .unwrap_or(Aabb { min: Vec3::ZERO, max: Vec3::ZERO })
}
