//! The stored forms of players and skins, whose clips and matrices are shared among many.

use std::hash::Hash;
use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_orrery_animation::internals::clips_mut;
use bevy_orrery_animation::{Clip, Player};
use bevy_orrery_scene::deform::Skin;
use glam::Affine3A;
use serde::{Deserialize, Serialize};

use super::packing::{Packing, Pool, Pooled};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Players {
    /// With a blank in the place of each clip.
    players: Vec<Player>,
    /// One for each clip of each player, in their order.
    clips: Pool<Clip>,
}

impl Pooled for Clip {
    fn key(&self) -> Option<impl Eq + Hash> {
        Some(self.id())
    }
}

impl Packing<Player> for Players {
    fn pack(values: &[Player]) -> Self {
        let (mut players, blank) = (values.to_vec(), Clip::new("", []).expect("it has no track"));
        let take = |clip| std::mem::replace(clip, blank.clone());
        let clips: Vec<_> = players.iter_mut().flat_map(clips_mut).map(take).collect();
        Self { players, clips: Pool::pack(&clips) }
    }

    fn unpack(mut self, len: usize) -> Option<Vec<Player>> {
        let clips = self.clips.unpack(self.players.iter().map(|it| it.clips().len()).sum())?;
        self.players.iter_mut().flat_map(clips_mut).zip(clips).for_each(|(blank, it)| *blank = it);
        self.players.unpack(len)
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
