//! Asks for the memory of the players that are posed next.
//!
//! A player is a dozen small lists, which lead to more. To wait for each in turn takes longer than
//! to sample a small rig.

use bevy_orrery_propagate::internals::prefetch_all;

use super::Nodes;
use crate::ClipPlayer;

impl ClipPlayer {
    /// Each of the next three is asked for one level deeper than the one after it.
    pub(crate) fn prefetch<'a>(mut next: impl Iterator<Item = &'a Self>, nodes: &Nodes) {
        next.next().filter(|it| !it.is_paused()).inspect(|it| it.prefetch_leaves(nodes));
        next.next().inspect(|it| it.prefetch_lists());
        next.next().inspect(|it| prefetch_all(std::slice::from_ref(*it)));
    }

    fn prefetch_lists(&self) {
        prefetch_all(&self.layers);
        if !self.is_paused() {
            prefetch_all(&self.clips);
            prefetch_all(&self.rig.layers);
            prefetch_all(&self.rig.clips);
            prefetch_all(&self.rig.played);
            self.rig.channels.prefetch();
        }
    }

    fn prefetch_leaves(&self, nodes: &Nodes) {
        let rig = &self.rig;
        self.layers.iter().for_each(|layer| prefetch_all(&layer.playbacks));
        for channels in rig.played.iter().filter_map(|&(_, clip)| rig.clips.get(clip)?.as_deref()) {
            prefetch_all(channels);
        }
        for layer in rig.layers.iter().filter(|_| rig.played.len() > 1) {
            prefetch_all(&layer.vectors);
            prefetch_all(&layer.rotations);
        }
        if rig.layers.first().is_some_and(|layer| !layer.is_whole) {
            prefetch_all(&rig.channels.rest);
        }
        nodes.transforms.prefetch(rig.channels.moved());
        nodes.weights.prefetch(rig.channels.morphed());
    }
}
