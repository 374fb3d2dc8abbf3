//! The meshes, images and clips that the stored glTF files hold, and that the columns only name.

use std::collections::HashMap;

use bevy_orrery_animation::Clip;
use bevy_orrery_scene::{Image, Mesh, Strokes};
use serde::{Deserialize, Serialize};

use super::imports::AssetId;

#[derive(Default)]
pub struct Library {
    pub(super) meshes: Shelf<Mesh>,
    pub(super) strokes: Shelf<Strokes>,
    pub(super) images: Shelf<Image>,
    pub(super) clips: Shelf<Clip>,
}

/// A value in the form `P`, or its place in a stored file.
#[derive(Serialize, Deserialize)]
pub(super) enum Shelved<P> {
    Own(P),
    Imported(AssetId),
}

pub(super) struct Shelf<V> {
    values: HashMap<AssetId, V>,
    /// By the id that a value has in this run of the program.
    ids: HashMap<u64, AssetId>,
}

impl<V> Default for Shelf<V> {
    fn default() -> Self {
        Self { values: HashMap::new(), ids: HashMap::new() }
    }
}

impl<V: Clone> Shelf<V> {
    #[cfg(feature = "gltf")]
    pub fn add(&mut self, id: AssetId, key: u64, value: V) {
        self.ids.entry(key).or_insert(id);
        self.values.insert(id, value);
    }

    pub fn pack<P>(&self, key: u64, own: impl FnOnce() -> P) -> Shelved<P> {
        self.ids.get(&key).map_or_else(|| Shelved::Own(own()), |&id| Shelved::Imported(id))
    }

    pub fn unpack<P>(
        &self,
        stored: Shelved<P>,
        own: impl FnOnce(P) -> Result<V, String>,
    ) -> Result<V, String> {
        match stored {
            Shelved::Own(packed) => own(packed),
            Shelved::Imported(id) => {
                self.values.get(&id).cloned().ok_or_else(|| format!("no stored file has {id:?}"))
            }
        }
    }
}
