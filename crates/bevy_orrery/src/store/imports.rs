//! The glTF files that stored nodes came from.

use bevy_orrery_gltf::GltfError;
use bevy_orrery_gltf::internals::Asset;
pub(super) use bevy_orrery_gltf::internals::{AssetId, Imports};
use bevy_orrery_scene::MemoryBudget;

use super::StoreError;
use super::error::damaged;
use super::library::Library;
use super::packing::Blob;

pub(super) type PackedImports = bevy_orrery_gltf::internals::PackedImports<Blob>;

pub(super) fn pack(imports: &Imports) -> Option<PackedImports> {
    (!imports.is_empty()).then(|| imports.pack())
}

pub(super) fn unpack(
    packed: PackedImports,
    len: usize,
    budget: MemoryBudget,
) -> Result<Imports, StoreError> {
    packed.unpack(len, budget).map_err(|error| match error {
        GltfError::TooLarge { what, limit, .. } => StoreError::TooLarge { what, limit },
        other => damaged(format_args!("a stored glTF file: {other}")),
    })
}

pub(super) fn library(imports: &Imports) -> Library {
    let mut library = Library::default();
    for (id, asset) in imports.assets() {
        match asset {
            Asset::Mesh(it) => library.meshes.add(id, it.id(), it),
            Asset::Strokes(it) => library.strokes.add(id, it.id(), it),
            Asset::Image(it) => library.images.add(id, it.id(), it),
            Asset::Clip(it) => library.clips.add(id, it.tracks_id() as u64, it),
        }
    }
    library
}
