//! What vertices have besides their positions.

use std::collections::BTreeMap;

use super::{Attribute, MeshError};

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

    /// Whether there is no attribute and no morph target.
    pub fn is_empty(&self) -> bool {
        self.attributes.is_empty() && self.morph_targets.is_empty()
    }

    pub(super) fn check(&self, positions: usize) -> Result<(), MeshError> {
        let sets = std::iter::once(&self.attributes).chain(&self.morph_targets);
        match sets.flat_map(BTreeMap::values).find(|attribute| attribute.len() != positions) {
            Some(other) => Err(MeshError::AttributeCount { elements: other.len(), positions }),
            None => Ok(()),
        }
    }
}
