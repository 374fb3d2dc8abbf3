//! What vertices have besides their positions.

use std::collections::BTreeMap;

use glam::Vec3;

use super::Attribute;
use crate::SceneError;

/// The attributes and morph targets of a [`Mesh`](super::Mesh) or of [`Strokes`](super::Strokes).
///
/// The names are glTF's: `TEXCOORD_0`, `COLOR_0`, `TANGENT`, `JOINTS_0`, `WEIGHTS_0` and further
/// sets of these. One of your own starts with an underscore.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct VertexData {
    /// All but the positions and a mesh's normals, by name.
    pub attributes: BTreeMap<String, Attribute>,
    /// For each morph target, what it adds at full weight to `POSITION`, `NORMAL` or an attribute.
    pub morph_targets: Vec<BTreeMap<String, Attribute>>,
}

impl VertexData {
    /// This data with one more attribute.
    #[must_use]
    pub fn with(mut self, name: impl Into<String>, attribute: Attribute) -> Self {
        self.attributes.insert(name.into(), attribute);
        self
    }

    /// This data with pairs of a joint's index and its weight for each vertex, as many as that
    /// needs. They replace all `JOINTS_n` and `WEIGHTS_n`.
    #[must_use]
    pub fn with_influences(mut self, vertices: &[impl AsRef<[(u32, f32)]>]) -> Self {
        let is_set = |name: &str| name.starts_with("JOINTS_") || name.starts_with("WEIGHTS_");
        self.attributes.retain(|name, _| !is_set(name));
        let most = vertices.iter().map(|pairs| pairs.as_ref().len()).fold(1, usize::max);
        for set in 0..most.div_ceil(4) {
            let column = |part: fn((u32, f32)) -> f32| {
                let element = |pairs: &[(u32, f32)]| {
                    [0, 1, 2, 3].map(|at| pairs.get(set * 4 + at).copied().map_or(0.0, part))
                };
                Attribute::new(&Vec::from_iter(vertices.iter().map(|it| element(it.as_ref()))))
            };
            self = self
                .with(format!("JOINTS_{set}"), column(|(joint, _)| joint as f32))
                .with(format!("WEIGHTS_{set}"), column(|(_, weight)| weight));
        }
        self
    }

    /// This data with one more morph target, which at full weight moves each vertex by its offset.
    #[must_use]
    pub fn with_morph_target(mut self, offsets: &[Vec3]) -> Self {
        let offsets = Attribute::new(&Vec::from_iter(offsets.iter().map(Vec3::to_array)));
        self.morph_targets.push([("POSITION".into(), offsets)].into());
        self
    }

    /// Whether there is no attribute and no morph target.
    pub fn is_empty(&self) -> bool {
        self.attributes.is_empty() && self.morph_targets.is_empty()
    }

    pub(super) fn check(&self, positions: usize) -> Result<(), SceneError> {
        let sets = std::iter::once(&self.attributes).chain(&self.morph_targets);
        sets.flat_map(BTreeMap::values).try_for_each(|it| {
            SceneError::unless_count("elements of an attribute", it.len(), positions)
        })
    }
}
