//! The stored forms of players and skins, whose clips and matrices are shared among many.

use std::hash::Hash;
use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_orrery_animation::ClipPlayer;
use bevy_orrery_animation::internals::PooledPlayers;
use bevy_orrery_scene::deform::Skin;
use glam::Affine3A;
use serde::{Deserialize, Serialize};

use super::packing::{Packing, Pool, Pooled};

impl Packing<ClipPlayer> for PooledPlayers {
    fn pack(values: &[ClipPlayer]) -> Self {
        Self(values.to_vec())
    }

    fn unpack(self, len: usize) -> Option<Vec<ClipPlayer>> {
        self.0.unpack(len)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Skins {
    joints: Vec<Vec<Entity>>,
    inverse_binds: Pool<Arc<[Affine3A]>>,
}

impl Pooled for Arc<[Affine3A]> {
    fn key(&self) -> Option<impl Eq + Hash> {
        Some(self.as_ptr())
    }
}

impl Packing<Skin> for Skins {
    fn pack(values: &[Skin]) -> Self {
        let inverse_binds: Vec<_> = values.iter().map(|it| it.inverse_binds().clone()).collect();
        let joints = values.iter().map(|skin| skin.joints().to_vec()).collect();
        Self { joints, inverse_binds: Pool::pack(&inverse_binds) }
    }

    fn unpack(self, len: usize) -> Option<Vec<Skin>> {
        let skins = self.joints.unpack(len)?.into_iter().zip(self.inverse_binds.unpack(len)?);
        skins.map(|(joints, inverse_binds)| Skin::new(joints, inverse_binds).ok()).collect()
    }
}
