//! Asks for the memory of the players that are posed next.
//!
//! A player is a dozen small lists, which lead to more. To wait for each in turn takes longer than
//! to sample a small rig.

use bevy_orrery_ecs::prefetch::prefetch_all;

use super::{Binding, Nodes};
use crate::ClipPlayer;

impl Binding {
    /// Each of the next three is asked for one level deeper than the one after it.
    pub(crate) fn prefetch<'a>(
        mut next: impl Iterator<Item = (&'a Self, &'a ClipPlayer)>,
        nodes: &Nodes,
    ) {
        if let Some((binding, player)) = next.next().filter(|it| !it.1.is_paused()) {
            binding.prefetch_leaves(player, nodes);
        }
        next.next().inspect(|(binding, player)| binding.prefetch_lists(player));
        if let Some((binding, player)) = next.next() {
            prefetch_all(std::slice::from_ref(binding));
            prefetch_all(std::slice::from_ref(player));
        }
    }

    fn prefetch_lists(&self, player: &ClipPlayer) {
        prefetch_all(&player.layers);
        if !player.is_paused() {
            prefetch_all(&player.clips);
            prefetch_all(&self.layers);
            prefetch_all(&self.clips);
            prefetch_all(&self.played);
            self.channels.prefetch();
        }
    }

    fn prefetch_leaves(&self, player: &ClipPlayer, nodes: &Nodes) {
        player.layers.iter().for_each(|layer| prefetch_all(&layer.playbacks));
        self.played.iter().filter_map(|&(_, clip)| self.channels_of(clip)).for_each(prefetch_all);
        for layer in self.layers.iter().filter(|_| self.played.len() > 1) {
            prefetch_all(&layer.vectors);
            prefetch_all(&layer.rotations);
        }
        if self.layers.first().is_some_and(|layer| !layer.is_whole) {
            prefetch_all(&self.channels.bases);
        }
        nodes.transforms.prefetch_with(&nodes.driven, self.channels.moved());
        nodes.weights.prefetch_with(&nodes.driven_weights, self.channels.morphed());
    }
}
