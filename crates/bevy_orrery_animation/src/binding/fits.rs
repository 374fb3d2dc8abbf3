//! Which node each path has led to.

use bevy_ecs::entity::MapEntities;
use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;

use crate::NamePath;

/// The node that a path fits best.
#[derive(Clone, Copy)]
pub(crate) struct Fit<Id> {
    pub node: Id,
    /// How many of the path's last names fit the node, or [`EXACTLY`].
    pub score: u32,
}

/// The score of a node that has the whole path.
pub(super) const EXACTLY: u32 = u32::MAX;

/// The node that each path last led to. A bone that is moved within its rig keeps its tracks by this, so
/// it is part of a player's state: a copy of the player needs it to play on alike.
#[derive(Clone, Default)]
pub struct Fits(pub(super) HashMap<NamePath, Fit<Entity>>);

impl MapEntities for Fits {
    fn map_entities<E: EntityMapper>(&mut self, mapper: &mut E) {
        self.0.values_mut().for_each(|fit| fit.node = mapper.get_mapped(fit.node));
    }
}

#[cfg(feature = "serde")]
impl Fits {
    /// Those of the player on `player`: each path, its node and its score, in the order of the paths.
    pub fn list(world: &World, player: Entity) -> Vec<(NamePath, Entity, u32)> {
        let fits = world.get::<super::Binding>(player).into_iter().flat_map(|it| &it.fits.0);
        let mut fits: Vec<_> = fits.map(|(path, it)| (path.clone(), it.node, it.score)).collect();
        fits.sort_by(|a, b| a.0.names().cmp(b.0.names()));
        fits
    }

    /// Gives `player` what [`list`](Self::list) gave.
    pub fn restore(
        player: &mut EntityWorldMut,
        list: impl Iterator<Item = (NamePath, Entity, u32)>,
    ) {
        if let Some(mut binding) = player.get_mut::<super::Binding>() {
            binding.fits.0 = list.map(|(path, node, score)| (path, Fit { node, score })).collect();
            binding.is_current = false;
        }
    }
}
