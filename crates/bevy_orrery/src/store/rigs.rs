//! The stored forms of players and skins, whose clips and matrices are shared among many.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_orrery_animation::internals::storing::PooledPlayers;
use bevy_orrery_animation::{Clip, ClipPlayer, Track};
use bevy_orrery_scene::deform::Skin;
use glam::Affine3A;
use serde::{Deserialize, Serialize};

use super::library::{Library, Shelved};
use super::packing::{Packing, Pool};

pub(super) type Players = PooledPlayers<Shelved<Vec<Track>>>;

pub(super) fn clip_of(tracks: Vec<Track>) -> Result<Clip, String> {
    Clip::new("", tracks).map_err(|error| error.to_string())
}

impl Packing<ClipPlayer> for Players {
    fn pack(values: &[ClipPlayer], library: &Library) -> Self {
        Self::pack(values, |clip| {
            library.clips.pack(clip.tracks_id() as u64, || clip.tracks().to_vec())
        })
    }

    fn unpack(self, _: usize, library: &Library) -> Result<Vec<ClipPlayer>, String> {
        self.unpack(|tracks| library.clips.unpack(tracks, clip_of))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Skins {
    joints: Vec<Vec<Entity>>,
    inverse_binds: Pool<Arc<[Affine3A]>>,
}

impl Packing<Skin> for Skins {
    fn pack(values: &[Skin], _: &Library) -> Self {
        let joints = values.iter().map(|skin| skin.joints().to_vec()).collect();
        let inverse_binds = Pool::new(
            values,
            |it| Some(it.inverse_binds().as_ptr()),
            |it| it.inverse_binds().clone(),
        );
        Self { joints, inverse_binds }
    }

    fn unpack(self, _: usize, _: &Library) -> Result<Vec<Skin>, String> {
        let skins = self.joints.into_iter().zip(self.inverse_binds.expand(Ok)?);
        skins
            .map(|(joints, binds)| Skin::new(joints, binds).map_err(|error| error.to_string()))
            .collect()
    }
}
