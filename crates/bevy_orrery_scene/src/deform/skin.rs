//! The components that bind a mesh to joints.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_orrery_transform::internals::tree::clone_and_map_late;
#[cfg(feature = "bevy_reflect")]
use bevy_reflect::{ReflectDeserialize, ReflectSerialize};
use glam::Affine3A;

use super::Influences;
use crate::{SceneError, VertexData};

/// Makes the vertices of this node's mesh or strokes follow joints.
///
/// As in glTF, the joints alone place them: the node's own pose has no say. A joint that is
/// despawned, or has no `Transform`, leaves its vertices with the node, as if there were no skin.
#[derive(Component, Clone, Debug, PartialEq)]
#[component(summary_tick, clone_behavior = Custom(clone_and_map_late::<Self>))]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Unchecked")
)]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery::scene",
    reflect(opaque, Component, Clone, Debug, PartialEq)
)]
#[cfg_attr(feature = "bevy_reflect", reflect(Serialize, Deserialize))]
pub struct Skin {
    #[entities]
    joints: Vec<Entity>,
    inverse_binds: Arc<[Affine3A]>,
}

impl Skin {
    /// A skin with a matrix for each joint, which takes the mesh at rest to that joint's space.
    pub fn new(
        joints: Vec<Entity>,
        inverse_binds: impl Into<Arc<[Affine3A]>>,
    ) -> Result<Self, SceneError> {
        let inverse_binds = inverse_binds.into();
        SceneError::unless_count("inverse bind matrices", inverse_binds.len(), joints.len())?;
        match inverse_binds.iter().position(|matrix| !matrix.is_finite()) {
            Some(joint) => Err(SceneError::BadInverseBind(joint)),
            None => Ok(Self { joints, inverse_binds }),
        }
    }

    /// The nodes that the vertices' joint indices stand for.
    pub fn joints(&self) -> &[Entity] {
        &self.joints
    }

    /// For each joint, what takes the mesh at rest to its space. Clones of the skin share them.
    pub fn inverse_binds(&self) -> &Arc<[Affine3A]> {
        &self.inverse_binds
    }

    /// Fails if a vertex follows a joint that this skin lacks. Such a mesh is shown unskinned.
    pub fn check(&self, vertices: &VertexData) -> Result<(), SceneError> {
        Influences::of(vertices).map_or(Ok(()), |influences| influences.check(self.joints.len()))
    }
}

#[cfg(feature = "serde")]
#[derive(serde::Deserialize)]
#[serde(rename = "Skin")]
struct Unchecked {
    joints: Vec<Entity>,
    inverse_binds: Vec<Affine3A>,
}

#[cfg(feature = "serde")]
impl TryFrom<Unchecked> for Skin {
    type Error = SceneError;

    fn try_from(skin: Unchecked) -> Result<Self, SceneError> {
        Self::new(skin.joints, skin.inverse_binds)
    }
}

/// Names the node whose [`Skin`] and [`MorphWeights`](super::MorphWeights) this one uses, where it
/// has none of its own. The parts of a mesh with several materials share them so.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[component(summary_tick, clone_behavior = Custom(clone_and_map_late::<Self>))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "bevy_reflect",
    derive(bevy_reflect::Reflect),
    type_path = "bevy_orrery::scene",
    reflect(Component, Clone, Debug, PartialEq)
)]
pub struct DeformedBy(#[entities] pub Entity);
