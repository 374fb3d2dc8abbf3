//! What an import leaves out, and what it cannot do without.

use std::fmt;

use crate::GltfError;
use crate::schema::{Document, LIGHTS, VISIBILITY};

const SUPPORTED: [&str; 4] =
    [LIGHTS, VISIBILITY, "EXT_mesh_gpu_instancing", "KHR_mesh_quantization"];

/// Something that a file holds and an import leaves out.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Omission {
    /// This many textures.
    Textures(usize),
    /// This many animations. Nodes have the pose that they have without them.
    Animations(usize),
    /// This many skins. A skinned mesh is placed by its own node.
    Skins(usize),
    /// This many scenes beside the one that was spawned.
    OtherScenes(usize),
    /// Morph targets.
    MorphTargets,
    /// Colours of single vertices.
    VertexColors,
    /// Primitives that are points or lines.
    PointsAndLines,
    /// Normals that are not finite. Their mesh has flat faces.
    BrokenNormals,
    /// All of a material but its base colour and its sides.
    MaterialDetails,
    /// The `extras` in which programs keep data of their own.
    Extras,
    /// An extension with this name.
    Extension(String),
}

impl fmt::Display for Omission {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut counted =
            |count: usize, what| write!(f, "{count} {what}{}", if count == 1 { "" } else { "s" });
        match *self {
            Self::Textures(count) => counted(count, "texture"),
            Self::Animations(count) => counted(count, "animation"),
            Self::Skins(count) => counted(count, "skin"),
            Self::OtherScenes(count) => counted(count, "other scene"),
            Self::MorphTargets => f.write_str("morph targets"),
            Self::VertexColors => f.write_str("vertex colours"),
            Self::PointsAndLines => f.write_str("points and lines"),
            Self::BrokenNormals => f.write_str("normals that are not finite"),
            Self::MaterialDetails => f.write_str("metalness, roughness and glow"),
            Self::Extras => f.write_str("custom properties"),
            Self::Extension(ref name) => write!(f, "the extension {name:?}"),
        }
    }
}

/// Fails if the geometry depends on an extension that we lack. Those for surfaces do not count.
pub fn check_required(document: &Document) -> Result<(), GltfError> {
    let is_needed = |name: &&String| {
        !(SUPPORTED.contains(&name.as_str())
            || name.contains("_materials_")
            || name.contains("_texture_"))
    };
    document
        .extensions_required
        .iter()
        .find(is_needed)
        .map_or(Ok(()), |name| Err(GltfError::Unsupported(name.clone())))
}

/// What is left out of the file as a whole.
pub fn omissions(document: &Document) -> impl Iterator<Item = Omission> {
    let some = |count: usize| Some(count).filter(|&count| count > 0);
    let extensions =
        document.extensions_used.iter().filter(|name| !SUPPORTED.contains(&name.as_str()));
    [
        some(document.textures.len()).map(Omission::Textures),
        some(document.animations.len()).map(Omission::Animations),
        some(document.skins.len()).map(Omission::Skins),
        some(document.scenes.len().saturating_sub(1)).map(Omission::OtherScenes),
        document.materials.iter().any(has_details).then_some(Omission::MaterialDetails),
        has_extras(document).then_some(Omission::Extras),
    ]
    .into_iter()
    .flatten()
    .chain(extensions.cloned().map(Omission::Extension))
}

fn has_extras(document: &Document) -> bool {
    document.nodes.iter().any(|node| node.extras.is_some())
        || document.scenes.iter().any(|scene| scene.extras.is_some())
        || document.meshes.iter().any(|mesh| mesh.extras.is_some())
        || document.materials.iter().any(|material| material.extras.is_some())
}

fn has_details(material: &gltf::json::Material) -> bool {
    let pbr = &material.pbr_metallic_roughness;
    (pbr.metallic_factor.0, pbr.roughness_factor.0, material.emissive_factor.0)
        != (0.0, 1.0, [0.0; 3])
}
