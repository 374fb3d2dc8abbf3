//! Without the feature `gltf` no node has a source, and a scene with sources is refused.

use bevy_ecs::prelude::*;
use bevy_orrery_scene::MemoryBudget;
use serde::{Deserialize, Serialize};

use super::StoreError;
use super::library::Library;

#[derive(Default)]
pub(super) struct Imports;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub(super) enum AssetId {}

pub(super) type PackedImports = AssetId;

impl<'de> Deserialize<'de> for AssetId {
    fn deserialize<D: serde::Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
        Err(serde::de::Error::custom("the scene holds glTF files, which need the feature `gltf`"))
    }
}

impl Imports {
    pub fn of(_: &World, _: impl Iterator<Item = Entity>) -> Self {
        Self
    }

    pub fn insert(&self, _: &mut World, _: &[Entity], _: bool) {}
}

pub(super) fn pack(_: &Imports) -> Option<PackedImports> {
    None
}

pub(super) fn unpack(
    packed: PackedImports,
    _: usize,
    _: MemoryBudget,
) -> Result<Imports, StoreError> {
    match packed {}
}

pub(super) fn library(_: &Imports) -> Library {
    Library::default()
}
